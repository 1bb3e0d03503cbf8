"""The shipped modules through the grader, and `bdlearn check`."""

import os
import subprocess
import sys

import pytest
from three_answers import SHEET, answered, cells, grade

from bdlearn.checking.catalogue import built_in_sheets
from bdlearn.checking.key import Key
from bdlearn.checking.sheets.handout import handout_cells, notebook_text, worked
from bdlearn.cli import main
from bdlearn.grading import preview
from bdlearn.grading.grader import Grader
from bdlearn.grading.intake.submitted import read_notebook
from bdlearn.grading.running import launching
from bdlearn.support import course

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("sheet", built_in_sheets(), ids=lambda sheet: sheet.id)
def test_the_solutions_score_full_marks_and_the_handout_none(sheet):
    notebook = read_notebook((course.ROOT / "solutions" / f"{sheet.id}.ipynb").read_bytes())
    with Grader([sheet]) as grader:
        solved, blank = grade(grader, notebook, sheet), grade(grader, handout_cells(sheet), sheet)
    assert (solved.notes, solved.flags, blank.notes, blank.flags) == ((), (), (), ())
    for card, right, untouched in zip(sheet.cards.values(), solved.answers, blank.answers, strict=True):
        assert right.verdict.status == ("recorded" if card.written else "passed"), right.verdict
        assert right.points == (0 if card.written else card.points)
        assert (untouched.verdict.status, untouched.points) == ("not attempted", 0)


@pytest.mark.parametrize("can_fork", [True, False])
def test_check_gives_the_notebooks_own_verdicts(tmp_path, capsys, monkeypatch, can_fork):
    monkeypatch.setattr(launching, "CAN_FORK", can_fork)
    monkeypatch.setattr(preview, "built_in_sheets", lambda: [SHEET])
    file = tmp_path / "hw (1).ipynb"
    file.write_text(notebook_text(cells(*answered(double="double = lambda x: 3 * x", last="last = ..."))))
    assert main(["check", str(file)]) == 0
    shown = " ".join(capsys.readouterr().out.split())
    in_notebook = Key(SHEET.load("x.double")).check(lambda x: 3 * x)
    assert " ".join(in_notebook.message.split()) in shown
    assert "Correct x.t 1/1" in shown and "Not attempted x.last 0/1" in shown and "Score: 1 of 3." in shown


def test_check_scores_a_private_handout_from_its_own_checks(tmp_path, capsys):
    from bdlearn.teaching.sealing import sealed_handout

    file = tmp_path / "private.ipynb"
    file.write_text(
        sealed_handout(SHEET).replace("return ...", "return x + x").replace("t = ...", "t = 5", 1)
    )
    assert main(["check", str(file)]) == 0
    shown = " ".join(capsys.readouterr().out.split())
    assert "x.t ?/1" in shown and "Correct x.double 1/1" in shown and "Not attempted x.last" in shown


def test_check_refuses_a_notebook_that_is_no_assignment(tmp_path, capsys):
    (file := tmp_path / "notes.ipynb").write_text(notebook_text(cells("1 + 1")))
    assert main(["check", str(file)]) == 1
    assert "not one of the course's exercise notebooks" in capsys.readouterr().err


def test_check_works_under_a_narrow_encoding_and_stores_no_progress(tmp_path):
    sheet = next(sheet for sheet in built_in_sheets() if sheet.id.startswith("07"))
    card = next(iter(sheet.cards.values()))
    answer = f"# Noé ✓ 日本\n{worked(sheet.cells[card.answer_cell].source)}"
    (file := tmp_path / "Noé.ipynb").write_bytes(
        notebook_text(cells(answer, sheet.cells[card.check_cell])).encode()
    )
    narrow = {"PYTHONIOENCODING": "cp1252", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "bdlearn", "check", file]
    shown = subprocess.run(command, env=os.environ | narrow, cwd=tmp_path, capture_output=True, check=True)
    assert f"Score: {card.points:g} of".encode() in shown.stdout
    assert list(tmp_path.iterdir()) == [file]
