"""The capstone: open a file of your own, and have the method of a project checked."""

from bdlearn.project.reading import read_file
from bdlearn.project.work import Project

__all__ = ["Project", "read_file"]
