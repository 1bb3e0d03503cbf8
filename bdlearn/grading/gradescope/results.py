"""The content of results.json."""

import re
from collections.abc import Sequence
from typing import Any

from bdlearn.checking.sheets.sheet import Card, Sheet
from bdlearn.grading.scoring.results import AnswerResult, NotebookResult

MAX_OUTPUT = 10_000  # characters in one box
WHEN = {
    "after_published": "Your marks will show when your instructor publishes them.",
    "after_due_date": "Your marks will show after the deadline.",
    "visible": "Your marks are below.",
}


def report(
    sheet: Sheet, receipt: list[str], graded: Sequence[NotebookResult], not_run: int, show: str
) -> dict[str, Any]:
    """Students see `output` at once. Nothing in it comes from a run, so handing in again reveals no answer or input."""
    formats = {"output_format": "text", "test_output_format": "text", "stdout_visibility": "hidden"}
    if not graded:
        advice = f"Nothing was graded. Hand in your notebook for {sheet.id}, as an .ipynb file."
        return {**formats, "score": 0, "output": _text(advice, *receipt)}
    best = max(graded, key=_merit)
    several = "The notebook with the most points counts." if len(graded) + not_run > 1 else ""
    flags = list(best.flags)
    if several:  # which may be a way to give several answers to one question
        flags.append(f"There were {len(graded) + not_run} notebooks, and time to run {len(graded)}.")
    for line in [*flags, *(f"In doubt: {a.exercise_id}. {a.doubt}" for a in best.answers if a.doubt)]:
        print(ascii(line)[1:-1])  # a doubt may quote the hidden inputs, so it is for the instructor alone
    tests = [_test(sheet.cards[answer.exercise_id], answer) for answer in best.answers]
    about = "About your notebook" + (" (for your instructor to look at)" if flags else "")
    tests.append({"name": about, "score": 0, "max_score": 0, "output": _text(*best.notes, *flags)})
    return {
        **formats,
        "output": _text(WHEN[show], *receipt, several),
        "tests": [test | {"visibility": show} for test in tests],
    }


def _merit(result: NotebookResult) -> tuple[float, int]:
    attempted = sum(answer.verdict.status != "not attempted" for answer in result.answers)
    return sum(answer.points for answer in result.answers), attempted


def _test(card: Card, answer: AnswerResult) -> dict[str, Any]:
    verdict = answer.verdict
    # Only a failure is explained: a pass's summary reasons through the solution, and a written answer's is the rubric.
    said = {"passed": "Correct.", "failed": verdict.message}.get(verdict.status, "Not attempted.")
    if card.written:  # its points belong to a question that is marked by hand
        text = (
            _text(answer.text, re.sub(r"\(data:image/[^)]*", "(see the notebook", answer.markdown))
            or "No answer was found."
        )
        name = f"{card.id} (to be marked by your instructor, out of {card.points:g})"
        return {"name": name, "score": 0, "max_score": 0, "output": text}
    return {
        "name": card.id + (" (in doubt, for your instructor to look at)" if answer.doubt else ""),
        "score": answer.points,
        "max_score": card.points,
        "status": "passed" if verdict.passed else "failed",
        "output": _text(said, *answer.notes),
    }


def _text(*parts: str) -> str:
    text = "\n".join(dict.fromkeys(filter(None, parts))).replace("\0", "").encode(errors="replace").decode()
    return text if len(text) <= MAX_OUTPUT else f"{text[:MAX_OUTPUT]}\n(The rest is cut.)"
