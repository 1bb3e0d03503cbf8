"""Turn the trace of a run into points, with notes for the student and flags for the instructor."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from bdlearn.checking.kinds.method import CANNOT_TELL
from bdlearn.checking.observing import Observation
from bdlearn.checking.sheets.cells import Cell
from bdlearn.checking.verdict import HEADINGS, Verdict
from bdlearn.grading.running.planning import Plan, PlannedCell
from bdlearn.grading.running.protocol import BY_OTHER_CHECK, BY_VARIABLE
from bdlearn.grading.running.trace import Sighting, Trace
from bdlearn.grading.scoring.doubts import doubts
from bdlearn.grading.scoring.judging import Examiner, judge
from bdlearn.grading.scoring.mishaps import CAUSES, describe
from bdlearn.grading.scoring.results import AnswerResult, NotebookResult
from bdlearn.grading.scoring.writing import Gatherer

MAX_NOTES = 20


@dataclass(frozen=True)
class Task:
    id: str
    points: float
    written: bool
    examiners: Sequence[Examiner]  # the answer is right if any says so; otherwise the first has its say
    given: Sequence[Cell] = ()  # the handout's cells that it draws on
    beside: Sequence[str] = ()  # exercises whose verdicts a marker sees with this written answer


class Scorer:
    def __init__(self, plan: Plan, trace: Trace, files: Mapping[str, bytes], hidden: bool) -> None:
        self.plan, self.trace, self.files, self.hidden = plan, trace, files, hidden
        self.code = "\n".join(cell.code for cell in plan.cells)

    def result(self, assignment: str, tasks: Sequence[Task]) -> NotebookResult:
        written = {task.id for task in tasks if task.written}
        slots = {slot.id: slot for slot in self.plan.handout.slots if slot.id in written}
        gatherer = Gatherer(self.plan, list(slots.values()), self.files)
        answers: list[AnswerResult] = []
        for task in tasks:
            answer = self._answer(task)
            if task.written and (writing := gatherer.gather(slots[task.id], answer.text)):
                recorded = Verdict(task.id, "recorded", "")
                findings = "\n".join(_finding(each) for each in answers if each.exercise_id in task.beside)
                text = "\n\n".join(filter(None, [findings, writing.plain]))
                answer = replace(answer, verdict=recorded, text=text, markdown=writing.markdown)
            answers.append(answer)
        # These may be the machine's doing, so such a result is worked out again on every run.
        causes = [mishap.cause or mishap.error for mishap in self.trace.mishaps.values()]
        is_shaky = {"crash", "memory", "OSError"} & {*causes, *self.trace.stopped_checks.values()}
        return NotebookResult(
            assignment,
            tuple(answers),
            notes=(*self._mishap_notes(), *self._repairs()),
            flags=tuple(self._flags()),
            reusable=not (is_shaky and any(answer.doubt for answer in answers)),
            outside_files=tuple(sorted(self.trace.outside_files)),
        )

    def _mishap_notes(self) -> list[str]:
        mishaps = sorted(self.trace.mishaps.items())[:MAX_NOTES]
        notes = [describe(self.plan, spot, mishap, quote_error=not self.hidden) for spot, mishap in mishaps]
        if not self.trace.done:
            notes.append("The notebook was stopped before its end, so later answers were not run.")
        return notes

    def _flags(self) -> list[str]:
        flags = []
        for (step, _), mishap in sorted(self.trace.mishaps.items()):
            if mishap.cause:
                flags.append(f"{self.plan.cells[step].name} {CAUSES[mishap.cause]}.")
            elif mishap.error == "PermissionError":
                flags.append(f"{self.plan.cells[step].name} tried something that graded code may not do.")
        return list(dict.fromkeys(flags))[:MAX_NOTES]

    def _repairs(self) -> list[str]:
        cells = self.plan.cells
        notes = [
            f"{c.name} was saved as text. It was run as code."
            for c in cells
            if c.code and c.cell.type != "code"
        ]
        if any(cell.number is None for cell in cells):
            notes.append("A cell that the handout provides was missing. The handout's copy was run.")
        for step in sorted(self.trace.late - {step for step, _ in self.trace.mishaps}):
            notes.append(f"{cells[step].name} needs a name that a later cell sets, so it was run last.")
        return notes[:MAX_NOTES]

    def _answer(self, task: Task) -> AnswerResult:
        sighting = self.trace.sightings.get(task.id)
        sighting = sighting if sighting and sighting.attempted else None
        cell = self._answer_cell(task.id, sighting)
        verdict, observation = self._judge(task, sighting) if sighting else (self._unread(task.id), None)
        text = str(observation[0].get("value")) if observation and verdict.status == "recorded" else ""
        is_lost = not task.written and task.points and verdict.status in ("failed", "not attempted")
        doubt = next(doubts(self.plan, self.trace, verdict, observation, task.given), "") if is_lost else ""
        if verdict.summary.startswith(CANNOT_TELL):
            text = doubt = verdict.message.replace("**", "")
        points = task.points if verdict.passed else round(task.points * verdict.credit, 4)
        return AnswerResult(
            task.id,
            verdict,
            points=0 if task.written else points,
            code=cell.code if cell else "",
            text=text.encode(errors="replace").decode(),
            notes=tuple(self._notes(task.id, sighting, cell, verdict)),
            doubt=doubt.encode(errors="replace").decode(),
        )

    def _answer_cell(self, name: str, sighting: Sighting | None) -> PlannedCell | None:
        own = self.plan.answers[name]
        if not sighting:
            return own[-1] if own else None
        checked_in = self.plan.cells[sighting.step]
        if sighting.rank == BY_OTHER_CHECK:
            return checked_in
        so_far = self.plan.cells[: sighting.step + 1]
        above = [cell for cell in self.plan.setters(self.trace.request["variables"][name]) if cell in so_far]
        return (above or own or [checked_in])[-1]

    def _judge(self, task: Task, sighting: Sighting) -> tuple[Verdict, Observation]:
        judged = [judge(task.id, examiner, sighting.observation, self.code) for examiner in task.examiners]
        return max(judged, key=lambda pair: (pair[0].passed, pair[0].credit))

    def _unread(self, name: str) -> Verdict:
        if cause := self.trace.stopped_checks.get(name):
            return Verdict(name, "failed", f"When it was checked, your answer {CAUSES[cause]}.")
        for spot in self.trace.spoiled.get(name, []):
            if mishap := self.trace.mishaps.get(spot):
                what = CAUSES[mishap.cause] if mishap.cause else "failed with an error"
                detail = describe(self.plan, spot, mishap, quote_error=not self.hidden)
                return Verdict(name, "failed", f"A line that your answer needs {what}.", detail)
        return Verdict.not_attempted(name)

    def _notes(
        self, name: str, sighting: Sighting | None, cell: PlannedCell | None, verdict: Verdict
    ) -> Iterator[str]:
        if name in self.plan.notebook.saved_passes and not verdict.passed:
            inputs = ", on inputs that you had not seen" if self.hidden else ""
            yield (
                f"The saved output says that this was correct. The mark comes from a fresh run{inputs}, so the "
                "code may have changed since, or may rely on something that is no longer in the notebook."
            )
        if sighting and cell:
            variable = self.trace.request["variables"][name]
            if sighting.rank == BY_VARIABLE:
                yield f"No check ran on this answer, so it was read from the variable {variable}."
            if name in self.trace.disputed:
                yield f"Your checks found different answers. {cell.name} is the one that counts."
            elif len(self.plan.answers[name]) > 1:
                yield f"Several cells set {variable}. {cell.name} is the one that counts."


def _finding(answer: AnswerResult) -> str:
    verdict = answer.verdict
    state = "? In doubt" if answer.doubt else HEADINGS[verdict.status][0]
    said = answer.doubt or f"{verdict.mistake or ''} {verdict.detail}".strip()
    return (
        f"{state} ({answer.exercise_id}). {' '.join(said[:200].split())}".strip()
        .encode(errors="replace")
        .decode()
    )


def better_reading(so_far: NotebookResult, again: NotebookResult, condition: str) -> NotebookResult:
    """The better of each answer, from two runs that could each be how the student's own kernel ran it."""
    answers, flags = [], list(so_far.flags)
    for first, second in zip(so_far.answers, again.answers, strict=True):
        answers.append(second if second.points > first.points else first)
        if second.points > first.points:
            flags.append(f"{first.exercise_id} is right only {condition}. It has its points.")
    return replace(so_far, answers=tuple(answers), flags=tuple(flags))
