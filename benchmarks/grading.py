"""Time `bdlearn grade` beside nbgrader on two assignments, then on a large class, then on every module.

    python benchmarks/grading.py                                  # about a quarter of an hour
    python benchmarks/grading.py --parts                          # the two assignments, without nbgrader
    python benchmarks/grading.py --parts modules --modules 07 09

nbgrader gets an environment of its own, with the same versions of the libraries. Each tool runs as
its own commands, from submissions on disk to feedback pages and a gradebook, on every core, after an untimed
run that fills the bytecode cache. Both must give every student the same score.
"""

import argparse
import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import venv
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from statistics import median

import nbformat
import psutil
from assignment import ASSIGNMENTS, CASES, Assignment, answers_of, bdlearn_notebook, nbgrader_notebook

from bdlearn.checking.catalogue import built_in_sheets
from bdlearn.checking.sheets.cells import Cell
from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.grading.grader import Grader, Job
from bdlearn.grading.intake.submitted import StudentNotebook
from bdlearn.grading.running import launching
from bdlearn.support.course import CAPSTONE
from bdlearn.support.errors import BdlearnError

CORES = os.cpu_count() or 1
RUNS = 3  # of bdlearn, before nbgrader's run and again after it
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
ENVIRONMENT |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float
    scores: dict[str, float]
    peak_mb: float = 0  # of the grader's own process

    def __str__(self) -> str:
        students = len(self.scores)
        return (
            f"{students:5} submissions {self.seconds:7.1f} s; each {1000 * self.seconds / students:5.0f} ms, "
            f"or {1000 * self.cpu_seconds / students:5.0f} ms of processor time"
        ) + (f"; peak memory {self.peak_mb:.0f} MB" if self.peak_mb else "")


def children_cpu() -> float:
    return sum(os.times()[2:4])


def read_scores(file: Path, student: str) -> dict[str, float]:
    with file.open(encoding="utf-8-sig", newline="") as rows:
        return {row[student]: float(row["score"]) for row in csv.DictReader(rows)}


def time_bdlearn(submissions: Path, *options: str | Path) -> Timing:
    out = submissions.with_suffix(".out")
    command = [sys.executable, "-m", "bdlearn", "grade", submissions, "--out", out, *options]
    started, cpu, peak = time.perf_counter(), children_cpu(), 0
    process = psutil.Popen(command, env=ENVIRONMENT, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    seconds, cpu = time.perf_counter() - started, children_cpu() - cpu
    scores = read_scores(out / "gradebook.csv", "student")
    assert len(list((out / "feedback").rglob("*.html"))) == len(scores) == len(list(submissions.iterdir()))
    return Timing(seconds, cpu, scores, peak / 2**20)


def bdlearn_class(folder: Path, assignment: Assignment, students: int) -> Timing:
    (folder / "course/solutions").mkdir(parents=True)
    (folder / "class").mkdir()
    nbformat.write(bdlearn_notebook(assignment), folder / "course/solutions/work.ipynb")
    for student in range(students):
        nbformat.write(
            bdlearn_notebook(assignment, answers_of(assignment, student)),
            folder / f"class/s{student:04}.ipynb",
        )
    return time_bdlearn(folder / "class", "--course", folder / "course")


def bare_forks(assignment: Assignment, students: int) -> float:
    functions = [question for question in assignment.questions if question.parameters]
    inputs = [f"{q.name}_inputs = [({q.inputs}) for _ in range({CASES})]" for q in functions]
    calls = [f"[{q.name}(*case) for case in {q.name}_inputs]" for q in functions]
    set_up = "\n".join([assignment.set_up, "rng = np.random.default_rng(2)", *inputs])
    notebooks = ["\n".join([*answers_of(assignment, student), *calls]) for student in range(students)]
    command = [sys.executable, str(Path(__file__).with_name("bare_forks.py"))]
    job, started = json.dumps([set_up, notebooks, CORES]), time.perf_counter()
    subprocess.run(command, input=job, text=True, env=ENVIRONMENT | launching.ENVIRONMENT, check=True)
    return time.perf_counter() - started


def family_cpu() -> float:
    """Of this process and all that descend from it, living or reaped."""
    return sum(sum(process.cpu_times()[:4]) for process in launching.family(os.getpid()))


def further_students(sheet: Sheet, students: int) -> Timing:
    """Everything is ready once the first result is in, so the rest is what each further student costs."""

    def job(student: int) -> Job:
        cells = (*(cell for cell in sheet.cells if not cell.is_checker), Cell("code", f"# student {student}"))
        return Job(str(student), sheet, StudentNotebook(cells))

    with Grader([sheet]) as grader:
        list(grader.grade([job(0)]))
        started, cpu = time.perf_counter(), family_cpu()
        results = list(grader.grade(map(job, range(1, students + 1))))
        seconds, cpu = time.perf_counter() - started, family_cpu() - cpu
    scores = {job.tag: sum(answer.points for answer in result.answers) for job, result in results}
    assert set(scores.values()) == {sum(card.points for card in sheet.cards.values() if not card.written)}
    return Timing(seconds, cpu, scores)


def install_nbgrader(folder: Path) -> None:
    if not (folder / "bin/nbgrader").exists():
        venv.create(folder, with_pip=True)
    same = [f"{name}=={version(name)}" for name in ("matplotlib", "numpy", "pandas", "scikit-learn", "scipy")]
    subprocess.run([folder / "bin/python", "-m", "pip", "install", "-q", "nbgrader", *same], check=True)


def nbgrader_class(folder: Path, assignment: Assignment, students: int, installed: Path) -> Timing:
    """nbgrader uses one core, so the class is split into as many courses as there are cores."""

    def nbgrader(root: Path, *arguments: str) -> None:
        path = {"PATH": f"{installed / 'bin'}{os.pathsep}{os.environ['PATH']}"}
        command = [str(installed / "bin/nbgrader"), *arguments]
        subprocess.run(command, cwd=root, env=ENVIRONMENT | path, check=True, capture_output=True)

    def grade(root: Path) -> dict[str, float]:
        for arguments in (["autograde", "work"], ["generate_feedback", "work"], ["export"]):
            nbgrader(root, *arguments)
        return read_scores(root / "grades.csv", "student_id")

    first = folder / "course"
    (first / "source/work").mkdir(parents=True)
    nbformat.write(nbgrader_notebook(assignment), first / "source/work/work.ipynb")
    nbgrader(first, "generate_assignment", "work")
    roots = [shutil.copytree(first, folder / f"part{part}") for part in range(min(CORES, students))]
    for student in range(students):
        notebook = nbformat.read(first / "release/work/work.ipynb", as_version=4)
        cells = [cell for cell in notebook.cells if cell.metadata.get("nbgrader", {}).get("solution")]
        for cell, answer in zip(cells, answers_of(assignment, student), strict=True):
            cell.source = answer
        target = roots[student % len(roots)] / f"submitted/s{student:04}/work"
        target.mkdir(parents=True)
        nbformat.write(notebook, target / "work.ipynb")
    started, cpu = time.perf_counter(), children_cpu()
    with ThreadPoolExecutor(len(roots)) as threads:
        scores = {name: score for part in threads.map(grade, roots) for name, score in part.items()}
    return Timing(time.perf_counter() - started, children_cpu() - cpu, scores)


def side_by_side(folder: Path, assignment: Assignment, options: argparse.Namespace) -> Timing:
    """Our run is short enough to meet one slow spell of the machine, so it is repeated around nbgrader's."""

    def our_runs(name: str) -> list[Timing]:
        return [bdlearn_class(folder / f"{name}{run}", assignment, options.students) for run in range(RUNS)]

    bdlearn_class(folder / "warm-up", assignment, 1)
    runs, theirs = our_runs("before"), None
    if "nbgrader" in options.parts:
        install_nbgrader(installed := options.nbgrader.absolute())
        nbgrader_class(folder / "their-warm-up", assignment, 1, installed)
        theirs = nbgrader_class(folder / "theirs", assignment, options.students, installed)
        runs += our_runs("after")
    runs.sort(key=lambda run: run.seconds)
    ours = runs[len(runs) // 2]  # the slower of the middle two
    print(f"{assignment.name}, bdlearn  {ours}; runs took {runs[0].seconds:.1f} to {runs[-1].seconds:.1f} s")
    if launching.CAN_FORK:
        least = median(bare_forks(assignment, options.students) for _ in range(RUNS))
        print(f"{assignment.name}, bare forks {least:.1f} s, or {least / ours.seconds:.2f} of bdlearn's time")
    if theirs:
        print(f"{assignment.name}, nbgrader {theirs}")
        assert all(run.scores == theirs.scores for run in runs), "the two graders disagree"
        print(f"bdlearn is {theirs.seconds / ours.seconds:.1f} times as fast, and the scores agree")
    return ours


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--large", type=int, default=1000, help="the size of the large class")
    parser.add_argument("--further", type=int, default=20, help="students to time on each module")
    parser.add_argument("--modules", nargs="+", default=[""], help="how their names start (default: all)")
    parser.add_argument(
        "--parts", nargs="*", choices=(parts := ["nbgrader", "modules", "large"]), default=parts
    )
    parser.add_argument(
        "--nbgrader",
        type=Path,
        default=Path(tempfile.gettempdir()) / "nbgrader-venv",
        help="nbgrader's environment, made if it is missing",
    )
    options = parser.parse_args()
    print(f"{CORES} cores; assignments of eight exercises; confinement on")
    with tempfile.TemporaryDirectory() as temporary:
        timings = [side_by_side(Path(temporary, each.name), each, options) for each in ASSIGNMENTS]
        if "large" in options.parts:
            ours, large = timings[0], bdlearn_class(Path(temporary, "large"), ASSIGNMENTS[0], options.large)
            print(f"large class {large}")
            print(
                f"{options.large / options.students:g} times the class takes {large.seconds / ours.seconds:.1f} "
                f"times the time and {large.peak_mb / ours.peak_mb:.2f} times the memory"
            )
    for sheet in built_in_sheets() if "modules" in options.parts else ():
        if sheet.id.startswith(tuple(options.modules)) and sheet.id != CAPSTONE:  # it has no data of its own
            try:
                print(f"{sheet.id:30} {further_students(sheet, options.further)}")
            except BdlearnError as error:  # it needs an extra or a corpus that this machine lacks
                print(f"{sheet.id:30} not timed: {error}")


if __name__ == "__main__":
    main()
