"""What users stored with release 0.1.0 still opens. The zips in first_release/ were made by that release."""

import zipfile
from pathlib import Path

import pytest
from classroom import read_csv
from three_answers import grade

from bdlearn.checking.catalogue import built_in_sheets
from bdlearn.cli import main
from bdlearn.grading.grader import Grader
from bdlearn.grading.intake.submitted import CHECK_CALL, read_notebook, recognise

pytestmark = pytest.mark.slow
STORED = Path(__file__).parent / "first_release"
ANSWERED = zipfile.Path(STORED / "answered.zip")


@pytest.mark.parametrize("name", [path.name for path in ANSWERED.iterdir()])
def test_an_answered_notebook_keeps_full_marks(name):
    notebook = read_notebook((ANSWERED / name).read_bytes())
    sheet = recognise(notebook, built_in_sheets())
    assert f"{sheet.id}.ipynb" == name
    with Grader([sheet]) as grader:
        result = grade(grader, notebook, sheet)
    had = {exercise for code in notebook.code_cells for exercise in CHECK_CALL.findall(code)}
    assert had and had <= set(sheet.cards)
    old = [answer for answer in result.answers if answer.verdict.exercise_id in had]
    assert len(old) == len(had)
    lost = [answer for answer in old if answer.verdict.status not in ("passed", "recorded")]
    assert not [answer.verdict for answer in lost]
    assert (result.flags, [answer.markdown for answer in result.answers if answer.markdown]) == ((), [])


def test_an_own_course_keeps_its_handouts_grades_and_marks(tmp_path, monkeypatch, capsys):
    zipfile.ZipFile(STORED / "own_course.zip").extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    before, marks = read_csv(Path("grades/gradebook.csv")), read_csv(Path("grades/marks.csv"))
    assert main(["check", "handed_in/007.ipynb"]) == 0
    assert "Correct hw1.max_drawdown 2/2" in " ".join(capsys.readouterr().out.split())
    assert main(["build", "course"]) == 0
    assert main(["grade", "handed_in", "--course", "course", "--out", "grades"]) == 0
    after = read_csv(Path("grades/gradebook.csv"))
    assert [{name: row[name] for name in before[0]} for row in after] == before
    assert read_csv(Path("grades/marks.csv")) == marks
    assert not list(Path("grades").glob("*edited*"))
