"""Links from the current notebook to a lesson's section or a module's exercises."""

import os
import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from bdlearn.support import course, workspace
from bdlearn.support.markdown import markdown
from bdlearn.support.notebooks import StoredCell, read_cells


class Link(NamedTuple):
    label: str
    file: str  # from the top of the workspace; empty for a project, which may be anywhere
    anchor: str = ""

    def __str__(self) -> str:
        return f"{self.label} in {self.place}"

    @property
    def place(self) -> str:
        return self.file or "your project"

    @property
    def href(self) -> str:
        """Empty where the notebooks are not at hand, as in one uploaded alone."""
        folder, root = _notebook_folder(), course_folder()
        if not (root and self.file):
            return ""
        path = Path(os.path.relpath(root / self.file, folder))
        return quote(path.as_posix()) + (f"#{self.anchor}" if self.anchor else "")


WORKED_PROJECT = Link("the worked project", "notebooks/worked_project.ipynb")


def _notebook_folder() -> Path:
    # JupyterLab resolves a link from the notebook's folder, which `%cd` does not change.
    notebook = Path(os.environ.get("JPY_SESSION_NAME", ""))
    return (notebook.parent if notebook.is_file() else Path.cwd()).resolve()


def course_folder() -> Path | None:
    """The workspace, or the course's own source, that holds the current notebook."""
    folder = _notebook_folder()
    return workspace.find(folder) or (course.ROOT if folder.is_relative_to(course.ROOT) else None)


def lesson(module: course.Module) -> Link:
    return Link(f'"{module.title}"', f"notebooks/{module.id}.ipynb")


def exercise(module_id: str, exercise_id: str) -> Link:
    """Opens the handout, or the lesson for a step, at the last words above the check, which are its prompt."""
    if module_id == course.CAPSTONE:
        return Link(exercise_id, "")
    handout, prompt = f"exercises/{module_id}.ipynb", ""
    for file in (handout, f"notebooks/{module_id}.ipynb"):
        for cell in _cells(file):
            if cell.type == "markdown":
                prompt = _cell_anchor(cell)
            elif f'check("{exercise_id}"' in cell.source:
                return Link(exercise_id, file, prompt)
    return Link(exercise_id, handout)


def section(topic: str) -> Link:
    """The section that teaches a topic, or the top of its lesson if no cell is tagged with it."""
    whole = lesson(next(module for module in course.modules().values() if topic in module.topics))
    for cell in _cells(whole.file):
        if cell.type == "markdown" and topic in cell.tags:
            return heading_link(whole.file, cell)
    return whole


def heading_link(file: str, cell: StoredCell) -> Link:
    heading = markdown(cell.source.strip().partition("\n")[0]).striptags()
    anchor = heading.replace(" ", "-")
    # JupyterLab trips over an anchor that needs escaping, or looks escaped, but it also knows cells by id.
    if not re.fullmatch(r"[A-Za-z0-9,.:?-]+", anchor):
        anchor = _cell_anchor(cell)
    return Link(f'"{heading}"', file, anchor)


def _cell_anchor(cell: StoredCell) -> str:
    return f"cell-id={cell.id}"


@cache
def _cells(file: str) -> list[StoredCell]:
    path = course.ROOT / file
    cells = read_cells(path.read_bytes()) if path.exists() else []
    return [replace(cell, outputs=[]) for cell in cells]  # the figures need not stay in memory
