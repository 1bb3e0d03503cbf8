"""Write the autograder's zip: one assignment, this package, and the list of libraries to install."""

import ast
import io
import json
import re
import sys
import zipfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from packaging.utils import canonicalize_name
from packaging.version import VERSION_PATTERN

import bdlearn
from bdlearn.checking.sheets.cells import Cell
from bdlearn.checking.sheets.files import files_for_students, module_names
from bdlearn.checking.sheets.handout import notebook_text
from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.grading.gradescope.autograder import SETTINGS, Settings
from bdlearn.grading.running.names import tree_of
from bdlearn.support import course, extras
from bdlearn.support.errors import BdlearnError
from bdlearn.support.files import write_whole

NEEDS = re.compile(r"""^(?:bdlearn\.)?needs\(["'](\w+)""", re.MULTILINE)
SCRIPTS = ("setup.sh", "run_autograder")
# These serve front ends, study and reports, so they are installed only if the assignment imports them.
NOT_FOR_GRADING = {
    "jupyterlab",
    "nbformat",
    "nbconvert",
    "argon2-cffi-bindings",
    "streamlit",
    "fsrs",
    "filelock",
}


def write_autograder(sheet: Sheet, out: Path, show: str, memory_mb: int, minutes: int) -> None:
    assert sheet.folder
    if out.suffix.lower() != ".zip":
        raise BdlearnError(f"--out is the zip to write, so it must end in .zip. {out} does not.")
    # With the checker cells in the text, these are the files that any part of the assignment names.
    names = files_for_students(sheet.folder, sheet.files, "\n".join(cell.source for cell in sheet.cells), "")
    own = {name: (sheet.folder / name).read_bytes() for name in names}
    helpers = [Cell("code", own[name].decode("utf-8-sig", "replace")) for name in own if name.endswith(".py")]
    groups, libraries = _needs([cell for cell in sheet.cells if cell.type == "code"] + helpers, names)
    settings = Settings(sheet.id, sheet.built_in, sheet.earlier_given, show, memory_mb, minutes)
    entries: dict[str, str | bytes] = {
        **{name: Path(__file__).with_name(name).read_text(encoding="utf-8") for name in SCRIPTS},
        "python.txt": "~={}.{}.{}\n".format(*sys.version_info),  # a library may refuse an earlier patch
        "requirements.txt": "".join(f"{name}\n" for name in libraries),
        "versions.txt": "".join(sorted(_versions())),
        SETTINGS: json.dumps(vars(settings)),
        f"solutions/{sheet.id}.ipynb": notebook_text(sheet.cells),
        **{f"solutions/{name}": content for name, content in own.items()},
        **{f"package/{name}": content for name, content in _package(groups, libraries)},
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in entries.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, or a zip from Windows would lose the modes
            entry.external_attr = (0o100755 if name in SCRIPTS else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    write_whole(out, packed.getvalue())


def _needs(code: list[Cell], files: list[str]) -> tuple[list[str], list[str]]:
    """The extras that the code asks for, and the libraries that it or a student's answer may use."""
    groups = sorted({group for cell in code for group in NEEDS.findall(cell.python)})
    for group in groups:
        extras.needs(group)
    declared = {
        canonicalize_name(need.name) for group in ["", *groups] for need in extras.requirements(group)
    }
    modules = {module.partition(".")[0] for cell in code for module in _imports(cell)}
    modules -= {"bdlearn", *module_names(files)}
    providers = metadata.packages_distributions()
    imported = {canonicalize_name(name) for module in modules for name in providers.get(module, [])}
    for name in imported - declared:
        found = metadata.distribution(name)
        if found.read_text("direct_url.json") and "conda" not in (found.read_text("INSTALLER") or ""):
            raise BdlearnError(
                f"The assignment imports {name}, which you did not install from PyPI. Gradescope would get "
                "whatever has that name there. Put its code beside the solutions notebook instead."
            )
    return groups, sorted(declared - NOT_FOR_GRADING | imported)


def _imports(cell: Cell) -> Iterator[str]:
    for node in ast.walk(tree) if (tree := tree_of(cell.python)) else ():
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module


def _versions() -> Iterator[str]:
    """Of all that is installed here. They bind only those libraries that the requirements lead to."""
    for name in {canonicalize_name(found.name) for found in metadata.distributions() if found.name} - {
        "bdlearn"
    }:
        version = metadata.version(name).partition("+")[0]  # PyPI has no builds such as 2.7+cpu
        if re.fullmatch(VERSION_PATTERN, version, re.VERBOSE | re.IGNORECASE):
            yield f"{name}=={version}\n"


def _package(groups: list[str], libraries: list[str]) -> Iterator[tuple[str, str | bytes]]:
    """What an install would put among the libraries, less every notebook: student code can read all of this."""
    from bdlearn.data.packaged import packaged_file

    package = Path(bdlearn.__file__).parent
    for path in sorted(package.rglob("*")):
        name = path.relative_to(package.parent)
        if path.is_file() and not {"_course", "template", "__pycache__"} & set(name.parts):
            yield name.as_posix(), path.read_bytes()
    yield "bdlearn/_course/course.toml", (course.ROOT / "course.toml").read_bytes()
    for path in sorted(packaged_file("bdlearn", "bdlearn_prices/LICENSE").parent.iterdir()):
        yield f"bdlearn_prices/{path.name}", path.read_bytes()
    # `needs` reads this, and must not ask for what was left out.
    version = metadata.version("bdlearn")
    lines = ["Metadata-Version: 2.1", "Name: bdlearn", f"Version: {version}"]
    lines += [f"Provides-Extra: {group}" for group in [*groups, "all"]]
    lines += [f"Requires-Dist: {name}" for name in libraries]
    yield f"bdlearn-{version}.dist-info/METADATA", "\n".join(lines) + "\n"
