"""Test feature code for leaks: alter what it must not use, run it again, and see which columns move."""

from bdlearn.leaks.altering import alter_future, alter_label, alter_rows
from bdlearn.leaks.experiments import FUTURE, HELD_OUT, NOT_YET_KNOWN, OWN_LABEL
from bdlearn.leaks.finding import LeakReport, find_leaks

__all__ = [
    "FUTURE",
    "HELD_OUT",
    "NOT_YET_KNOWN",
    "OWN_LABEL",
    "LeakReport",
    "alter_future",
    "alter_label",
    "alter_rows",
    "find_leaks",
]
