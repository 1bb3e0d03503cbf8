"""What every shipped module must have."""

import json
import re

import nbformat
import pytest

from bdlearn.checking.catalogue import built_in_sheets, built_in_steps
from bdlearn.checking.mutating.hunting import Hunt
from bdlearn.checking.sheets.building import open_handout
from bdlearn.checking.sheets.installing import install_address
from bdlearn.checking.sheets.lessons import steps_of, with_generated_cells
from bdlearn.checking.sheets.proving import prove
from bdlearn.cli import main
from bdlearn.study.bank import module_questions
from bdlearn.support import course

SHEETS = {sheet.id: sheet for sheet in built_in_sheets()}
LESSONS = sorted((course.ROOT / "notebooks").glob("*.ipynb"))
each_sheet = pytest.mark.parametrize("sheet", SHEETS.values(), ids=SHEETS)
STEPS = {f"steps/{sheet.id}": sheet for sheet in built_in_steps()}
each_sheet_or_steps = pytest.mark.parametrize("sheet", (SHEETS | STEPS).values(), ids=SHEETS | STEPS)
each_module = pytest.mark.parametrize("module", course.modules().values(), ids=course.modules())


def cells_of(path):
    return json.loads(path.read_bytes())["cells"]


@pytest.mark.slow
@each_sheet_or_steps
def test_every_check_is_proved_and_no_mutant_survives(sheet):
    hunt = Hunt(sheet)
    assert prove(sheet, then=hunt.through) == []
    assert not hunt.findings.survivors and not hunt.findings.notes, str(hunt.findings)
    print(hunt.findings)  # `pytest -rP` shows the counts


@each_sheet
def test_the_handout_is_not_stale(sheet):
    stored = (course.ROOT / "exercises" / f"{sheet.id}.ipynb").read_text(encoding="utf-8")
    assert stored == open_handout(sheet), "run `bdlearn build`"


@pytest.mark.slow
@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_the_lesson_is_not_stale(path):
    stored = nbformat.v4.to_notebook(json.loads(path.read_bytes()))
    assert stored == with_generated_cells(stored, steps_of(path), install_address()), "run `bdlearn build`"


@pytest.mark.parametrize("steps", STEPS.values(), ids=STEPS)
def test_a_lesson_has_three_steps_on_its_own_topics(steps):
    topics = set(course.modules()[steps.id].topics)
    assert len(steps.cards) >= 3
    for card in steps.cards.values():
        assert card.topics and set(card.topics) <= topics and not card.written, card.id


def test_every_numbered_module_has_at_least_three_steps():
    counts = {steps.id: len(steps.cards) for steps in STEPS.values()}
    numbered = [module.id for module in course.modules().values() if module.part != course.PRIMER]
    assert numbered and [name for name in numbered if counts.get(name, 0) < 3] == []


def test_every_handout_has_a_source_and_ids_are_unique():
    assert {path.stem for path in (course.ROOT / "exercises").glob("*.ipynb")} == set(SHEETS)
    ids = [name for sheet in (SHEETS | STEPS).values() for name in sheet.cards]
    assert len(ids) == len(set(ids))


@each_sheet_or_steps
def test_every_exercise_helps_the_learner(sheet):
    for card in sheet.cards.values():
        assert len(card.hints) >= 2 and card.mistakes >= 2 and card.explanation, card.id


@each_module
def test_every_topic_is_taught_and_practised(module):
    cards = SHEETS[module.id].cards.values()
    assert sum(not card.written for card in cards) >= (8 if module.extra else 10)
    practised = {topic for item in [*cards, *module_questions(module.id)] for topic in item.topics}
    assert set(module.topics) <= practised
    assert practised <= {topic for other in course.modules().values() for topic in other.topics}
    lesson = cells_of(course.ROOT / "notebooks" / f"{module.id}.ipynb")
    tags = [tag for cell in lesson for tag in cell["metadata"].get("tags", [])]
    assert sorted(tag for tag in tags if tag in module.topics) == sorted(module.topics)


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_stored_outputs_are_whole_and_clean(path):
    for cell in (cell for cell in cells_of(path) if cell["cell_type"] == "code"):
        source = "".join(cell["source"])
        # nbval compares nothing for a cell stored as not run, so only widgets and the install cell may be.
        assert cell["execution_count"] or {"widget", "install"} & set(cell["metadata"].get("tags", [])), (
            source
        )
        assert not re.search("nbval.(ignore|skip)", source + str(cell["metadata"]), re.IGNORECASE)
        for output in cell["outputs"]:
            data = output.get("data", {})
            text = "".join(output.get("text", "") or data.get("text/plain", ""))
            assert output.get("name") != "stderr"
            assert not re.search(r"\w+Warning|/(home|root|tmp|Users|work)/|site-packages|[A-Z]:\\", text)
            assert "image/png" not in data or output["metadata"]["image/png"]["alt"]
            assert "data:image/png" not in str(data), "a picture is stored once, as image/png"


def test_links_between_notebooks_lead_somewhere():
    for path in [*LESSONS, *(course.ROOT / "exercises").glob("*.ipynb")]:
        prose = "".join("".join(cell["source"]) for cell in cells_of(path) if cell["cell_type"] == "markdown")
        for target in re.findall(r"\]\(([^)#]+\.ipynb)", prose):
            assert (path.parent / target).exists(), f"{path.name} links to {target}"


def test_the_course_map_agrees_with_the_outline():
    start = "".join(
        "".join(cell["source"]) for cell in cells_of(course.ROOT / "notebooks/00_start_here.ipynb")
    )
    for module in course.modules().values():
        assert re.search(
            rf"\[{re.escape(module.title)}\]\({module.id}.ipynb\).*\| {module.minutes} \|", start
        )


def test_list_json(capsys):
    assert main(["list", "--json"]) == 0
    listed = {module["id"]: module for module in json.loads(capsys.readouterr().out)["modules"]}
    evaluation = listed["07_training_evaluation"]
    precision = next(item for item in evaluation["exercises"] if item["id"] == "dividend_cut.precision")
    assert (precision["points"], precision["hints"], precision["mistakes"]) == (1, 2, 8)
    assert {question["generated"] for question in evaluation["questions"]} == {True, False}
