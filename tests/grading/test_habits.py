"""Whatever students do to a notebook that keeps its meaning also keeps its score."""

import os
import random

import pytest
from habits import FOREIGN_LINES, HABITS, atop, code
from three_answers import SHEET, answered, cells, grade, points

from bdlearn.checking.catalogue import built_in_sheets
from bdlearn.checking.sheets.handout import handout_cells, worked
from bdlearn.grading.grader import Grader, Job
from bdlearn.grading.intake.submitted import StudentNotebook

MIXTURES = int(os.environ.get("BDLEARN_MIXTURES", 12))  # of each module, half of them partly wrong


@pytest.fixture(scope="module")
def grader():
    with Grader([SHEET]) as grader:
        yield grader


@pytest.mark.parametrize("line", FOREIGN_LINES)
def test_a_failing_line_atop_every_cell_costs_nothing_and_excuses_nothing(grader, line):
    notebook = [
        atop(line, cell) if cell.type == "code" else cell for cell in cells(*answered(t="t = rates[0]"))
    ]
    result = grade(grader, notebook)
    assert points(result) == [0, 1, 1]
    assert not result.answers[0].doubt


def filled_in(sheet, wrong):
    notebook = []
    solved = [cell for cell in sheet.cells if not cell.is_checker]
    for solution, handed_out in zip(solved, handout_cells(sheet), strict=True):
        source = worked(solution.source) if solution.is_answer else None
        for card in (card for card in wrong if sheet.cells[card.answer_cell] is solution):
            source += f"\n{card.variable} = -12345.6"
        notebook.append(handed_out if source is None else code(source))
    return notebook


@pytest.mark.slow
@pytest.mark.parametrize("module", ["primer_3", "primer_5", "02", "04", "07"])
def test_seeded_mixtures_of_habits_keep_the_score(module):
    [sheet] = [sheet for sheet in built_in_sheets() if sheet.id.startswith(module)]
    rng = random.Random(module)
    automatic = [card for card in sheet.cards.values() if not card.written]
    wrong = rng.sample(automatic, 4)
    versions = {"right": filled_in(sheet, []), "partly wrong": filled_in(sheet, wrong)}
    jobs = []
    for number in range(MIXTURES):
        version, habits = list(versions)[number % 2], rng.sample(HABITS, rng.randint(3, 7))
        habits.sort(
            key=lambda habit: habit.__name__ != "imports_deleted"
        )  # while they can still be told apart
        notebook = versions[version]
        for habit in habits:
            notebook = habit(notebook, rng)
        jobs.append(
            Job((version, [habit.__name__ for habit in habits]), sheet, StudentNotebook(tuple(notebook)))
        )
    with Grader([sheet]) as grader:
        plain = {version: points(grade(grader, notebook, sheet)) for version, notebook in versions.items()}
        assert sum(plain["right"]) == sum(card.points for card in automatic)
        assert 0 < sum(plain["partly wrong"]) <= sum(plain["right"]) - sum(card.points for card in wrong)
        moved = [
            (job.tag, answer.exercise_id, answer.verdict.message, answer.doubt)
            for job, result in grader.grade(jobs)
            for answer, before in zip(result.answers, plain[job.tag[0]], strict=True)
            if answer.points != before
        ]
    assert moved == []
