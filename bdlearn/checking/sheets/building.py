"""`bdlearn build`: prove every check, then write the handouts."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from bdlearn.checking.mutating.hunting import Hunt
from bdlearn.checking.sheets.handout import handout_files, handout_text
from bdlearn.checking.sheets.installing import install_address, install_cell
from bdlearn.checking.sheets.proving import prove
from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.support.errors import BdlearnError
from bdlearn.support.files import write_whole


def open_handout(sheet: Sheet) -> str:
    """The handout of a sheet whose solutions ship with it."""
    return handout_text(sheet, install_cell(install_address()))


def build(
    sheets: Sequence[Sheet],
    folder: Path,
    only: Sequence[str] = (),
    handout: Callable[[Sheet], str] = open_handout,
    rehearse: Callable[[Sheet, str], list[str]] = lambda sheet, handout: [],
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
        with sheet.at_home():
            found = prove(sheet, then=hunt.through)
            text = "" if found else handout(sheet)
        found = found or rehearse(sheet, text)
        problems += found
        if found:
            print(f"{sheet.id}: not built")
        else:
            print(f"{sheet.id}: {len(sheet.cards)} checks proved, handout written")
            _write(sheet, text, folder)
        print(hunt.findings)
    if problems:
        raise BdlearnError(
            "\n".join(["The build found problems:", *(f"- {problem}" for problem in problems)])
        )


def _write(sheet: Sheet, handout: str, folder: Path) -> None:
    """The handout, with its files beside it and, to hand out as one, all of them in a zip."""
    files = handout_files(sheet)
    everything = {f"{sheet.id}.ipynb": handout.encode(), **files}
    for name, content in everything.items():
        write_whole(folder / name, content)
    bundle = folder / f"{sheet.id}.zip"
    if files:
        with ZipFile(bundle, "w") as archive:
            for name, content in everything.items():
                archive.writestr(ZipInfo(name), content, ZIP_DEFLATED)
        print(f"  Students also get {', '.join(files)}. Hand out {bundle.name}, which holds it all.")
    else:
        bundle.unlink(missing_ok=True)
