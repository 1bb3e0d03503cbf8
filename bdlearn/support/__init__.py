"""Plumbing that every part shares: errors, files, tables, notebooks, Markdown, the course and the workspace."""
