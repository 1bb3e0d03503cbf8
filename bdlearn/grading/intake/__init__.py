"""Stage 1: from a download to each student's notebooks and files. Nothing is run here."""
