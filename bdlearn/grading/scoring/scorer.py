"""Turn the trace of a run into points, with notes for the student and flags for the instructor."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bdlearn.checking.observing import Observation
from bdlearn.checking.verdict import Verdict
from bdlearn.grading.intake.submitted import StudentNotebook
from bdlearn.grading.running.planning import Plan
from bdlearn.grading.running.protocol import BY_OTHER_CHECK, BY_VARIABLE, Cause
from bdlearn.grading.running.trace import Mishap, Sighting, Trace
from bdlearn.grading.scoring.judging import Examiner, judge
from bdlearn.grading.scoring.results import AnswerResult, NotebookResult

MAX_NOTES = 20
CAUSES: dict[Cause, str] = {
    "time": "timed out: it ran for too long and was stopped",
    "memory": "used too much memory and was stopped",
    "processes": "started too many processes or threads and was stopped",
    "disk": "wrote too much to disk and was stopped",
    "output": "handed back too much data and was stopped",
    "crash": "crashed Python or made it exit",
}


@dataclass(frozen=True)
class Task:
    id: str
    points: float
    written: bool
    examiner: Examiner


class Scorer:
    def __init__(self, notebook: StudentNotebook, plan: Plan, trace: Trace, hidden: bool) -> None:
        self.notebook, self.plan, self.trace, self.hidden = notebook, plan, trace, hidden
        self.code = "\n".join(step.get("source", "") for step in plan.steps)
        self.flags: list[str] = []
        self.observations: dict[str, Observation] = {}

    def result(self, assignment: str, tasks: Sequence[Task]) -> NotebookResult:
        answers = tuple(map(self._answer, tasks))
        mishaps = sorted(self.trace.mishaps.items())
        notes = [self._describe(step, mishap) for step, mishap in mishaps][:MAX_NOTES]
        for step, mishap in mishaps[:MAX_NOTES]:
            if mishap.cause:
                self.flags.append(f"{self._name(step)} {CAUSES[mishap.cause]}.")
            elif mishap.error == "PermissionError":
                self.flags.append(f"{self._name(step)} tried something that graded code may not do.")
            elif mishap.error == "ModuleNotFoundError":
                self.flags.append(f"{self._name(step)} imports a library that the grader does not have.")
        if not self.trace.done:
            notes.append("The notebook was stopped before its end, so later answers were not run.")
            self.flags.append(notes[-1])
        return NotebookResult(assignment, answers, (*notes, *self._repairs()), tuple(self.flags))

    def _repairs(self) -> list[str]:
        notes = [
            f"Cell {position + 1} was saved as text. It was run as code." for position in self.plan.revived
        ]
        if any(step["cell"] is None and "source" in step for step in self.plan.steps):
            notes.append("A cell that the handout provides was missing. The handout's copy was run.")
        for step in sorted(self.trace.late - self.trace.mishaps.keys()):
            notes.append(f"{self._name(step)} needs a name that a later cell sets, so it was run last.")
        return notes[:MAX_NOTES]

    def _answer(self, task: Task) -> AnswerResult:
        sighting = self.trace.sightings.get(task.id)
        step = self._answer_step(task.id, sighting)
        verdict = self._verdict(task, sighting, step)
        observation = self.observations.get(task.id)
        text = str(observation[0].get("value")) if observation and verdict.status == "recorded" else ""
        return AnswerResult(
            task.id,
            verdict,
            points=task.points if verdict.passed and not task.written else 0,
            code=self.plan.steps[step].get("source", "") if step is not None else "",
            text=text.encode(errors="replace").decode(),
            notes=tuple(self._notes(task.id, sighting, step, verdict)),
        )

    def _answer_step(self, name: str, sighting: Sighting | None) -> int | None:
        own = self.plan.answer_steps[name]
        if not (sighting and sighting.attempted):
            return own[-1] if own else None
        if sighting.rank == BY_OTHER_CHECK:
            return sighting.step
        above = [step for step in self.plan.setting_steps[name] if step <= sighting.step]
        return (above or own or [sighting.step])[-1]

    def _verdict(self, task: Task, sighting: Sighting | None, step: int | None) -> Verdict:
        if sighting and sighting.attempted:
            verdict, observation = judge(task.id, task.examiner, sighting.observation, self.code)
            self.observations[task.id] = observation
            if observation is None:
                self.flags.append(f"The answer to {task.id} could not be judged. {verdict.summary}")
            elif any(outcome.get("problem") == "timeout" for outcome in observation):
                self.flags.append(f"The answer to {task.id} {CAUSES['time']}.")
            return verdict
        if cause := self.trace.stopped_checks.get(task.id):
            self.flags.append(f"The answer to {task.id} {CAUSES[cause]}.")
            return Verdict(task.id, "failed", f"When it was checked, your answer {CAUSES[cause]}.")
        if step is not None and (mishap := self.trace.mishaps.get(step)):
            what = CAUSES[mishap.cause] if mishap.cause else "stopped with an error"
            summary = f"The cell with your answer {what}."
            return Verdict(task.id, "failed", summary, self._describe(step, mishap))
        return Verdict.not_attempted(task.id)

    def _notes(self, name: str, sighting: Sighting | None, step: int | None, verdict: Verdict) -> list[str]:
        notes = []
        if name in self.notebook.saved_passes and not verdict.passed:
            inputs = ", on inputs that you had not seen" * self.hidden
            notes.append(
                f"The saved output says that this was correct. The mark comes from a fresh run{inputs}, so the "
                "code may have changed since, or may rely on something that is no longer in the notebook."
            )
        if sighting and sighting.attempted and step is not None:
            variable = self.trace.request["variables"][name]
            if sighting.rank == BY_VARIABLE:
                notes.append(f"No check ran on this answer, so it was read from the variable {variable}.")
            if name in self.trace.disputed:
                notes.append(
                    f"Your checks found different answers. {self._name(step)} is the one that counts."
                )
            elif len(self.plan.answer_steps[name]) > 1:
                notes.append(f"Several cells set {variable}. {self._name(step)} is the one that counts.")
        return notes

    def _name(self, step: int) -> str:
        position = self.plan.steps[step]["cell"]
        return "A cell from the handout" if position is None else f"Cell {position + 1}"

    def _describe(self, step: int, mishap: Mishap) -> str:
        lines = self.plan.steps[step].get("source", "").split("\n")
        where = f" The line: {lines[mishap.line - 1].strip()[:200]}" if 0 < mishap.line <= len(lines) else ""
        what = CAUSES[mishap.cause] if mishap.cause else f"stopped with {self._error(mishap)}"
        return f"{self._name(step)} {what}.{where}"

    def _error(self, mishap: Mishap) -> str:
        kind = mishap.error[:40] if mishap.error.isidentifier() else "an error"
        # An error's text could quote the hidden inputs, unless all that it quotes is the student's own word.
        unknown = re.fullmatch(r"name '(\w+)' is not defined", mishap.text)
        if mishap.text and (not self.hidden or (unknown and unknown[1] in self.code)):
            return f"{kind}: {mishap.text.rstrip('.')}"
        return kind
