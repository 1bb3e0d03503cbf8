"""`bdlearn project`."""

import argparse
import os
import re
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

from bdlearn.cli.commands import Commands
from bdlearn.support import course, workspace
from bdlearn.support.errors import BdlearnError
from bdlearn.support.files import write_whole

NOTEBOOK = "project.ipynb"
LIBRARIES = ("joblib", "matplotlib", "numpy", "openpyxl", "pandas", "scikit-learn")
LESSON_LINK = re.compile(r"\[([^\]]+)\]\(\.\./(notebooks/[^)]+)\)")
README = f"""# {{name}}

Say here, in two sentences, what this project predicts and for whom.

To repeat it, install bdlearn, run `pip install -r requirements.txt`, and run `{NOTEBOOK}` from top to bottom.
"""
# A zip or git would drop an empty folder.
FOLDERS = {
    "data/raw": "The data as it arrived. Never edit it.",
    "data/processed": "What the code makes from raw/, such as the saved model. It is safe to delete.",
    "src": "Python files, for code that more than one notebook needs.",
    "docs": "The meaning of each column, your decisions, and the report.",
    "static": "Fixed files for reports, such as images.",
}


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("project", help="start a project on your own data")
    parser.add_argument(
        "dir", type=Path, help="best inside your workspace, so that its links to lessons work"
    )
    parser.set_defaults(run=project)


def project(options: argparse.Namespace) -> None:
    root = options.dir.expanduser().resolve()
    if root.exists() and not root.is_dir():
        raise BdlearnError(f"{root} is a file. Name a folder for the project.")
    home = workspace.find(root)
    files = {
        NOTEBOOK: _notebook(root, home),
        "README.md": README.format(name=root.name),
        "requirements.txt": "".join(f"{name}=={version(name)}\n" for name in LIBRARIES),
        **{f"{folder}/README.md": f"{purpose}\n" for folder, purpose in FOLDERS.items()},
    }
    kept = [name for name in files if os.path.lexists(root / name)]
    for name in files.keys() - kept:
        write_whole(root / name, files[name].encode())
    print(f"Your project is in {root}. Copy your CSV or Excel file into data/raw, and open {NOTEBOOK}.")
    if kept:
        print(f"These were there already, and are left as they were: {', '.join(kept)}.")
    if not home:
        print(
            "It is outside a bdlearn workspace, so open it with `jupyter lab`. It has no links to the lessons."
        )


def _notebook(root: Path, home: Path | None) -> str:
    """The capstone's handout, with links that lead to the lessons from its new place."""
    from bdlearn.checking.sheets.handout import notebook_text
    from bdlearn.checking.sheets.sheet import Sheet

    link = rf"[\1]({quote(Path(os.path.relpath(home, root)).as_posix())}/\2)" if home else r"\1"
    handout = Sheet.read(course.ROOT / "exercises" / "capstone.ipynb")
    cells = [replace(cell, source=LESSON_LINK.sub(link, cell.source)) for cell in handout.cells]
    return notebook_text(cells, collapsed=[next(cell for cell in cells if cell.type == "code")])
