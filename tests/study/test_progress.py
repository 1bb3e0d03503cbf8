"""Mastery, the next step, reviews, links and `bdlearn status`."""

import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bdlearn import exam, outcomes, progress, quiz, review
from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.cli import main
from bdlearn.study import bank, links, mastery, store
from bdlearn.study.backlog import due_times, wait_in_words
from bdlearn.study.progress import Progress
from bdlearn.study.records import Event
from bdlearn.study.review import MAX_QUESTIONS
from bdlearn.support import course
from bdlearn.support.course import core_modules
from bdlearn.support.notebooks import StoredCell

MODULE = "07_training_evaluation"
DAY = 24 * 60


def items_of(kind, module=MODULE):
    return [item for item in mastery.items([]) if (item.kind, item.module) == (kind, module)]


def did(home, items, score):
    home.add([Event(time.time(), item.kind, item.id, score) for item in items])


def test_a_pass_stands_but_a_question_follows_its_latest_answer(home):
    both = [items_of("exercise")[0], items_of("question")[0]]
    for score in (0, 1, 0):
        did(home, both, score)
    states = {(item.kind, item.id): item.state for item in mastery.items(home.events())}
    assert [states[item.kind, item.id] for item in both] == ["right", "missed"]


@pytest.mark.parametrize(
    ("states", "status"),
    [("rrrrm", "mastered"), ("rrru", "under way"), ("mu", "under way"), ("uu", "not started")],
)
def test_a_topic_needs_four_in_five_and_a_module_needs_every_topic(states, status):
    names = {"r": "right", "m": "missed", "u": "untried"}
    items = [mastery.Item("question", "q", MODULE, ("evaluation.roc",), names[state]) for state in states]
    items += [mastery.Item("question", "q", MODULE, ("evaluation.losses",), "right")] * 50
    (module,) = mastery.standings(items)
    assert module.topics[0].status == status
    assert module.mastered == (status == "mastered")


def test_the_next_step_leads_from_the_first_lesson_to_the_exam(home, wait):
    def step():
        return repr(progress()).partition("Next: ")[2]

    assert step().startswith("Read the lesson") and core_modules()[0].id in step()
    exercises, questions = items_of("exercise"), items_of("question")
    did(home, exercises[3:4], 0)
    assert step() == f"Have another go at {exercises[3].id} in exercises/{MODULE}.ipynb."
    did(home, exercises[3:4], 1)
    assert step().startswith(f"Try the exercise {exercises[0].id} ")
    did(home, exercises, 1)
    assert step().endswith(f'not met yet: run from bdlearn import quiz; quiz("{MODULE}").')
    missed = [question for question in questions if "evaluation.roc" in question.topics]
    did(home, missed, 0)
    assert step().startswith(
        f"Reread {links.section('evaluation.roc')}, then run from bdlearn import quiz; quiz("
    )
    wait(2)
    assert (
        step()
        == f"Go over the {len(missed)} missed questions now due: run from bdlearn import review; review()."
    )
    core = {module.id for module in core_modules()}
    did(home, [item for item in mastery.items([]) if item.module in core], 1)
    assert step().endswith("run from bdlearn import exam; exam().")
    home.add([Event(time.time(), "exam", "60", 0.7, "paper")])
    assert step().endswith("the worked project in notebooks/worked_project.ipynb.")
    did(home, items_of("exercise", course.CAPSTONE), 1)
    assert step().endswith("notebooks/11_case_cost_bands.ipynb.")
    did(home, mastery.items([]), 1)
    assert step().startswith("You have mastered the course")


def test_a_mastered_module_leads_on_within_its_part_of_the_course(home):
    did(home, items_of("exercise") + items_of("question"), 1)
    assert Progress.of(home).step.link.file == "notebooks/06_training_methods.ipynb"


def test_the_capstone_is_followed_but_never_linked_to_the_blank_handout(home):
    first, second, *rest = items_of("exercise", course.CAPSTONE)
    did(home, [first], 1)
    did(home, [second], 0)
    row = next(line for line in repr(progress()).splitlines() if "your own data" in line)
    assert row.split()[-5:] == ["1", "of", str(2 + len(rest)), "under", "way"]
    assert f"0 of {len(course.modules())} modules" in repr(progress())
    assert "A project on your own data" in progress()._repr_html_()
    for page in (progress(), review()):
        assert f"{second.id} in your project" in repr(page)
        assert f"{second.id} in your project" in page._repr_html_()


@pytest.mark.slow
def test_running_the_worked_project_earns_no_part_of_the_capstone(home, monkeypatch):
    from bdlearn import check

    monkeypatch.setattr(store, "CHECK_WAIT", None)
    monkeypatch.chdir(home.folder)
    cells = Sheet.read(course.ROOT / links.WORKED_PROJECT.file).cells
    names = {}
    exec(next(cell.source for cell in cells if "def check_step" in cell.source), names)
    assert names["check_step"]("split", "no project").status == "failed" and not home.events()
    check("capstone.split", "no project")
    assert len(home.events()) == 1


def test_every_module_is_shown_and_found_by_its_number_on_the_course_map(home):
    course_map = (course.ROOT / "notebooks/00_start_here.ipynb").read_text(encoding="utf-8")
    shown = repr(progress())
    for module in course.modules().values():
        assert f"| {module.number} | [{module.title}]({module.id}.ipynb)" in course_map
        assert f"{module.number} {module.title}" in shown
        assert course.find_module(module.number) == module


def test_the_text_views_read_well_and_name_the_call_that_resumes_this_paper(home):
    assert "Who gets the loan? Question 1" in repr(quiz(21))
    assert "Judging a model. Question 1" in repr(quiz(7))
    first = exam(3, outcomes="a")
    call = repr(first).partition("variable: e = ")[2].splitlines()[0]
    first.answer("A")
    assert eval(call, {"exam": exam}).paper.id == first.paper.id


def test_retired_ids_are_passed_over(home):
    before = Progress.of(home)
    home.add([Event(1.7e9, kind, "no.longer.here", 0) for kind in ("question", "exercise")])
    assert Progress.of(home) == before
    assert repr(review()).startswith("No question is due. Those that you miss")


def test_a_miss_comes_back_with_fresh_numbers_at_growing_intervals(home, wait):
    generated = next(q for q in bank.module_questions(MODULE) if q.generated)
    known = next(item for item in items_of("question") if item.id != generated.id)
    did(home, [known], 1)
    home.add([Event(time.time(), "question", generated.id, 0)])
    assert "The next comes back in 1 minute." in repr(review())
    intervals, asked = [], set()
    for _ in range(6):
        intervals.append((due_times(home.events())[generated.id] - time.time()) / 60)
        wait(intervals[-1] - 0.3)
        assert repr(review()).startswith("No question is due")
        wait(0.31)
        sitting = review()
        (posed,) = sitting.questions
        asked.add(posed.ask)
        sitting.answer("ABC"[posed.key])
    assert intervals == sorted(intervals) and intervals[-1] > 7 * DAY
    assert len(asked) > 1


@given(st.lists(st.tuples(st.floats(0, 1e7), st.booleans()), max_size=12))
def test_only_missed_questions_are_scheduled_and_a_last_miss_soon(answers):
    events = [Event(1.7e9 + at, "question", "q", right) for at, right in sorted(answers)]
    due = due_times(events)
    assert due == due_times(events)
    assert ("q" in due) == any(not event.score for event in events)
    if due:
        assert 0 < due["q"] - events[-1].at < (float("inf") if events[-1].score else 601)


def test_a_long_backlog_starts_with_the_longest_overdue(home):
    questions = [item for item in mastery.items([]) if item.kind == "question"][: MAX_QUESTIONS + 1]
    home.add([Event(1.7e9 - age, "question", item.id, 0) for age, item in enumerate(questions)])
    sitting = review()
    assert {posed.id for posed in sitting.questions} == {item.id for item in questions[1:]}
    assert f"{MAX_QUESTIONS} of the {MAX_QUESTIONS + 1}" in sitting.title


def test_review_lists_exercises_failed_and_never_passed(home, wait):
    failed, mended = items_of("exercise")[:2]
    did(home, [failed, mended, items_of("question")[0]], 0)
    did(home, [mended], 1)
    for minutes in (0, 5):  # with no question due, and with one
        wait(minutes)
        assert f"{failed.id} in" in repr(review()) and f"{mended.id} in" not in repr(review())


def test_waits_in_words():
    minutes = (0.1, 10, 300, 3 * DAY)
    assert [wait_in_words(60 * m) for m in minutes] == ["1 minute", "10 minutes", "5 hours", "3 days"]


@pytest.mark.parametrize(
    ("source", "anchor"),
    [
        ("## Why does `fit` *leak*: rows, or columns?\n\nText.", "Why-does-fit-leak:-rows,-or-columns?"),
        ("## Does 95% mean 95%?", "cell-id=abc"),
        ("## C# or R&D", "cell-id=abc"),
        ("## The χ² score", "cell-id=abc"),
        ('## What "big" means', "cell-id=abc"),
    ],
)
def test_a_heading_gives_the_anchor(source, anchor):
    assert (
        links.heading_link("lesson.ipynb", StoredCell("markdown", source, "abc", [], {}, [])).anchor == anchor
    )


def test_each_exercise_links_to_a_cell_of_its_handout():
    handout = (course.ROOT / "exercises" / f"{MODULE}.ipynb").read_text(encoding="utf-8")
    for item in items_of("exercise"):
        cell_id = links.exercise(MODULE, item.id).anchor.removeprefix("cell-id=")
        assert handout.index(f'"id": "{cell_id}"') < handout.index(f'check(\\"{item.id}\\"')


def test_links_start_from_the_notebook_even_after_a_change_of_folder(home, monkeypatch):
    link = links.lesson(course.find_module(7))
    assert link.href == f"../notebooks/{MODULE}.ipynb"
    notebook = Path("../mine.ipynb").resolve()
    notebook.touch()
    monkeypatch.setenv("JPY_SESSION_NAME", str(notebook))
    assert link.href == f"notebooks/{MODULE}.ipynb"


def test_a_notebook_with_no_workspace_names_the_section_and_links_nowhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("JPY_SESSION_NAME", raising=False)
    page = outcomes()._repr_html_()
    assert "href" not in page and f"in notebooks/{MODULE}.ipynb" in page


def test_status_takes_the_given_then_the_current_then_the_default_workspace(
    home, tmp_path, monkeypatch, capsys
):
    def status(*arguments):
        code = main(["status", *arguments])
        return code, "".join(capsys.readouterr())

    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    did(home, items_of("exercise")[:1], 1)
    code, inside = status()
    assert code == 0 and repr(progress()) in inside
    assert "Judging a model" in inside and "ROC curve and AUC" in inside and "80%" in inside
    assert status("typo")[0] == 1
    monkeypatch.chdir(tmp_path)
    assert status("workspace") == (0, inside)
    assert "No progress yet" in status()[1]
    assert "is not a workspace" in status(".")[1]
    (tmp_path / "workspace").rename(tmp_path / "bdlearn-workspace")
    assert inside.partition("\n")[2] in status()[1]
