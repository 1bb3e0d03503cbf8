"""The course in the formats of other platforms."""
