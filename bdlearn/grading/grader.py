"""Grade notebooks: run each in a confined process, and judge what it did out here, where the keys are."""

import hashlib
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import bdlearn
from bdlearn.checking.sheet import Sheet
from bdlearn.grading.results import NotebookResult
from bdlearn.grading.running.confinement import require_confinement
from bdlearn.grading.running.limits import Limits
from bdlearn.grading.running.planning import Handout, Plan, plan
from bdlearn.grading.running.pool import Pool
from bdlearn.grading.running.trace import Trace
from bdlearn.grading.submitted import StudentNotebook

# These import pandas, which is put off until the warm parent has begun its own imports.
if TYPE_CHECKING:
    from bdlearn.grading.keys import Keys
    from bdlearn.grading.scoring import Scorer

__all__ = ["Grader", "Job", "Limits", "grading_version"]


@dataclass(frozen=True)
class Job:
    tag: Any  # the caller's own, handed back untouched
    sheet: Sheet
    notebook: StudentNotebook
    student_ids: tuple[str, ...] = ()  # every id by which the platform or the roster knows the student


class Grader:
    """Use it in a `with` block, which ends every process and removes every file however it is left.

    `private` lists paths to keep from student code even if they lie among Python's libraries. With `hidden`
    off, answers meet the inputs of the notebook's own checks. Nothing is prepared for a sheet until a job
    needs it.
    """

    def __init__(
        self,
        sheets: Sequence[Sheet],
        *,
        confined: bool = True,
        workers: int | None = None,
        limits: Limits = Limits(),  # noqa: B008
        hidden: bool = True,
        private: Sequence[Path] = (),
        classmates: Sequence[str] = (),
    ) -> None:
        if confined:
            require_confinement()
        self.sheets, self.confined, self.limits, self.hidden = sheets, confined, limits, hidden
        self.private, self.classmates = private, classmates
        self.workers = workers or _cores()
        self._prepared: dict[Sheet, tuple[Handout, Keys]] = {}

    def __enter__(self) -> Self:
        self._pool = Pool(self.workers, self.limits, self.confined, self.private)
        return self

    def __exit__(self, *error: object) -> None:
        self._pool.close()

    def grade(self, jobs: Iterable[Job]) -> Iterator[tuple[Job, NotebookResult]]:
        """Yield results as they finish, taking only as many jobs as keep the workers busy."""
        waiting = iter(jobs)
        running: dict[Future[Trace], tuple[Job, Plan, bool]] = {}
        while True:
            for job in islice(waiting, 3 * self.workers - len(running)):
                handout, keys = self._prepare(job.sheet)
                steps = plan(job.notebook, handout)
                running[self._pool.submit(steps, handout, keys.probes({}))] = job, steps, True
            if not running:
                return
            # Windows delivers Ctrl-C only between waits.
            for future in wait(running, timeout=0.5, return_when=FIRST_COMPLETED).done:
                job, steps, first_run = running.pop(future)
                handout, keys = self._prepare(job.sheet)
                trace = future.result()
                typed = {
                    name: trace.sightings[name].student for name in keys.personal if name in trace.sightings
                }
                # A function's inputs may be personal too, and only a run tells whose id the notebook sets.
                probes, sent = keys.probes(typed), trace.request["probes"]
                if first_run and any(repr(probes[name]) != repr(sent[name]) for name in typed):
                    running[self._pool.submit(steps, handout, probes)] = job, steps, False
                else:
                    yield job, self._score(job, steps, trace, typed)

    def _prepare(self, sheet: Sheet) -> tuple[Handout, "Keys"]:
        if sheet not in self._prepared:
            handout = Handout.of(sheet)
            self._pool.warm(handout)
            from bdlearn.grading.keys import Keys

            self._prepared[sheet] = handout, Keys(sheet, self.hidden, self.classmates)
        return self._prepared[sheet]

    def _score(self, job: Job, steps: Plan, trace: Trace, typed: dict[str, Any]) -> NotebookResult:
        from bdlearn.grading.scoring import Scorer

        _, keys = self._prepare(job.sheet)
        scorer = Scorer(job.notebook, steps, trace, self.hidden)
        result = scorer.result(job.sheet.id, keys.tasks(typed))
        ids = [
            str(typed[name])[:200].encode(errors="replace").decode()
            for name in typed
            if typed[name] is not None
        ]
        flags = self._identity_flags(job, result, scorer, typed)
        return replace(result, flags=(*result.flags, *flags), typed_student_id=ids[-1] if ids else None)

    def _identity_flags(
        self, job: Job, result: NotebookResult, scorer: "Scorer", typed: dict[str, Any]
    ) -> list[str]:
        _, keys = self._prepare(job.sheet)
        own = set(map(_folded, job.student_ids))
        flags = []
        for answer in result.answers:
            name, verdict = answer.exercise_id, answer.verdict
            if name not in typed or verdict.status == "not attempted":
                continue
            student = _folded(typed[name])
            if own and student not in own:
                shown = "not set" if typed[name] is None else repr(typed[name])[:80]
                whose = (
                    "a classmate's" if student in map(_folded, self.classmates) else "not this student's id"
                )
                flags.append(
                    f"STUDENT_ID is {shown}, which is {whose}. The answers were judged on its numbers."
                )
            if verdict.status == "failed" and not verdict.mistake:
                classmate = keys.right_for(name, scorer.observations.get(name))
                if classmate and _folded(classmate) not in own | {student}:
                    flags.append(
                        f"The answer to {name} is right for the numbers of {classmate}. It may be chance."
                    )
        return list(dict.fromkeys(flags))


def _folded(student_id: Any) -> str:
    return str(student_id).strip().casefold()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def grading_version(sheet: Sheet, limits: Limits) -> str:
    """Changes with the sheet, the limits, bdlearn's code, Python and every installed library."""
    return hashlib.sha256(repr((_installation(), sheet.id, sheet.cells, limits)).encode()).hexdigest()


@cache
def _installation() -> str:
    digest = hashlib.sha256(sys.version.encode())
    for file in sorted(Path(bdlearn.__file__).parent.rglob("*.py")):
        digest.update(file.read_bytes())
    # These folders' names hold the versions, and listing them is far quicker than reading their metadata.
    libraries = {found.name for folder in sys.path for found in Path(folder).glob("*.dist-info")}
    digest.update(repr(sorted(libraries)).encode())
    return digest.hexdigest()
