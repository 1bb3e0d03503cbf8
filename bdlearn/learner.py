"""`check`, `hint` and `solution`."""

from collections import Counter
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bdlearn.checking.verdict import Note, Verdict

_hints_shown: Counter[str] = Counter()


def check(exercise_id: str, answer: Any = ...) -> "Verdict":
    """Judge an answer. The verdict has `.passed` and `.message`; a wrong answer never raises."""
    from bdlearn.checking import catalogue

    return catalogue.find(exercise_id).check(answer)


def hint(exercise_id: str) -> "Note":
    """Show the next hint, under the ones already shown."""
    from bdlearn.checking import catalogue
    from bdlearn.checking.verdict import Note

    hints = catalogue.find(exercise_id).hints
    if not hints:
        return Note("No hint", exercise_id, "This exercise has no hints.")
    shown = _hints_shown[exercise_id] = min(_hints_shown[exercise_id] + 1, len(hints))
    text = "\n".join(f"{number}. {words}" for number, words in enumerate(hints[:shown], start=1))
    onward = (
        "Run this again for the next one."
        if shown < len(hints)
        else f'Last resort: `solution("{exercise_id}")`.'
    )
    return Note(f"Hint {shown} of {len(hints)}", exercise_id, f"{text}\n\n{onward}")


def solution(exercise_id: str) -> "Note":
    """Show the worked solution with its reasoning."""
    from bdlearn.checking import catalogue

    return catalogue.find(exercise_id).solution()
