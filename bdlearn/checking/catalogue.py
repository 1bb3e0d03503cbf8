"""Find the exercise that an id names."""

import difflib
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from bdlearn.checking.sheets.handout import worked
from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.checking.verdict import Note, Verdict
from bdlearn.support import course
from bdlearn.support.errors import BdlearnError

if TYPE_CHECKING:
    from bdlearn.checking.key import Key


class Entry(Protocol):
    """What `check`, `hint` and `solution` need of an exercise."""

    hints: tuple[str, ...]

    def check(self, answer: Any) -> Verdict: ...

    def solution(self) -> Note: ...


class OpenEntry:
    """An exercise whose solutions notebook is on this machine."""

    def __init__(self, sheet: Sheet, exercise_id: str) -> None:
        self.sheet, self.card = sheet, sheet.cards[exercise_id]
        self.hints = self.card.hints

    @cached_property
    def key(self) -> "Key":
        from bdlearn.checking.key import Key

        return Key(self.sheet.load(self.card.id))

    def check(self, answer: Any) -> Verdict:
        return Verdict.not_attempted(self.card.id) if answer is ... else self.key.check(answer)

    def solution(self) -> Note:
        code = worked(self.sheet.cells[self.card.answer_cell].source)
        return Note("Worked solution", self.card.id, f"```python\n{code}\n```\n\n{self.card.explanation}")


def read_sheets(root: Path) -> list[Sheet]:
    return [Sheet.read(path) for path in sorted((root / "solutions").glob("*.ipynb"))]


@cache
def built_in_sheets() -> list[Sheet]:
    return read_sheets(course.ROOT)


@cache
def built_in_steps() -> list[Sheet]:
    """The short exercises inside the lessons, one sheet a module. They are practice, and never graded."""
    return [Sheet.read(path) for path in sorted((course.ROOT / "solutions" / "steps").glob("*.ipynb"))]


def _holder(exercise_id: str, sheets: list[Sheet]) -> Sheet | None:
    # Searching the text first spares parsing every other notebook.
    likely = (sheet for sheet in sheets if any(exercise_id in cell.source for cell in sheet.cells))
    return next((sheet for sheet in likely if exercise_id in sheet.cards), None)


def built_in_sheet(exercise_id: str) -> Sheet:
    if sheet := _holder(exercise_id, built_in_sheets()) or _holder(exercise_id, built_in_steps()):
        return sheet
    known = [name for sheet in built_in_sheets() + built_in_steps() for name in sheet.cards]
    nearest = difflib.get_close_matches(exercise_id, [*known, *registered], n=1)
    advice = f'Did you mean "{nearest[0]}"? ' if nearest else ""
    raise BdlearnError(
        f'There is no exercise called "{exercise_id}". {advice}'
        "(An instructor's assignment loads its checks in its first code cell.)"
    )


registered: dict[str, Entry] = {}  # the checks that a private handout has loaded


def find(exercise_id: str) -> Entry:
    if not isinstance(exercise_id, str):
        raise BdlearnError('The exercise id comes first, in quotes: check("start.interest", answer).')
    if exercise_id in registered:
        return registered[exercise_id]
    here = Path.cwd()
    # An author at work in solutions/ is checked against the notebook as last saved.
    draft = _holder(exercise_id, read_sheets(here.parent)) if here.name == "solutions" else None
    return OpenEntry(draft, exercise_id) if draft else _built_in_entry(exercise_id)


@cache
def _built_in_entry(exercise_id: str) -> OpenEntry:
    return OpenEntry(built_in_sheet(exercise_id), exercise_id)
