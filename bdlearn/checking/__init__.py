"""What an exercise is, how an answer is run and judged, and how handouts are built.

An answer goes through two steps that share nothing but plain data, so they can run in different processes:
`observing.observe` runs it, and `key.Key.judge` compares what it did with what the solution does.
"""
