"""The keys of one assignment, made once for the class, and the numbers that differ from student to student."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from bdlearn.checking import plain
from bdlearn.checking.key import PUBLIC_SEED, Key
from bdlearn.checking.observing import Observation, Probe
from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.grading.scoring.judging import KeyExaminer
from bdlearn.grading.scoring.scorer import Task

MAX_ID = 200  # characters


class Examiners:
    def __init__(self, sheet: Sheet, hidden: bool, classmates: Sequence[str]) -> None:
        os.environ.setdefault("MPLBACKEND", "agg")  # no window for the solutions' figures
        self.sheet, self.hidden, self.classmates = sheet, hidden, classmates
        self.seed = sheet.hidden_seed if hidden else PUBLIC_SEED
        self.personal = [name for name in sheet.cards if sheet.is_personal(name)]
        self.common = {name: self._make(name, None) for name in sheet.cards}
        self._personal_examiner = lru_cache(maxsize=32, typed=True)(self._make)
        self._answers_of_class = lru_cache(maxsize=None)(self._work_out_answers)

    def _make(self, name: str, student: Any) -> KeyExaminer:
        key = Key(self.sheet.load(name, student), self.seed)
        return KeyExaminer(key, reveal_inputs=not self.hidden)

    def examiner(self, name: str, student: Any) -> KeyExaminer:
        if name in self.personal and student is not None and len(str(student)) <= MAX_ID:
            with suppress(Exception):  # an id that the exercise cannot use failed in the notebook too
                return self._personal_examiner(name, student)
        return self.common[name]

    def probes(self, students: dict[str, Any]) -> dict[str, Probe]:
        """`students` gives the id that the notebook had set at each personal exercise."""
        return {name: self.examiner(name, students.get(name)).probe for name in self.common}

    def tasks(self, students: dict[str, Any]) -> list[Task]:
        return [
            Task(card.id, card.points, card.written, self.examiner(card.id, students.get(card.id)))
            for card in self.sheet.cards.values()
        ]

    def right_for(self, name: str, observation: Observation) -> str | None:
        """A classmate whose numbers give this answer. Only the likeliest one is tried."""
        if not observation or self.common[name].probe["action"] != "read":
            return None
        given, answers = _gist(observation[0].get("value")), self._answers_of_class(name)
        if isinstance(given, float):
            distances = {who: abs(own - given) for who, own in answers.items() if isinstance(own, float)}
            likeliest = min(distances, key=distances.__getitem__, default=None)
        else:
            likeliest = next((who for who, own in answers.items() if own == given), None)
        return likeliest if likeliest and self.examiner(name, likeliest).judge(observation).passed else None

    def _work_out_answers(self, name: str) -> dict[str, float | int]:
        answers = {}
        for classmate in self.classmates:
            with suppress(Exception):
                answers[classmate] = _gist(plain.encode(self.sheet.load(name, classmate).solution))
        return answers


def _gist(encoded: Any) -> float | int:
    """A number as a float, and anything else as a hash, so that a large class takes little memory."""
    return float(encoded) if isinstance(encoded, int | float) else hash(json.dumps(encoded))
