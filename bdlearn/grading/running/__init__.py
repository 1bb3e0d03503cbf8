"""Stage 2: run a student's notebook in a process of its own, and bring back what its answers did as plain data.

In the grader's process: `planning` decides what to run, `launching` starts a process, `watching` holds it to
its limits, and `trace` reads what it wrote. In the other: `parent` imports the libraries and forks,
`confinement` shuts the fork in, and `session` runs the cells. No solution or key ever crosses over.
"""
