"""The keys of one assignment, made once for the class, and the numbers that differ from student to student."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from bdlearn.checking import plain
from bdlearn.checking.key import PUBLIC_SEED, Key
from bdlearn.checking.sheets.sheet import Card, Sheet
from bdlearn.grading.running.trace import Trace
from bdlearn.grading.scoring.identity import Identity
from bdlearn.grading.scoring.judging import KeyExaminer, judge
from bdlearn.grading.scoring.results import AnswerResult
from bdlearn.grading.scoring.scorer import Task


class Examiners:
    def __init__(self, sheet: Sheet, hidden: bool, classmates: Sequence[str]) -> None:
        os.environ.setdefault("MPLBACKEND", "agg")  # no window for the solutions' figures
        self.sheet, self.hidden, self.classmates = sheet, hidden, classmates
        self.seed = sheet.hidden_seed if hidden else PUBLIC_SEED
        self.personal = [name for name in sheet.cards if sheet.is_personal(name)]
        self.common = {name: self._make(sheet, name, None) for name in sheet.cards}
        self._special = lru_cache(maxsize=256, typed=True)(self._try_to_make)
        self._answers_of_class = lru_cache(maxsize=None)(self._work_out_answers)
        self._given = {
            card.id: [sheet.cells[n] for n in _given_cells(sheet, card)] for card in sheet.cards.values()
        }

    def _make(self, edition: Sheet, name: str, student: Any) -> KeyExaminer:
        return KeyExaminer(Key(edition.load(name, student), self.seed), reveal_inputs=not self.hidden)

    def _try_to_make(self, edition: Sheet, name: str, student: Any) -> KeyExaminer | None:
        with suppress(Exception):  # an id, or earlier given code, that today's solution cannot use
            return self._make(edition, name, student)
        return None

    def _examiner(self, edition: Sheet, name: str, student: Any) -> KeyExaminer:
        student = student if name in self.personal else None
        if edition is self.sheet and student is None:
            return self.common[name]
        return self._special(edition, name, student) or self.common[name]

    def tasks(self, edition: Sheet, identity: Identity) -> list[Task]:
        """`edition` has the given code of the student's own handout. Work on today's is right too."""
        tasks = []
        for card in self.sheet.cards.values():
            editions = [edition] if edition is self.sheet else [edition, self.sheet]
            students = identity.candidates(card.id)
            first, *others = dict.fromkeys(self._examiner(e, card.id, s) for e in editions for s in students)
            # The answer is run once, on the first's inputs. They are compared as text because of NaN.
            others = [other for other in others if repr(other.probe) == repr(first.probe)]
            given = self._given[card.id]
            if edition is not self.sheet:
                given = [edition.cells[position] for position in _given_cells(edition, card)]
            beside = getattr(first.key.kind, "beside", ())
            tasks.append(Task(card.id, card.points, card.written, [first, *others], given, beside))
        return tasks

    def identity_flags(
        self, identity: Identity, answers: Sequence[AnswerResult], trace: Trace
    ) -> Iterator[str]:
        personal = [
            a for a in answers if a.exercise_id in self.personal and a.verdict.status != "not attempted"
        ]
        if personal:
            yield from identity.flags(self.classmates)
        for answer in personal:
            name, verdict = answer.exercise_id, answer.verdict
            if verdict.status == "failed" and not verdict.mistake and name in trace.sightings:
                classmate = self._right_for(name, trace.sightings[name].observation)
                if classmate and not identity.is_known(classmate):
                    yield f"The answer to {name} is right for the numbers of {classmate}. It may be chance."

    def _right_for(self, name: str, text: bytes) -> str | None:
        """A classmate whose numbers give this answer. Only the likeliest one is tried."""
        _, observation = judge(name, self.common[name], text, "")
        if not observation or self.common[name].probe["action"] != "read":
            return None
        given, answers = _gist(observation[0].get("value")), self._answers_of_class(name)
        if isinstance(given, float):
            distances = {who: abs(own - given) for who, own in answers.items() if isinstance(own, float)}
            likeliest = min(distances, key=distances.__getitem__, default=None)
        else:
            likeliest = next((who for who, own in answers.items() if own == given), None)
        is_theirs = likeliest and self._examiner(self.sheet, name, likeliest).judge(observation).passed
        return likeliest if is_theirs else None

    def _work_out_answers(self, name: str) -> dict[str, float | int]:
        answers = {}
        for classmate in self.classmates:
            with suppress(Exception):
                answers[classmate] = _gist(plain.encode(self.sheet.load(name, classmate).solution))
        return answers


def _given_cells(sheet: Sheet, card: Card) -> list[int]:
    needed = sheet.cells_behind({card.answer_cell})
    return [n for n in needed if not sheet.cells[n].is_answer and not sheet.cells[n].is_checker]


def _gist(encoded: Any) -> float | int:
    """A number as a float, and anything else as a hash, so that a large class takes little memory."""
    return float(encoded) if isinstance(encoded, int | float) else hash(json.dumps(encoded))
