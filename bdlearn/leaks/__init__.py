"""Test feature code for leaks: alter what it must not use, run it again, and see which columns move."""

from bdlearn.leaks.altering import alter_future, alter_label, alter_rows
from bdlearn.leaks.finding import find_leaks

__all__ = ["alter_future", "alter_label", "alter_rows", "find_leaks"]
