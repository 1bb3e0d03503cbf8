"""Grade on Gradescope. `packing` writes the zip, whose scripts install this package there and run `autograder`."""
