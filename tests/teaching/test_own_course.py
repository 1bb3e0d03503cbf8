import base64
import json
import re
import zlib

import nbformat
import numpy as np
import pytest

import bdlearn
from bdlearn.checking import catalogue
from bdlearn.checking.key import Key
from bdlearn.checking.sheets.cells import Cell
from bdlearn.checking.sheets.handout import notebook_text
from bdlearn.checking.sheets.proving import prove
from bdlearn.cli import main
from bdlearn.support.errors import BdlearnError
from bdlearn.teaching.assignments import load_assignments
from bdlearn.teaching.sealed import entries_in

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("own") / "course"
    assert main(["new", str(root)]) == main(["build", str(root)]) == 0
    return root


@pytest.fixture
def code(root):
    cells = json.loads((root / "exercises/homework_1.ipynb").read_bytes())["cells"]
    return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]


@pytest.fixture
def student(code, root, monkeypatch):
    """A student who has run the whole handout."""
    monkeypatch.chdir(root / "exercises")
    monkeypatch.setattr(catalogue, "registered", {})
    names = {}
    for source in code:
        exec(source, names)
    return names


def drawdown(prices):
    return (1 - prices / np.maximum.accumulate(prices)).max()


def test_checks_and_hints_work_from_the_handout_alone(student):
    assert bdlearn.check("hw1.max_drawdown", student["max_drawdown"]).status == "not attempted"
    assert bdlearn.check("hw1.max_drawdown", drawdown).passed
    assert "low came first" in bdlearn.check("hw1.max_drawdown", lambda p: 1 - p.min() / p.max()).message
    assert "highest price so far" in repr(bdlearn.hint("hw1.max_drawdown"))
    assert "with your instructor" in repr(bdlearn.solution("hw1.max_drawdown"))


def test_numbers_and_choices_are_checked_for_form_alone(student, root):
    right = load_assignments(root)[0].load("hw1.total_return").solution
    assert bdlearn.check("hw1.total_return", right) == bdlearn.check("hw1.total_return", 99)
    assert bdlearn.check("hw1.total_return", right).status == "recorded"
    assert bdlearn.check("hw1.total_return", "12%").status == "failed"
    assert "STUDENT_ID" in bdlearn.check("hw1.total_return", student["trade"].sold / 2).message
    assert len({bdlearn.check("evaluation.q_precision", letter) for letter in "ABC"}) == 1
    assert bdlearn.check("evaluation.q_precision", "D").status == "failed"


def test_the_handout_holds_no_solution_and_few_inputs(code, root):
    unpacked = zlib.decompress(base64.b64decode(code[0].split('"""')[1])).decode()
    sheet = load_assignments(root)[0]
    secrets = [
        "1 - prices",
        "trade.dividend) /",
        "pay pensions",
        "counts gains",
        "left out the dividend",
        "yardstick",
    ]
    secrets.append(str(sheet.load("hw1.total_return").solution)[:6])
    assert not [secret for secret in secrets if secret in unpacked + "".join(code)]
    public = entries_in(code)["hw1.max_drawdown"].probe["inputs"]
    assert 2 * len(public) <= len(Key(sheet.load("hw1.max_drawdown")).cases)


def test_each_student_has_their_own_answer(root):
    sheet = load_assignments(root)[0]
    assert sheet.is_personal("hw1.total_return") and not sheet.is_personal("hw1.max_drawdown")
    mara, noe = (sheet.load("hw1.total_return", student=name) for name in ("mara", "noe"))
    assert Key(mara).check(mara.solution).passed and not Key(mara).check(noe.solution).passed


def test_an_author_can_check_from_the_solutions_folder(root, monkeypatch):
    monkeypatch.chdir(root / "solutions")
    assert bdlearn.check("hw1.max_drawdown", drawdown).passed


def test_the_build_writes_borrowed_exercises_in_and_is_then_stable(root):
    source = root / "solutions/homework_1.ipynb"
    before = source.read_text(encoding="utf-8")
    nbformat.validate(nbformat.reads(before, 4))
    assert "INCLUDE" not in before and "def losses" in before and "def max_drawdown" in before
    assert main(["build", str(root)]) == 0 and source.read_text(encoding="utf-8") == before


def test_a_damaged_loader_cell_says_what_to_do():
    with pytest.raises(BdlearnError, match="fresh handout"):
        bdlearn.load_checks("eJwL")


def test_new_overwrites_nothing_and_build_needs_a_course(root, tmp_path, capsys):
    assert main(["new", str(root)]) == main(["build", str(tmp_path)]) == 1
    assert re.search("already has.*not a course", capsys.readouterr().err, re.DOTALL)


def test_a_path_inside_a_course_points_to_the_course(root):
    with pytest.raises(BdlearnError, match=re.escape(f"Did you mean {root}?")):
        load_assignments(root / "solutions/homework_1.ipynb")


def borrowing(folder, ids):
    (folder / "solutions").mkdir(exist_ok=True)
    (folder / "solutions/a.ipynb").write_text(
        notebook_text([Cell("code", f"# INCLUDE {ids}")]), encoding="utf-8"
    )
    return load_assignments(folder)[0]


def test_a_borrowed_exercise_brings_its_story_and_no_neighbour(tmp_path):
    sheet = borrowing(tmp_path, "dividend_cut.recall, evaluation.honest_report evaluation.q_fraud_cheapest")
    text = "\n".join(cell.source for cell in sheet.cells)
    assert len(sheet.cards) == 3 and prove(sheet) == []
    assert "**78 firms**" in text and "def flattering_report" in text and "20,000 payments" in text
    assert "The missing cell" not in text and "ROC curve" not in text


def test_every_built_in_exercise_can_be_borrowed(tmp_path):
    for source in catalogue.built_in_sheets():
        for name, card in source.cards.items():
            sheet = borrowing(tmp_path, name)
            assert list(sheet.cards) == [name]
            assert sheet.cells[sheet.cards[name].answer_cell] == source.cells[card.answer_cell]
            assert len(sheet.cells_needed(name)) <= len(source.cells_needed(name))
            assert any(cell.type == "markdown" for cell in sheet.cells), name


def test_an_unknown_id_is_named(tmp_path):
    with pytest.raises(BdlearnError, match="evaluation.losses"):
        borrowing(tmp_path, "evaluation.loses")


def test_the_first_cell_alone_brings_check_and_hint(code, monkeypatch):
    monkeypatch.setattr(catalogue, "registered", {})
    names = {}
    exec(code[0], names)
    assert (names["check"], names["hint"]) == (bdlearn.check, bdlearn.hint)


def test_what_students_see_of_a_question_does_not_settle_its_right_letter(tmp_path):
    (tmp_path / "questions").mkdir()
    letters = set()
    for reason in range(12):
        (tmp_path / "questions/own.toml").write_text(
            '[[question]]\nid = "own.q"\ntopics = []\nask = "Rates rise. Prices:"\n'
            f'right = {{ text = "fall.", why = "Reason {reason}." }}\n'
            'wrong = [{ text = "rise.", why = "No." }, { text = "stay.", why = "Nor that." }]'
        )
        letters.add(borrowing(tmp_path, "own.q").load("own.q").solution)
    assert letters == set("ABC")


def test_an_assignment_that_no_student_could_pass_is_not_built(tmp_path, capsys):
    data = tmp_path / "rate.txt"
    data.write_text("0.04")
    sources = [
        f"rate = float(open({str(data)!r}).read())",
        "doubled = 2 * rate  # SOLUTION",
        'check("own.doubled", doubled)',
        '# CHECKER\nfrom bdlearn.authoring import *\ne = Exercise("own.doubled")\ne.also_right(0.08)',
    ]
    (tmp_path / "solutions").mkdir()
    (tmp_path / "solutions/a.ipynb").write_text(notebook_text([Cell("code", source) for source in sources]))
    assert main(["build", str(tmp_path)]) == 1
    assert "own.doubled: your own answer gets no marks" in capsys.readouterr().err
    assert not list(tmp_path.glob("exercises/*"))


def test_check_names_the_notebook_that_was_probably_meant(root, capsys):
    assert main(["check", str(root / "exercises/homework")]) == main(["check", str(root)]) == 1
    assert re.search(
        r"Did you mean .*homework_1\.ipynb.*one \.ipynb file", capsys.readouterr().err, re.DOTALL
    )
