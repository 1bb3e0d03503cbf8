"""Run notebooks side by side. Everything that is made on the way goes when the pool closes."""

import json
import tempfile
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from bdlearn.checking.sheets.cells import Cell
from bdlearn.grading.intake.belongings import laid_out
from bdlearn.grading.intake.submitted import StudentNotebook
from bdlearn.grading.running import confinement, launching
from bdlearn.grading.running.layout import Handout
from bdlearn.grading.running.limits import Limits
from bdlearn.grading.running.machine import machine_fault
from bdlearn.grading.running.planning import Plan
from bdlearn.grading.running.proof import prove_confinement
from bdlearn.grading.running.protocol import OPENING, SCRATCH, Request
from bdlearn.grading.running.trace import Trace
from bdlearn.grading.running.watching import Watcher, remove, write_files

if TYPE_CHECKING:
    from bdlearn.checking.observing import Probe


@dataclass(frozen=True)
class Run:
    """One notebook, and all that it is given."""

    plan: Plan
    probes: dict[str, "Probe"]
    student_ids: Sequence[str | int] = ()
    files: Mapping[str, bytes] = field(default_factory=dict)
    home: Path | None = None
    stop_at_errors: bool = False
    older_libraries: bool = False


class Pool:
    def __init__(
        self,
        workers: int,
        limits: Limits,
        confined: bool,
        private: Sequence[Path] = (),
        user: int | None = None,
    ) -> None:
        self.limits, self.private = limits, [*private, *confinement.built_in_solutions()]
        try:
            self.root = Path(tempfile.mkdtemp(prefix="bdlearn-")).resolve()
        except OSError as error:
            raise machine_fault(
                f"no temporary folder can be made ({error})", "Free some disk space."
            ) from None
        self.user = user
        if user is not None:
            self.root.chmod(confinement.PASS_THROUGH)
        self.readable: list[str] | None = None
        self.listable: list[str] = []
        if confined:
            self.readable, self.listable = confinement.readable_paths([*private, self.root])
        self.launcher = launching.Forker(self.root) if launching.CAN_FORK else launching.Spawner()
        # Each thread only waits for one process. The spare one lays out the next folder meanwhile.
        self.threads, self.turns = ThreadPoolExecutor(workers + 1), threading.Semaphore(workers)
        self.cancelled = threading.Event()
        self.is_proved = False
        self.openings: dict[int, str] = {}

    def warm(self, handout: Handout, for_a_class: bool) -> None:
        self.launcher.warm(handout.warmth, for_a_class)
        if for_a_class and isinstance(self.launcher, launching.Forker):
            with suppress(OSError):  # a full disk is reported when the first notebook runs
                folder = Path(tempfile.mkdtemp(prefix="opening-", dir=self.root))
                write_files(folder / SCRATCH, handout.files)
                (folder / OPENING).write_text(json.dumps(handout.opening), encoding="utf-8")
                self.launcher.prepare_opening(folder)
                self.openings[id(handout)] = folder.name

    def prove(self) -> None:
        """Stop unless confinement, if it is on, does what the docs say."""
        if self.readable is not None and not self.is_proved:
            prove_confinement(self._run_cells, self.root, self.readable, self.private, self.user)
        self.is_proved = True

    def submit(self, run: Run) -> Future[Trace]:
        self.prove()
        return self._submit(run, self.limits)

    def _run_cells(self, sources: list[str]) -> Trace:
        notebook = StudentNotebook(tuple(Cell("code", source) for source in sources))
        return self._submit(Run(Plan(notebook, Handout([], [])), {}), Limits()).result()

    def _submit(self, run: Run, limits: Limits) -> Future[Trace]:
        handout = run.plan.handout
        files = laid_out(run.files, handout.files)
        name, step = self.openings.get(id(handout)), run.plan.opening_step
        request = Request(
            steps=run.plan.steps,
            variables={slot.id: slot.variable for slot in handout.slots},
            probes=run.probes,
            student_ids=list(run.student_ids),
            files=list(files),
            home=str(run.home) if run.home else None,
            stop_at_errors=run.stop_at_errors,
            older_libraries=run.older_libraries,
            opening=None if name is None or step is None or run.older_libraries else (name, step),
            limits=asdict(limits),
            readable=self.readable,
            listable=self.listable,
            user=self.user,
            cuts=[],
            dropped=[],
        )
        watcher = Watcher(self.launcher, self.root, self.turns, self.cancelled, limits)
        return self.threads.submit(watcher.run, request, handout.warmth, files)

    def close(self) -> None:
        self.cancelled.set()
        try:
            self.threads.shutdown(cancel_futures=True)
        finally:
            self.launcher.close()
            remove(self.root)
