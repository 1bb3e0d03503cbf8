"""Grade a class. A submission travels through `intake`, `running`, `scoring` and `reports`, in that order.

`batch` takes a whole class through all four. `grader` takes notebooks through the middle two.
"""
