import time
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bdlearn import exam, outcomes, past_exam, progress, quiz
from bdlearn.study import bank, links, mastery
from bdlearn.study.records import Answer, Paper
from bdlearn.support import course
from bdlearn.support.course import core_modules
from bdlearn.support.errors import BdlearnError


def sit(paper, right, wrong=0):
    for number in range(right + wrong):
        reply = paper.answer("ABC"[paper.questions[paper.position].key - (number >= right)])
    return reply


def modules_of(paper):
    questions = bank.all_questions()
    return {questions[posed.id].module for posed in paper.questions}


def test_the_core_leaves_out_extras_and_the_primer(monkeypatch):
    core = course.find_module(7)
    others = [replace(core, id="11", extra="maps"), replace(core, id="primer", part="Python primer")]
    monkeypatch.setattr(course, "modules", lambda: {module.id: module for module in [core, *others]})
    assert core_modules() == [core]


@pytest.mark.parametrize("seed", range(5))
def test_the_default_paper_covers_the_core(seed):
    paper = exam(seed=seed)
    assert (len(paper.questions), paper.clock[:2]) in [(60, "90"), (60, "89")]
    assert modules_of(paper) == {module.id for module in core_modules()}
    asked = {topic for question in paper.questions for topic in question.topics}
    topics = {topic for module in core_modules() for topic in module.topics}
    assert len(asked & topics) >= 0.9 * len(topics)  # questions that share a passage can crowd a few out


def test_modules_can_be_chosen():
    assert modules_of(exam(modules=7)) == modules_of(exam(modules=["07", 7])) == {"07_training_evaluation"}
    assert exam(modules="07", seed=1).questions == exam(modules=[7], seed=1).questions


@pytest.mark.parametrize(("right", "count", "verdict"), [(7, 10, "Passed: 70%"), (9, 13, "Not passed: 69%")])
def test_the_pass_mark(home, right, count, verdict):
    paper = exam(count)
    sit(paper, right, wrong=1)
    assert repr(paper.hand_in()).startswith(verdict)
    assert f"{verdict.split()[-1]} of {count} questions" in repr(progress())


def test_nothing_is_given_away_until_the_end(home):
    untouched = repr(progress())
    paper = exam(3, seed=1)
    shown = repr(paper) + sit(paper, 1, wrong=2)
    reasons = [option.why.strip() for question in paper.questions for option in question.options]
    assert not any(reason in shown for reason in reasons)
    assert repr(progress()).partition("Next:")[0] == untouched.partition("Next:")[0]
    with pytest.raises(BdlearnError, match="hand the paper in"):
        assert paper.passed
    result = repr(paper.hand_in())
    assert all(reason in result for reason in reasons)
    assert result.index(": reread ") < result.index(reasons[0])


def test_only_the_last_choice_is_marked_and_only_once(home, wait):
    paper = exam(2)
    sit(paper, 0, wrong=2)
    paper.go(1)
    sit(paper, 1)
    paper.hand_in()
    paper.hand_in()
    assert "does not count" in paper.answer("A")
    wait(10)
    assert sorted(event.score for event in home.events()) == [0, 0.5, 1]


def test_a_late_answer_is_refused_and_the_earlier_ones_are_marked(home, wait):
    paper = exam(4, minutes=2)
    sit(paper, 3)
    wait(2.01)
    assert "does not count" in sit(paper, 1)
    assert paper.timed_out and paper.percent == 75
    assert [event.score for event in home.events()] == [1, 1, 1, 0.75]


@pytest.mark.parametrize("kernel_dies", [False, True])
def test_the_same_call_resumes_a_paper_with_its_answers_and_clock(home, wait, restart, kernel_dies):
    first = exam(4, modules=7)
    sit(first, 1, wrong=1)
    wait(2)
    if kernel_dies:
        restart()
    assert repr(progress()).endswith(f"; {first.paper.call}.")
    assert not exam(5, modules=7).choices
    again = exam(4, modules=["07"])
    assert (again.questions, again.choices, again.position) == (first.questions, first.choices, 2)
    assert again.paper.deadline == first.paper.deadline and "began earlier" in repr(again)
    assert eval(first.paper.call) is again
    sit(again, 2)
    assert repr(again.hand_in()).startswith("Passed: 75%")
    assert not exam(4, modules=7).choices


def test_with_nowhere_to_store_it_a_paper_survives_a_rerun_and_says_what_it_cannot(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "will not outlive the kernel" in repr(exam(2))
    sit(exam(2), 2)
    exam(2).hand_in()
    assert repr(past_exam()).startswith("Passed: 100%")


def test_an_abandoned_paper_neither_undoes_later_answers_nor_counts_as_a_fail(home, wait, restart):
    abandoned = exam(10, modules=7)
    sit(abandoned, 0, wrong=1)
    restart()
    wait(1)
    since = quiz(7, 999)
    while not since.finished:
        sit(since, 1)
    passed = exam(2, modules=6)
    sit(passed, 2)
    passed.hand_in()
    wait(20)
    events = home.events()
    assert events[0][2:4] == (abandoned.questions[0].id, 0)
    assert abandoned.questions[0].id in mastery.known_questions(events)
    assert [event.score for event in events if event.kind == "exam"] == [1]
    newest, older = [line for line in repr(progress()).splitlines() if line.startswith("Mock exam")]
    assert newest.endswith("100% of 2 questions, passed. Reopen it with past_exam(2).")
    assert older.endswith("10 questions, left unfinished. Reopen it with past_exam(1).")
    assert "time ran out on your last" in repr(exam(10, modules=7))


def test_a_nearly_full_paper_whose_kernel_died_is_marked_at_the_deadline(home, wait):
    sit(exam(4), 2, wrong=1)
    assert home.events() == []
    wait(6.01)
    assert [event.score for event in home.events()] == [1, 1, 0, 0.5]
    assert home.events()[-1].at == home.events()[-2].at


def test_an_answer_counts_from_when_it_was_given(home, wait):
    paper = exam(1, minutes=2)
    key, given = paper.questions[0].key, time.time()
    wait(3)
    assert paper.percent == 0
    paper.choose(key, 0, given)
    paper.choose((key + 1) % 3, 0, time.time())
    assert paper.percent == 100
    assert [(event.at, event.score) for event in home.events()] == [(given, 1), (given, 1)]


def test_two_kernels_on_one_paper_lose_nothing_and_cannot_reopen_it(home, wait, restart):
    stale = exam(4)
    sit(stale, 1)
    restart()
    fresh = exam(4)
    sit(fresh, 1)
    stale.go(3)
    sit(stale, 1)
    fresh.hand_in()
    wait(1)
    assert "does not count" in sit(stale, 1)
    wait(10)
    assert stale.percent == fresh.percent == 75
    assert [event.score for event in home.events()] == [1, 1, 1, 0.75]


def test_past_papers_reopen_as_they_were_whatever_becomes_of_the_questions(home, wait, restart, monkeypatch):
    with pytest.raises(BdlearnError, match="no past paper"):
        past_exam()
    results = []
    for right in (1, 2):
        sit(paper := exam(3), right, wrong=1)
        results.append(repr(paper.hand_in()))
        wait(1)
    sit(exam(3), 1)
    restart()
    monkeypatch.setattr(bank, "module_questions", lambda module: [])
    assert [repr(past_exam(1)), repr(past_exam(2)), repr(past_exam())] == [*results, results[1]]
    for number in (0, 3, "one"):  # the third is still being sat
        with pytest.raises(BdlearnError, match="Yours are: 1, 2"):
            past_exam(number)


@given(
    st.lists(st.tuples(st.floats(1, 99), st.integers(0, 2), st.integers(0, 2))), st.none() | st.floats(1, 60)
)
def test_a_paper_is_stored_whole_and_marks_the_last_answer_in_time(answers, handed_in):
    questions = [question.pose(0) for question in bank.module_questions("07_training_evaluation")[:3]]
    paper = Paper("id", "exam(3)", questions, 60, "", [Answer(*each) for each in sorted(answers)], handed_in)
    assert Paper.from_json(paper.to_json()) == paper
    scores = {event.item: event.score for event in paper.events()}
    for position, question in enumerate(questions):
        in_time = [o for at, p, o in sorted(answers) if p == position and at <= (handed_in or 60)]
        assert scores.get(question.id) == (in_time[-1] == question.key if in_time else None)


def test_a_blank_paper_is_not_recorded(home):
    exam(4).hand_in()
    assert home.events() == []
    assert "Mock exam" not in repr(progress())


def test_each_outcome_draws_on_the_modules_that_teach_it():
    taught_in = {"a": "01", "b": "02", "c": "07 08", "d": "04", "e": "05", "f": "06", "g": "03 05"}
    assert list(course.outcomes()) == list(taught_in)
    for letter, numbers in taught_in.items():
        paper = exam(999, outcomes=letter)
        topics = set(course.outcomes()[letter].topics)
        assert {module[:2] for module in modules_of(paper)} == set(numbers.split())
        assert all(topics & set(question.topics) for question in paper.questions)
        assert topics <= {topic for question in paper.questions for topic in question.topics}


def test_outcomes_can_be_spelt_several_ways():
    assert exam(outcomes="ac") is exam(outcomes=["C", "a"]) is exam(outcomes="a, c")
    assert exam(outcomes="all") is exam(outcomes="abcdefg")


def test_a_paper_on_the_outcomes_is_reported_by_them(home):
    paper = exam(outcomes="all")
    known = set(course.outcomes()["b"].topics)
    for question in paper.questions:
        paper.answer("ABC"[question.key - (not known & set(question.topics))])
    result = repr(paper.hand_in())
    tallies = {outcome.letter: (right, asked) for outcome, right, asked in paper.by_outcome()}
    assert list(tallies) == list("abcdefg") and all(asked for _, asked in tallies.values())
    right, asked = tallies["b"]
    assert right == asked and tallies["e"][0] < tallies["e"][1]
    assert f"Outcome b: {asked} of {asked} " in result and result == repr(past_exam())
    assert f"wrangled: {asked} of {len(bank.outcome_questions('b'))} questions right" in repr(outcomes())


def test_the_candidates_map_links_every_topic_to_its_section(home):
    page = outcomes()._repr_html_()
    route = (course.ROOT / "notebooks/exam_weekend.ipynb").read_text(encoding="utf-8")
    for outcome in course.outcomes().values():
        assert f"| {outcome.letter} | {outcome.title} |" in route
        for topic in outcome.topics:
            assert links.section(topic).anchor and f'href="{links.section(topic).href}"' in page
