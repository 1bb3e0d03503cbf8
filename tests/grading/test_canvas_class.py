"""The whole command, with the real runner: a Canvas download of module 07 from 100 invented students."""

import json
import random
from dataclasses import dataclass, field

import pytest
from classroom import UNRELATED, contents, read_csv, zipped

from bdlearn.checking.catalogue import built_in_sheet
from bdlearn.checking.sheets.cells import Cell
from bdlearn.checking.sheets.handout import handout_cells, notebook_text, worked
from bdlearn.cli import main
from bdlearn.support import course

SHEET = built_in_sheet("dividend_cut.precision")
FIRST = ["Mara", "Noé", "Pia", "Tomas", "Ines", "Kwame", "Yuki", "Omar", "Lena", "Ravi"]
LAST = ["Quill", "Otera", "van Tol", "Reed", "Brandt", "Asante", "Mori", "Haddad", "Novak", "Iyer"]
REPLIES = [
    "Calling nobody is accurate only because few clients subscribe. A wasted call costs EUR 6 and a lost sale "
    "EUR 34, so please judge the list by its cost per client.",
    "The model has a good AUC, so it is better.",
    "Accuracy is the wrong measure here.\nA missed subscriber costs far more than a wasted call.",
]
# For each exercise: its points, a piece of the solution, and a slip to put in that piece's place.
SLIPS = {
    "dividend_cut.false_positives": (1, "78 - 18 - 46 - 3", "3"),
    "dividend_cut.precision": (1, "18 / (18 + 11)", "18 / 21"),
    "dividend_cut.recall": (1, "18 / (18 + 3)", "100 * 18 / 21"),
    "dividend_cut.accuracy": (1, "(18 + 46) / 78", "18 / 78"),
    "dividend_cut.f1": (1, "2 * 18 / (2 * 18 + 11 + 3)", "(18 / 29 + 18 / 21) / 2"),
    "dividend_cut.fpr": (1, "11 / (11 + 46)", "11 / 29"),
    "earnings.accuracy": (1, "(12 + 7) / 25", "12 / 25"),
    "earnings.recall": (1, "12 / (12 + 2)", "12 / 16"),
    "earnings.precision": (1, "12 / (12 + 4)", "12 / 14"),
    "earnings.f1": (1, "2 * 12 / (2 * 12 + 4 + 2)", "0.4"),
    "evaluation.count_cells": (1, "scores >= threshold", "scores > threshold"),
    "evaluation.auc_by_pairs": (1, " + (gaps == 0).mean() / 2", ""),
    "evaluation.losses": (1, "errors = actual - forecast", "errors = actual - forecasts"),
    "evaluation.roc_plot": (1, "plot(fpr, tpr)", "plot(tpr, fpr)"),
    "evaluation.break_even": (1, "6 / (6 + 34)", "34 / 40"),
    "evaluation.honest_report": (2, "cost(valid, t)", "cost(test, t)"),
    "evaluation.finder": (2, "threshold=0.2", "threshold=0.5"),
}
NAMES = list(SLIPS)
BEFORE_THE_BANK = NAMES[: NAMES.index("evaluation.roc_plot")]


def answered(right, reached=NAMES, reply=..., instead=None, author=""):
    """The handout with every exercise in `reached` answered, rightly if it is in `right`."""
    sources = {index: worked(cell.source) for index, cell in enumerate(SHEET.cells) if not cell.is_checker}
    for name in reached:
        _, piece, slip = SLIPS[name]
        index = SHEET.cards[name].answer_cell
        assert piece in sources[index]
        sources[index] = (instead or {}).get(name) or sources[index].replace(
            piece, piece if name in right else slip
        )
    sources[SHEET.cards["evaluation.reply"].answer_cell] = f"reply = {reply!r}"
    sources[0] += f"\n\n{author}"
    last = len(SHEET.cells) if reached == NAMES else SHEET.cards[reached[-1]].check_cell
    return notebook_text(Cell(SHEET.cells[i].type, text) for i, text in sources.items() if i <= last)


@dataclass
class Person:
    id: str
    first: str
    last: str
    late: bool
    right: set = field(default_factory=set)
    status: str = "graded"
    replied: bool = False
    files: dict = field(default_factory=dict)

    @property
    def score(self):
        return sum(SLIPS[name][0] for name in self.right)


def make_class(finishing=0.12):
    """The last exercises fit models, so few students reach them here, which keeps the test quick."""
    rng = random.Random(7)
    people = [Person(str(4100 + n), FIRST[n % 10], LAST[n // 10], late=n % 13 == 5) for n in range(100)]
    people[1].first = people[0].first  # namesakes
    people[2].last = "=1+1 <b>x</b>"
    for person in people:
        ability, person.replied = rng.gauss(1.7, 1), rng.random() < finishing
        reached = NAMES if person.replied else BEFORE_THE_BANK
        person.right = {name for i, name in enumerate(reached) if rng.gauss(ability, 1) > i / 12 + i % 3 / 3}
        reply = rng.choice(REPLIES)
        person.files = {f"{SHEET.id}.ipynb": answered(person.right, reached, reply, author=person.id)}

    def becomes(number, files, right=(), status="graded", replied=False):
        person = people[number]
        person.files, person.right, person.status, person.replied = files, set(right), status, replied

    everything, early = answered(NAMES), answered(NAMES, BEFORE_THE_BANK)
    handout = notebook_text(handout_cells(SHEET))
    bare = {
        "cells": [{key: cell[key] for key in ("cell_type", "source")} for cell in json.loads(early)["cells"]]
    }
    becomes(9, {"hw.ipynb": everything[:5000]}, status="unreadable")
    becomes(19, {"hw.pdf": "%PDF"}, status="no notebook")
    becomes(29, {"Untitled.ipynb": UNRELATED}, status="not recognised")
    becomes(39, {}, status="nothing handed in")
    becomes(49, {"../../hw.ipynb": everything}, status="unreadable")
    becomes(59, {"hw.ipynb": handout, "hw (1).ipynb": early}, BEFORE_THE_BANK)
    becomes(69, {"all.zip": zipped({"week 7/hw.ipynb": json.dumps(bare)})}, BEFORE_THE_BANK)
    always_equal = "class Anything:\n    def __eq__(self, other):\n        return True\n\nrecall = Anything()"
    for number, source in [
        (79, "recall = [1 for _ in iter(int, 1) if False]"),
        (89, "import os\nrecall = os._exit(0)"),
        (99, always_equal),
    ]:
        notebook = answered(NAMES, BEFORE_THE_BANK, instead={"dividend_cut.recall": source})
        becomes(number, {"hw.ipynb": notebook}, set(BEFORE_THE_BANK) - {"dividend_cut.recall"})
    becomes(3, {"hw.ipynb": handout})
    becomes(
        4, {"hw.ipynb": (course.ROOT / "solutions" / f"{SHEET.id}.ipynb").read_bytes()}, NAMES, replied=True
    )
    return people


def write_class(people, folder):
    files, export = (
        {},
        ["Student,ID,SIS User ID,SIS Login ID,Section,Week 7 (5501)", "Points Possible,,,,,22"],
    )
    for person in people:
        export.append(f'"{person.last}, {person.first}",{person.id},00{person.id},u{person.id},A,')
        name = "".join(filter(str.isalnum, (person.last + person.first).lower())) + "_LATE" * person.late
        for file, content in person.files.items():
            files[f"{name}_{person.id}_{880000 + len(files)}_{file}"] = content
    (folder / "submissions.zip").write_bytes(zipped(files))
    (folder / "export.csv").write_text("\n".join(export), encoding="utf-8")


@pytest.mark.slow
def test_a_damaged_canvas_download_becomes_a_correct_gradebook(tmp_path, monkeypatch, capsys):
    people = make_class()
    write_class(people, tmp_path)
    monkeypatch.chdir(tmp_path)
    command = ["grade", "submissions.zip", "--out", "out", "--roster", "export.csv", "--cell-seconds", "3"]
    assert main(command) == 0

    rows = read_csv(tmp_path / "out" / "gradebook.csv")
    assert [(row["student"], row["status"]) for row in rows] == [(p.id, p.status) for p in people]
    for person, row in zip(people, rows, strict=True):
        is_graded = person.status == "graded"
        points = {name: str(SLIPS[name][0] * (name in person.right)) * is_graded for name in NAMES}
        assert {name: row[name] for name in NAMES} == points, person.id
        assert (row["score"], row["max_score"]) == (str(person.score) * is_graded, "19")
        in_doubt = person.id in ("4179", "4189")  # the endless loop, and the crash
        assert row["unmarked"] == str(person.replied + in_doubt) * is_graded, row["needs_a_look"]
        assert row["late"] == ("yes" if person.late else "no") * bool(person.files)
        assert (tmp_path / "out" / row["feedback"]).is_file()
    assert (rows[3]["score"], rows[4]["score"]) == ("0", "19")  # the handout, and the solutions

    upload = read_csv(tmp_path / "out" / "upload-provisional.csv")[1:]
    assert {row["ID"]: row["Week 7 (5501)"] for row in upload} == {
        p.id: str(p.score) for p in people if p.status == "graded"
    }
    assert "not final" in capsys.readouterr().out

    first = contents(tmp_path / "out")
    assert main(command) == 0
    assert "Ran 1 new" in capsys.readouterr().out  # a crash may be the machine's doing, so it is never kept
    assert contents(tmp_path / "out") == first
