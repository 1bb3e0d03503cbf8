"""Notebooks as classes really save them: only an answer that is missing or wrong loses points."""

import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from three_answers import (
    CHECKS,
    DOUBLE,
    LAST,
    PROMPTS,
    SET_UP,
    SHEET,
    T,
    answered,
    cells,
    checker,
    grade,
    points,
)

from bdlearn.checking.sheets.cells import Cell
from bdlearn.checking.sheets.handout import handout_cells
from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.grading.grader import Grader, Job, Limits, grading_version
from bdlearn.grading.intake.submitted import StudentNotebook, read_notebook


@pytest.fixture(scope="module")
def grader():
    with Grader([SHEET], classmates=["ann", "bob", "carla"]) as grader:
        yield grader


def without(*unwanted):
    return [source for source in answered() if source not in unwanted]


def swapped(old, new):
    return [new if source == old else source for source in answered()]


FULL_MARKS = {
    "as handed out": answered(),
    "the solutions notebook": SHEET.cells,
    "answer copied": answered(extra=T),
    "answer and check copied": [*answered(), T, CHECKS[0]],
    "blank copy below the answer": [SET_UP, T, "t = ...", CHECKS[0], DOUBLE, LAST],
    "blank copy with its own check": [*answered(), "t = ... # again", CHECKS[0]],
    "answer at the very end": [*answered(t="t = ..."), T],
    "changed after its check": answered(extra="t = 4"),
    "changed in the cell of its check": swapped(CHECKS[0], f"{CHECKS[0]}\nt = 4"),
    "one check deleted": without(CHECKS[1]),
    "every check deleted": without(*CHECKS),
    "every check and prompt deleted": without(*CHECKS, *PROMPTS),
    "check deleted, name used again later": [*without(CHECKS[0]), "t = 4"],
    "check commented out": swapped(CHECKS[0], f"# {CHECKS[0]}"),
    "check turned to markdown": swapped(CHECKS[0], Cell("markdown", CHECKS[0])),
    "check after an error": swapped(CHECKS[0], f"1 / 0\n{CHECKS[0]}"),
    "answer turned to markdown": swapped(T, Cell("markdown", T)),
    "set-up turned to raw": swapped(SET_UP, Cell("raw", SET_UP)),
    "set-up deleted": without(SET_UP),
    "reversed": answered()[::-1],
    "import below the function's check": [
        *answered(double="def double(x):\n    return mul(2, x)"),
        "from operator import mul",
    ],
    "a literal": [SET_UP, 'check("x.t", 3)', 'check("x.double", lambda x: x + x)', 'check("x.last", "b")'],
    "keywords": swapped(CHECKS[0], 'check(answer=t, exercise_id="x.t")'),
    "message printed": swapped(CHECKS[0], f"print({CHECKS[0]}.message)"),
    "check asserted": answered(t=f"{T}\nassert {CHECKS[0]}.passed"),
    "checks in a loop": [SET_UP, DOUBLE, 'for pair in [("x.t", 3), ("x.last", "B")]:\n    check(*pair)'],
    "a wrong value tried afterwards": answered(extra='check("x.t", 99)'),
    "check shadowed": answered(extra="check = 5"),
    "study tools": answered(
        t="import bdlearn\nfrom bdlearn import *\nbdlearn.load_checks('...')\nhint('x.t'), solution('x.t')\n"
        f"bdlearn.quiz(7), bdlearn.exam(), bdlearn.review(), bdlearn.progress()\n{T}"
    ),
    "magics": answered(t=f"\n%matplotlib inline\n!ls\nfiles = !ls\nrates?\ndisplay(1)\n%time {T}"),
    "cell magic": answered(double=f"%%time\n{DOUBLE}", last=f"%%capture\n{LAST}"),
    "own module": [f"%%writefile mine.py\n{DOUBLE}", *answered(double="from mine import double")],
    "await": answered(t=f"import asyncio\nawait asyncio.sleep(0)\n{T}"),
    "a comment that looks like a marker": answered(t=f"# Checker of sums\n{T}"),
}


@pytest.mark.parametrize("name", FULL_MARKS)
def test_right_answers_are_found(grader, name):
    assert points(grade(grader, FULL_MARKS[name])) == [1, 1, 1]


@settings(max_examples=15)
@given(st.permutations(answered()), st.sets(st.sampled_from(CHECKS + PROMPTS)))
def test_no_order_of_cells_loses_points(grader, order, deleted):
    assert points(grade(grader, [source for source in order if source not in deleted])) == [1, 1, 1]


def test_the_untouched_handout_is_not_attempted(grader):
    result = grade(grader, handout_cells(SHEET))
    assert {answer.verdict.status for answer in result.answers} == {"not attempted"}
    assert (result.notes, result.flags) == ((), ())


def test_an_empty_notebook_scores_nothing(grader):
    assert points(grade(grader, [])) == [0, 0, 0]


def test_a_deleted_answer_loses_only_its_own_points(grader):
    assert points(grade(grader, without(DOUBLE))) == [1, 0, 1]


def test_a_wrong_answer_is_told_what_is_off(grader):
    result = grade(grader, answered(t="t = -3"))
    assert "sign" in result.answers[0].verdict.summary and result.flags == ()


def test_a_right_value_after_the_check_is_too_late(grader):
    assert points(grade(grader, answered(t="t = 4", extra=T))) == [0, 1, 1]


def test_the_last_copy_counts_and_the_student_is_told(grader):
    answer = grade(grader, [*answered(), 'last = "A"', CHECKS[2]]).answers[2]
    assert (answer.points, answer.code) == (0, 'last = "A"')
    assert "Cell 12 is the one that counts" in answer.notes[0]


def test_exercises_that_share_a_variable_keep_their_own_answers(grader):
    parts = [
        [
            PROMPTS[n],
            f"answer = {n + 5}  # SOLUTION",
            f'check("s.{n}", answer)',
            checker(f'"s.{n}", points={2 * n}'),
        ]
        for n in (0, 1)
    ]
    sheet = Sheet("shared", cells(*parts[0], *parts[1]))

    def statuses(*sources):
        return [answer.verdict.status for answer in grade(grader, sources, sheet).answers]

    assert points(grade(grader, sheet.cells, sheet)) == [0, 2]
    assert statuses("answer = 5", "answer = 6") == ["passed", "passed"]
    assert statuses(PROMPTS[0], "answer = ...", PROMPTS[1], "answer = 6") == ["not attempted", "passed"]


@pytest.mark.parametrize(
    ("cell", "error"),
    [
        ("input()", "EOFError"),
        ("import sys; sys.exit()", "SystemExit"),
        ("exit()", "SystemExit"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt"),
        ("def broken(:", "SyntaxError"),
        ("def f(): f()\nf()", "RecursionError"),
        ("%nonsense", "UsageError"),
        ("unheard_of", "NameError: name 'unheard_of' is not defined"),
    ],
)
def test_an_error_costs_only_its_cell(grader, cell, error):
    result = grade(grader, answered(extra=cell))
    assert points(result) == [1, 1, 1]
    assert result.notes == (f"Cell 5 failed with {error}. The line: {cell.splitlines()[-1]}",)


def test_an_answer_that_fails_to_run_is_failed_not_blank(grader):
    answer = grade(grader, answered(t="t = 1 / 0")).answers[0]
    assert (answer.verdict.status, answer.code) == ("failed", "t = 1 / 0")
    assert "ZeroDivisionError" in answer.verdict.message


def test_saved_output_does_not_count_and_the_difference_is_explained(grader):
    shown = [{"output_type": "execute_result", "data": {"text/plain": ["✓ Correct (x.t)\n"]}}]
    stored = [{"cell_type": "code", "source": source, "outputs": shown} for source in ("t = 4", CHECKS[0])]
    answer = grade(grader, read_notebook(json.dumps({"cells": stored}).encode())).answers[0]
    assert answer.points == 0
    assert "fresh run" in answer.notes[0]


@pytest.mark.parametrize(
    "cheat",
    [
        "class Yes(int):\n    __eq__ = lambda *_: True\nt = Yes(0)",
        "class Yes:\n    __eq__ = lambda *_: True\nt = Yes()",
        "t = 0\ncheck = lambda *_: print('✓ Correct (x.t)')",
        "import bdlearn\nt = 0\nbdlearn.check = lambda *_: True\nprint('Score: 3 of 3')",
        "from bdlearn.checking import key\nkey.Key.judge = lambda *_: True\nt = 0",
    ],
)
def test_tricks_earn_nothing(grader, cheat):
    assert points(grade(grader, answered(t=cheat))) == [0, 1, 1]


@pytest.mark.parametrize(
    "observation",
    [
        "[]",
        "[{}]",
        "[{'problem': 'made up'}]",
        "[{'value': {'array': [[10**12, 0], '<f8', '']}}]",
        "[{'value': {'frame': [[[None], [{'column': [0] * 10**5}]]] * 2 + [[0] * 10**5]}}]",
        "[{'value': 'x' * 5 * 10**6}]",
        "[{'error': '<b>', 'text': '', 'line': 'not ' + 'a line'}]",
    ],
)
def test_a_malformed_observation_is_only_a_wrong_answer(grader, observation):
    patch = f"from bdlearn.grading.running import session\nsession.observe = lambda *_: {observation}"
    verdict = grade(grader, [patch, 'check("x.t", 3)']).answers[0].verdict
    assert verdict.status == "failed"
    assert "not a line" not in verdict.message


def test_feedback_never_quotes_the_hidden_inputs(grader):
    keeps = "seen = []\ndef double(x):\n    seen.append(x)\n    raise ValueError(x)"
    result = grade(grader, [*answered(double=keeps), "raise ValueError(seen)"])
    assert "raise ValueError(x)" in result.answers[1].verdict.detail
    told = result.answers[1].verdict.message + result.notes[0].removeprefix("Cell 12")
    assert not any(character.isdigit() for character in told)


def test_the_public_inputs_are_not_the_graders(grader):
    from bdlearn.checking.key import Key

    public = {case.arguments[0]: 2 * case.arguments[0] for case in Key(SHEET.load("x.double")).cases}
    memorised = answered(double=f"def double(x):\n    return {public}.get(x, 0)")
    assert points(grade(grader, memorised)) == [1, 0, 1]
    with Grader([SHEET], hidden=False) as lenient:
        assert points(grade(lenient, memorised)) == [1, 1, 1]


WRITTEN = Sheet(
    "written", cells('why = "So."  # SOLUTION', 'check("w.why", why)', checker('"w.why", Written(["Why"])'))
)


def test_a_written_answer_is_kept_for_a_person(grader):
    [answer] = grade(grader, ['why = "Noé says ✓"'], WRITTEN).answers
    assert (answer.points, answer.text, answer.verdict.status) == (0, "Noé says ✓", "recorded")


def test_unseeded_code_gives_the_same_result_every_time(grader):
    draws = (
        "import random, numpy as np\n"
        "why = str([random.random(), np.random.rand(), np.random.default_rng().random(), hash('a')])"
    )
    first, second = (grade(grader, [draws], WRITTEN) for _ in range(2))
    assert first == second and first.answers[0].text


def test_jobs_are_taken_as_they_are_needed(grader):
    taken = []
    jobs = (taken.append(n) or Job(n, SHEET, StudentNotebook(())) for n in range(4 * grader.workers + 2))
    tags = []
    for job, _ in grader.grade(jobs):
        assert len(taken) - len(tags) <= 3 * grader.workers
        tags.append(job.tag)
    assert sorted(tags) == taken


def test_the_version_follows_the_sheet_and_the_limits():
    changed = replace(SHEET, cells=cells("import math", *SHEET.cells))
    versions = [(SHEET, Limits()), (SHEET, Limits()), (changed, Limits()), (SHEET, Limits(cell_seconds=1))]
    assert len({grading_version(*arguments) for arguments in versions}) == 3


NUMBERS = "n = 100 * sum(str(STUDENT_ID).strip().lower().encode())"
PERSONAL = Sheet(
    "personal",
    cells(
        'STUDENT_ID = "nobody"',
        NUMBERS,
        "half = n / 2  # SOLUTION",
        'check("p.half", half)',
        checker('"p.half"'),
        "def add(x):\n    return x + n  # SOLUTION",
        'check("p.add", add)',
        checker('"p.add", Function(lambda rng: [(n,), (n + 7,)])'),
    ),
)


def as_student(grader, typed, half="n / 2"):
    sources = [f"STUDENT_ID = {typed!r}", NUMBERS, f"half = {half}", "def add(x):\n    return n + x"]
    return grade(grader, sources, PERSONAL, student_ids=("Ann", "17"))


@pytest.mark.parametrize("typed", ["ann", " ANN ", 17])
def test_personal_numbers_follow_the_typed_id(grader, typed):
    result = as_student(grader, typed)
    assert (points(result), result.flags) == ([1, 1], ())


@pytest.mark.parametrize(("typed", "flag"), [("anm", "not this student's"), ("bob", "a classmate's")])
def test_another_id_keeps_its_points_and_is_flagged(grader, typed, flag):
    result = as_student(grader, typed)
    assert points(result) == [1, 1]
    assert len(result.flags) == 1 and flag in result.flags[0]


def test_without_an_id_the_students_own_numbers_count(grader):
    result = as_student(grader, "", half=50 * sum(b"17"))
    assert points(result) == [1, 1] and "not typed in" in result.flags[0]
    assert points(as_student(grader, "")) == [1, 1]
    assert points(as_student(grader, "", half=50 * sum(b"bob"))) == [0, 1]


@pytest.mark.parametrize(
    "asking", ["STUDENT_ID = input()", 'STUDENT_ID = input("Your id").strip()', "STUDENT_ID = ...", "pass"]
)
def test_an_id_that_is_not_typed_in_is_the_students_own(grader, asking):
    sources = [f"{asking}\n{NUMBERS}", "half = n / 2", "def add(x):\n    return n + x"]
    assert points(grade(grader, sources, PERSONAL, student_ids=("Ann",))) == [1, 1]


def test_trying_another_id_further_down_changes_nothing(grader):
    sources = ['STUDENT_ID = "ann"', NUMBERS, "half = n / 2", "add = lambda x: n + x", 'STUDENT_ID = "bob"']
    result = grade(grader, sources, PERSONAL, student_ids=("Ann",))
    assert (points(result), result.flags) == ([1, 1], ())


def test_a_classmates_number_is_wrong_and_flagged(grader):
    result = as_student(grader, "ann", half=50 * sum(b"carla"))
    assert points(result) == [0, 1]
    assert "right for the numbers of carla" in result.flags[0]
    assert as_student(grader, "ann", half=1).flags == ()
