"""Hunt for wrong answers that pass, by making small changes to the solution. Only the build imports this."""
