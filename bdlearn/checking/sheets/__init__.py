"""Solutions notebooks: reading them, proving their checks, and turning them into handouts."""
