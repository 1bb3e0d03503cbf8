"""Questions and answers, in the form that the page shows them."""

import re
from collections.abc import Sequence
from typing import Any

from bdlearn.checking.sheets.cells import SOLUTION_MARK
from bdlearn.checking.sheets.sheet import Card, Sheet
from bdlearn.grading.marking.hiding import WITHHELD, masked, without_names
from bdlearn.grading.reports.gradebook import Row
from bdlearn.grading.reports.result_store import ResultStore
from bdlearn.grading.reports.wording import prompt_of
from bdlearn.grading.scoring.results import AnswerResult
from bdlearn.support.markdown import markdown, typeset

ASSIGNED_TEXT = re.compile(r"""(?s)\w+ = r?(?P<quote>"{3}|'{3}|"|')(?P<text>.*)(?P=quote)""")

Reply = dict[str, Any]


def exercise_reply(sheet: Sheet, card: Card, store: ResultStore) -> Reply:
    title, prompt = prompt_of(sheet, card)
    rubric = store.rubric(sheet, card.id) if card.written else []
    model = SOLUTION_MARK.sub("", sheet.cells[card.answer_cell].source).strip()
    if card.written and (found := ASSIGNED_TEXT.fullmatch(model)):
        model = " ".join(found["text"].split())
    return {
        "id": card.id,
        "sheet": sheet.id,
        "title": title,
        "most": card.points,
        "written": card.written,
        "prompt": typeset(prompt),
        "model": model,
        "rubric": [typeset(line) for line in rubric],
    }


def work_reply(row: Row, store: ResultStore, hidden: Sequence[Row]) -> Reply:
    """One student's answers, and the reasons to look at them, without the names of those who are `hidden`."""
    result = store.load(row.result_key) if row.result_key else None
    answers, notes = (result.answers, list(result.notes)) if result else ((), [])
    flags, file = row.flags, row.file
    if hidden:
        flags = [masked(flag) or WITHHELD for flag in flags]
        notes = [without_names(masked(note) or note, hidden) for note in notes]
        file = ""
    return {
        "status": row.status,
        "file": file,
        "flags": flags,
        "notes": notes,
        "answers": {answer.exercise_id: _answer_reply(answer, row, hidden) for answer in answers},
    }


def _answer_reply(answer: AnswerResult, row: Row, hidden: Sequence[Row]) -> Reply:
    text = "" if answer.text == answer.doubt else answer.text  # a doubt is shown once, beside the code
    code = "" if text or answer.markdown else answer.code
    verdict = answer.verdict.summary if answer.verdict.status == "failed" else ""
    return {
        "text": without_names(text, hidden).strip(),
        "html": typeset(without_names(answer.markdown, hidden)),
        "code": without_names(code, hidden).strip(),
        "doubt": without_names(answer.doubt, hidden),
        "status": answer.verdict.status,
        "verdict": markdown(without_names(verdict, hidden)),
        "points": row.points(answer.exercise_id),
    }
