"""Checked steps inside lessons, on a course of one small lesson."""

import json

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

import bdlearn
from bdlearn.checking import catalogue
from bdlearn.checking.sheets.cells import Cell
from bdlearn.checking.sheets.handout import notebook_text
from bdlearn.checking.sheets.lessons import build_lessons, steps_of
from bdlearn.cli import main
from bdlearn.grading.intake import submitted
from bdlearn.study import links, mastery
from bdlearn.study.review import Backlog
from bdlearn.study.store import Event
from bdlearn.support import workspace
from bdlearn.support.errors import BdlearnError

MODULE = "07_training_evaluation"
IMPORTS = "from bdlearn import check, hint, solution"
CHECKER = """# CHECKER
from bdlearn.authoring import Exercise
exercise = Exercise("t.step_share", topics=["evaluation.metrics"], hints=["Divide."])
exercise.mistake("Upside down.", 8 / 3)
exercise.also_right(0.375)"""


def write_steps(root, prompt="What share is 3 of 8?", answer="share = 3 / 8  # SOLUTION", checker=CHECKER):
    cells = [Cell("markdown", "# Steps"), Cell("code", IMPORTS), Cell("markdown", prompt)]
    cells += [Cell("code", source) for source in (answer, 'check("t.step_share", share)', checker)]
    (root / "solutions/steps").mkdir(parents=True, exist_ok=True)
    (root / f"solutions/steps/{MODULE}.ipynb").write_text(notebook_text(cells))


def write_lesson(root, imports=IMPORTS, tag="step:t.step_share", later="total = 8"):
    place = new_markdown_cell("", metadata={"tags": [tag]})
    cells = [new_markdown_cell("# Lesson"), new_code_cell(imports), place, new_code_cell(later)]
    (root / "notebooks").mkdir(exist_ok=True)
    nbformat.write(new_notebook(cells=cells), path := root / f"notebooks/{MODULE}.ipynb")
    return path


@pytest.fixture
def lesson(tmp_path):
    write_steps(tmp_path)
    path = write_lesson(tmp_path)
    build_lessons(tmp_path)
    return path


@pytest.fixture
def shipped(lesson, monkeypatch):
    """As if these were the built-in steps."""
    for module in (catalogue, submitted, mastery):
        monkeypatch.setattr(module, "built_in_steps", lambda: [steps_of(lesson)])
    monkeypatch.chdir(lesson.parent)
    return lesson


def test_the_step_takes_the_place_of_its_tag_without_its_answer(lesson):
    sources = [cell.source for cell in nbformat.read(lesson, 4).cells]
    assert sources[1].startswith("# Run this cell first.")
    assert sources[2:] == [
        IMPORTS,
        "What share is 3 of 8?",
        "share = ...",
        'check("t.step_share", share)\n# Stuck? Run hint("t.step_share")',
        "total = 8",
    ]


def test_a_rebuild_changes_only_what_changed_in_the_source(lesson, tmp_path):
    notebook = nbformat.read(lesson, 4)
    notebook.cells[5].outputs = [new_output("stream", text="stored")]
    nbformat.write(notebook, lesson)
    write_steps(tmp_path, prompt="Reworded.")
    build_lessons(tmp_path)
    rebuilt = nbformat.read(lesson, 4).cells
    assert [new.source for old, new in zip(notebook.cells, rebuilt, strict=True) if old != new] == [
        "Reworded."
    ]


@pytest.mark.parametrize(
    "in_lesson, in_steps, told",
    [
        ({"tag": "other"}, {}, "to say where it goes"),
        ({"tag": "step:t.step_shape"}, {}, "no such step"),
        ({"later": "share = 1"}, {}, "also sets share"),
        ({"imports": "from bdlearn import check"}, {}, "needs hint, solution"),
        ({}, {"checker": CHECKER.replace("8 / 3", "3 / 8")}, "mistake 1 .* passes"),
    ],
)
def test_a_step_that_does_not_fit_stops_the_build(tmp_path, in_lesson, in_steps, told):
    write_steps(tmp_path, **in_steps)
    before = (path := write_lesson(tmp_path, **in_lesson)).read_bytes()
    with pytest.raises(BdlearnError, match=told):
        build_lessons(tmp_path)
    assert path.read_bytes() == before


@pytest.mark.slow
def test_a_step_is_checked_and_listed_like_any_exercise(shipped, capsys):
    assert bdlearn.check("t.step_share", 0.375).passed
    assert bdlearn.check("t.step_share", 8 / 3).message == "Upside down."
    assert "Divide." in repr(bdlearn.hint("t.step_share"))
    assert "3 / 8" in repr(bdlearn.solution("t.step_share"))
    assert main(["list", "--json"]) == 0
    [listed] = [module for module in json.loads(capsys.readouterr().out)["modules"] if module["id"] == MODULE]
    assert [(step["id"], step["hints"], step["mistakes"]) for step in listed["steps"]] == [
        ("t.step_share", 1, 1)
    ]


def test_a_step_counts_once_tried_and_review_links_to_its_lesson(shipped, monkeypatch):
    cells = submitted.read_cells(shipped.read_bytes())
    monkeypatch.setattr(links, "_cells", lambda file: cells if file.startswith("notebooks") else [])
    assert "t.step_share" not in [item.id for item in mastery.items([])]
    [link] = Backlog.of([Event(0, "exercise", "t.step_share", 0)]).exercises
    assert (link.file, link.anchor) == (f"notebooks/{MODULE}.ipynb", f"cell-id={cells[3].id}")


def test_a_lesson_is_no_assignment_even_with_all_its_variables(shipped):
    sheets = catalogue.built_in_sheets()
    [sheet] = [sheet for sheet in sheets if sheet.id == MODULE]
    names = Cell("code", "\n".join(f"{card.variable} = 1" for card in sheet.cards.values()))
    lesson = submitted.read_notebook(shipped.read_bytes()).cells
    assert submitted.recognise(submitted.StudentNotebook((names,)), sheets) is sheet
    assert submitted.recognise(submitted.StudentNotebook((*lesson, names)), sheets) is None
    assert submitted.recognise(submitted.StudentNotebook((*sheet.cells, *lesson[3:6])), sheets) is sheet


def test_an_upgrade_keeps_an_answered_step(lesson, tmp_path):
    workspace.prepare(tmp_path / "mine", tmp_path)
    mine = tmp_path / "mine/notebooks" / lesson.name
    mine.write_text(answered := mine.read_text().replace("share = ...", "share = 0.375"))
    write_steps(tmp_path, prompt="Reworded.")
    build_lessons(tmp_path)
    [beside] = workspace.prepare(tmp_path / "mine", tmp_path).set_beside
    assert mine.read_text() == answered and "Reworded." in beside.read_text()
