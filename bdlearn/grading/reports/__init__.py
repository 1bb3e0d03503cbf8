"""Stage 4: from results and a person's marks to the gradebook, the pages and the upload file."""
