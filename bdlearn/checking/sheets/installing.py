"""The first code cell of every lesson and handout, which installs bdlearn on a host such as Colab."""

import re
import tomllib
from pathlib import Path

from bdlearn.checking.sheets.cells import Cell
from bdlearn.support import course
from bdlearn.support.errors import BdlearnError

# Never a bare name, which pip would look up on PyPI, and nothing that IPython or a shell would expand.
ADDRESS = re.compile(r"git\+(https?|ssh|file)://[\w.:/@~+%#=-]+|\w[\w .:/@~+%-]*\.whl|/[\w .:/@~+%-]*\.whl")
RUN_FIRST = "# Run this cell first."
# A folder that is merely called bdlearn, such as a fresh clone, has no origin.
IF_MISSING = 'if not getattr(find_spec("bdlearn"), "origin", None):'
# Not an ImportError, to which Colab adds the advice to install the package by its name.
ADVICE = """    raise RuntimeError(
        "bdlearn is not installed. Get its .whl file from whoever gave you this notebook, upload it, "
        "and run %pip install with that file's name. The bdlearn on PyPI is not this course."
    )"""


def install_address(root: Path = course.ROOT) -> str:
    """`install_from` in the course's own course.toml, or else in the built-in one. Empty if neither sets it."""
    for path in (root / "course.toml", course.ROOT / "course.toml"):
        try:
            settings = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
        except ValueError as error:
            raise BdlearnError(f"{path} cannot be read: {error}") from None
        if address := settings.get("install_from"):
            if not (isinstance(address, str) and ADDRESS.fullmatch(address)):
                raise BdlearnError(
                    f"{path}: install_from is {address!r}. Give a git address that starts with git+https://, "
                    "or the address of a wheel, which ends in .whl."
                )
            return address
    return ""


def install_cell(address: str, purpose: str = "makes sure that bdlearn is installed") -> Cell:
    install = [IF_MISSING, f'    %pip install --quiet "{address}"'] if address else []
    heading = f"{RUN_FIRST} It {purpose}."
    lines = [heading, "from importlib.util import find_spec", "", *install, IF_MISSING, ADVICE]
    return Cell("code", "\n".join(lines))
