"""`bdlearn build`: prove every check, then write the handouts."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from bdlearn.checking.mutating.hunting import Hunt
from bdlearn.checking.sheets.handout import handout_cells, notebook_text
from bdlearn.checking.sheets.installing import install_address, install_cell
from bdlearn.checking.sheets.proving import prove
from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.support.errors import BdlearnError


def open_handout(sheet: Sheet) -> str:
    """The handout of a sheet whose solutions ship with it."""
    cells, install = handout_cells(sheet), install_cell(install_address())
    cells.insert(next(index for index, cell in enumerate(cells) if cell.type == "code"), install)
    return notebook_text(cells, collapsed=[install])


def build(
    sheets: Sequence[Sheet],
    folder: Path,
    only: Sequence[str] = (),
    handout: Callable[[Sheet], str] = open_handout,
    rehearse: Callable[[Sheet], list[str]] = lambda sheet: [],
) -> None:
    """Build the sheets whose names start with one of `only`, or all. One with a faulty check is not written."""
    chosen = [sheet for sheet in sheets if not only or sheet.id.startswith(tuple(only))]
    if not chosen:
        raise BdlearnError(f"There is no solutions notebook to build in {folder.parent / 'solutions'}.")
    ids = Counter(name for sheet in chosen for name in sheet.cards)
    problems = [f"{name}: defined in more than one notebook" for name, count in ids.items() if count > 1]
    folder.mkdir(exist_ok=True)
    for sheet in chosen:
        hunt = Hunt(sheet)
        found = prove(sheet, then=hunt.through) or rehearse(sheet)
        problems += found
        if not found:
            (folder / f"{sheet.id}.ipynb").write_bytes(handout(sheet).encode())
        print(
            f"{sheet.id}: " + ("not built" if found else f"{len(sheet.cards)} checks proved, handout written")
        )
        print(hunt.findings)
    if problems:
        raise BdlearnError(
            "\n".join(["The build found problems:", *(f"- {problem}" for problem in problems)])
        )
