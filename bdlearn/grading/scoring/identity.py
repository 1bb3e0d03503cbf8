"""Whose numbers a notebook used, where they differ from student to student."""

from collections.abc import Sequence

from bdlearn.grading.running.trace import Trace
from bdlearn.grading.scoring.examiners import Examiners
from bdlearn.grading.scoring.judging import judge
from bdlearn.grading.scoring.results import AnswerResult
from bdlearn.grading.scoring.scorer import Scorer


def _folded(student_id: object) -> str:
    return str(student_id).strip().casefold()


class Identity:
    def __init__(self, keys: Examiners, trace: Trace, student_ids: Sequence[str]) -> None:
        self.keys, self.trace, self.student_ids = keys, trace, student_ids
        found = {name: trace.sightings[name].student for name in keys.personal if name in trace.sightings}
        # STUDENT_ID as it stood at each personal exercise, if it was filled in.
        self.typed = {name: typed for name, typed in found.items() if typed is not None and _folded(typed)}
        self.untyped = [name for name in found if name not in self.typed and trace.sightings[name].attempted]

    @property
    def typed_id(self) -> str | None:
        ids = [str(typed)[:200].encode(errors="replace").decode() for typed in self.typed.values()]
        return ids[-1] if ids else None

    def judged_as(self) -> dict[str, str | int | None]:
        """The typed id. Without one, whichever of the student's own makes the answer right."""
        return {**self.typed, **{name: self._fitting_id(name) for name in self.untyped}}

    def _fitting_id(self, name: str) -> str | None:
        for own in self.student_ids:
            if judge(name, self.keys.examiner(name, own), self.trace.sightings[name].observation, "")[
                0
            ].passed:
                return own
        return next(iter(self.student_ids), None)

    def flags(self, answers: Sequence[AnswerResult], scorer: Scorer) -> list[str]:
        own = set(map(_folded, self.student_ids))
        flags = (
            ["STUDENT_ID is not set. The answers were judged on this student's numbers."]
            if self.untyped
            else []
        )
        for answer in answers:
            name, verdict = answer.exercise_id, answer.verdict
            if name not in self.keys.personal or verdict.status == "not attempted":
                continue
            typed = _folded(self.typed.get(name, ""))
            if own and typed and typed not in own:
                whose = (
                    "a classmate's"
                    if typed in map(_folded, self.keys.classmates)
                    else "not this student's id"
                )
                shown = repr(self.typed[name])[:80]
                flags.append(
                    f"STUDENT_ID is {shown}, which is {whose}. The answers were judged on its numbers."
                )
            if verdict.status == "failed" and not verdict.mistake:
                classmate = self.keys.right_for(name, scorer.observations.get(name))
                if classmate and _folded(classmate) not in own | {typed}:
                    flags.append(
                        f"The answer to {name} is right for the numbers of {classmate}. It may be chance."
                    )
        return list(dict.fromkeys(flags))
