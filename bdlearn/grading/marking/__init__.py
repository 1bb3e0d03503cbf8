"""`bdlearn mark`: a page on this computer that edits marks.csv."""
