"""Stage 3: from what a notebook's answers did to points, notes and flags. The keys are here."""
