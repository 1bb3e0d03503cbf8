"""An instructor's own course: starting one, borrowing from the built-in one, and sealing its handouts."""
