"""A small course and a class to grade, for the tests of everything round the runner."""

import csv
import io
import json
import zipfile
from contextlib import AbstractContextManager
from functools import cache

from bdlearn.checking.key import Key
from bdlearn.checking.sheets.cells import Cell
from bdlearn.checking.sheets.handout import notebook_text
from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.grading import grader
from bdlearn.grading.batch import Batch, grade_class
from bdlearn.grading.scoring.results import AnswerResult, NotebookResult


def make_sheet(name="hw1", essay_points=2):
    def exercise(variable, solution, arguments, extra=""):
        return [
            Cell("markdown", f"## The {variable} of {name}\n\nSet `{variable}`."),
            Cell("code", f"{variable} = {solution}  # SOLUTION"),
            Cell("code", f'check("{name}.{variable}", {variable})'),
            Cell("code", f'# CHECKER\nexercise = Exercise("{name}.{variable}", {arguments})\n{extra}'),
        ]

    cells = [
        Cell("markdown", f"# Interest, {name}"),
        Cell("code", "# CHECKER\nfrom bdlearn.authoring import Exercise, Written"),
        *exercise(
            "rate", 0.05, 'topics=["own.rates"], explanation="GIVEAWAY"', 'exercise.mistake("In percent.", 5)'
        ),
        *exercise("years", 12, 'topics=["evaluation.roc"], points=3'),
        *exercise("warm_up", 1, "points=0"),
        *exercise("essay", '"MODEL ANSWER"', f'Written(["RUBRIC LINE"]), points={essay_points}'),
    ]
    return Sheet(name, tuple(cells))


HW1, HW2 = make_sheet("hw1"), make_sheet("hw2")


def notebook(name="hw1", rate=0.05, years=12, warm_up=1, essay=..., note=""):
    """Scores 4 of 4 as it stands: 1 for the rate and 3 for the years. The essay is worth 2 more."""
    cells = [Cell("markdown", note)]
    for variable, value in {"rate": rate, "years": years, "warm_up": warm_up, "essay": essay}.items():
        cells += [
            Cell("code", f"{variable} = {value!r}"),
            Cell("code", f'check("{name}.{variable}", {variable})'),
        ]
    return notebook_text(cells).encode()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def read_csv(path, **options):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, **options))


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".bdlearn-grading" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@cache
def key(sheet, exercise_id):
    return Key(sheet.load(exercise_id))


class Classroom(AbstractContextManager):
    """Stands in for the runner too, judging with the real keys in this process, which is far quicker."""

    def __init__(self, root, monkeypatch):
        self.root, self.out, self.sheets = root, root / "out", [HW1, HW2]
        self.starts, self.jobs, self.interrupt_after, self.meanwhile = [], [], None, lambda: None
        monkeypatch.setattr(grader, "Grader", self._start)

    def _start(self, sheets, **options):
        self.starts.append(options)
        return self

    def __exit__(self, *error):
        self.meanwhile()

    def grade(self, jobs):
        for job in jobs:
            if len(self.jobs) == self.interrupt_after:
                raise KeyboardInterrupt
            self.jobs.append(job)
            yield (
                job,
                NotebookResult(job.sheet.id, tuple(self._answer(job, c) for c in job.sheet.cards.values())),
            )

    def _answer(self, job, card):
        [code] = [code for code in job.notebook.code_cells if code.startswith(f"{card.variable} =")]
        value = eval(code.partition("=")[2])
        verdict = key(job.sheet, card.id).check(value)
        return AnswerResult(
            card.id, verdict, card.points * verdict.passed, code, value if isinstance(value, str) else ""
        )

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def folder(self, files, name="handed_in"):
        (self.root / name).mkdir(exist_ok=True)
        for inner, content in files.items():
            self.write(f"{name}/{inner}", content)
        return self.root / name

    def zip(self, files, name="download.zip"):
        return self.write(name, zipped(files))

    def run(self, *sources, roster=None, **options):
        """The gradebook, by student."""
        roster = roster and self.write("roster.csv", roster)
        self.summary = grade_class(Batch(sources, self.out, self.sheets, roster, **options))
        self.rows = read_csv(self.out / "gradebook.csv")
        return {row["student"]: row for row in self.rows}

    def scores(self, *sources, **options):
        """Each student's score or, where there is none, the status."""
        return {name: row["score"] or row["status"] for name, row in self.run(*sources, **options).items()}

    def page(self, name):
        return (self.out / name).read_text(encoding="utf-8")


UNRELATED = json.dumps({"cells": [{"cell_type": "code", "source": "print('holiday photos')"}]})
