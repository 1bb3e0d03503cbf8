"""Time `bdlearn grade` beside nbgrader, then on a real module, then on a large class.

    python benchmarks/grading.py                                  # about ten minutes
    python benchmarks/grading.py --students 4 --large 20          # a quick trial

nbgrader gets an environment of its own, with the same versions of pandas and scikit-learn. Each tool runs as
its own commands, from submissions on disk to feedback pages and a gradebook, on every core, after an untimed
run that fills the bytecode cache. Both must give every student the same score.
"""

import argparse
import csv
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

import nbformat
import psutil
from assignment import QUESTIONS, answers_of, bdlearn_notebook, nbgrader_notebook

from bdlearn.checking.sheets.cells import Cell
from bdlearn.checking.sheets.handout import notebook_text
from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.support import course

CORES = os.cpu_count() or 1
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
        time.sleep(0.05)
    seconds, cpu = time.perf_counter() - started, children_cpu() - cpu
    scores = read_scores(out / "gradebook.csv", "student")
    assert len(list((out / "feedback").rglob("*.html"))) == len(scores) == len(list(submissions.iterdir()))
    return Timing(seconds, cpu, scores, peak / 2**20)


def bdlearn_class(folder: Path, students: int) -> Timing:
    (folder / "course/solutions").mkdir(parents=True)
    (folder / "class").mkdir()
    nbformat.write(bdlearn_notebook(), folder / "course/solutions/loans.ipynb")
    for student in range(students):
        nbformat.write(bdlearn_notebook(answers_of(student)), folder / f"class/s{student:04}.ipynb")
    return time_bdlearn(folder / "class", "--course", folder / "course")


def real_module(folder: Path, module: str, students: int) -> Timing:
    sheet = Sheet.read(course.ROOT / "solutions" / f"{course.find_module(module).id}.ipynb")
    folder.mkdir()
    for student in range(students):
        cells = [Cell("code", f"# student {student}"), *(cell for cell in sheet.cells if not cell.is_checker)]
        (folder / f"s{student:04}.ipynb").write_bytes(notebook_text(cells).encode())
    timing = time_bdlearn(folder)
    assert set(timing.scores.values()) == {
        sum(card.points for card in sheet.cards.values() if not card.written)
    }
    return timing


def install_nbgrader(folder: Path) -> None:
    if not (folder / "bin/nbgrader").exists():
        venv.create(folder, with_pip=True)
        same = [f"{name}=={version(name)}" for name in ("numpy", "pandas", "scikit-learn", "scipy")]
        subprocess.run([folder / "bin/python", "-m", "pip", "install", "-q", "nbgrader", *same], check=True)


def nbgrader_class(folder: Path, students: int, installed: Path) -> Timing:
    """nbgrader uses one core, so the class is split into as many courses as there are cores."""

    def nbgrader(root: Path, *arguments: str) -> None:
        path = {"PATH": f"{installed / 'bin'}{os.pathsep}{os.environ['PATH']}"}
        command = [str(installed / "bin/nbgrader"), *arguments]
        subprocess.run(command, cwd=root, env=ENVIRONMENT | path, check=True, capture_output=True)

    def grade(root: Path) -> dict[str, float]:
        for arguments in (["autograde", "loans"], ["generate_feedback", "loans"], ["export"]):
            nbgrader(root, *arguments)
        return read_scores(root / "grades.csv", "student_id")

    first = folder / "course"
    (first / "source/loans").mkdir(parents=True)
    nbformat.write(nbgrader_notebook(), first / "source/loans/loans.ipynb")
    nbgrader(first, "generate_assignment", "loans")
    roots = [shutil.copytree(first, folder / f"part{part}") for part in range(min(CORES, students))]
    for student in range(students):
        notebook = nbformat.read(first / "release/loans/loans.ipynb", as_version=4)
        cells = [cell for cell in notebook.cells if cell.metadata.get("nbgrader", {}).get("solution")]
        for cell, answer in zip(cells, answers_of(student), strict=True):
            cell.source = answer
        target = roots[student % len(roots)] / f"submitted/s{student:04}/loans"
        target.mkdir(parents=True)
        nbformat.write(notebook, target / "loans.ipynb")
    started, cpu = time.perf_counter(), children_cpu()
    with ThreadPoolExecutor(len(roots)) as threads:
        scores = {name: score for part in threads.map(grade, roots) for name, score in part.items()}
    return Timing(time.perf_counter() - started, children_cpu() - cpu, scores)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--large", type=int, default=1000, help="the size of the large class")
    parser.add_argument("--module", default="07", help="the real module to time")
    parser.add_argument(
        "--parts", nargs="+", choices=(parts := ["nbgrader", "module", "large"]), default=parts
    )
    parser.add_argument(
        "--nbgrader",
        type=Path,
        default=Path(tempfile.gettempdir()) / "nbgrader-venv",
        help="nbgrader's environment, made if it is missing",
    )
    options = parser.parse_args()
    print(f"{CORES} cores; an assignment of {len(QUESTIONS)} exercises; confinement on")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        bdlearn_class(folder / "warm-up", 1)
        ours = bdlearn_class(folder / "ours", options.students)
        print(f"bdlearn     {ours}")
        if "nbgrader" in options.parts:
            install_nbgrader(options.nbgrader)
            nbgrader_class(folder / "their-warm-up", 1, options.nbgrader.absolute())
            theirs = nbgrader_class(folder / "theirs", options.students, options.nbgrader.absolute())
            print(f"nbgrader    {theirs}")
            assert ours.scores == theirs.scores, "the two graders disagree"
            print(f"bdlearn is {theirs.seconds / ours.seconds:.1f} times as fast, and the scores agree")
        if "module" in options.parts:
            print(
                f"module {options.module:4} {real_module(folder / 'module', options.module, options.students)}"
            )
        if "large" in options.parts:
            large = bdlearn_class(folder / "large", options.large)
            print(f"large class {large}")
            print(
                f"{options.large / options.students:g} times the class takes {large.seconds / ours.seconds:.1f} "
                f"times the time and {large.peak_mb / ours.peak_mb:.2f} times the memory"
            )


if __name__ == "__main__":
    main()
