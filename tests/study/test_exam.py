from dataclasses import replace

import pytest

from bdlearn import exam, progress
from bdlearn.study import bank
from bdlearn.study.exam import core_modules
from bdlearn.support import course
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
    assert asked >= {topic for module in core_modules() for topic in module.topics}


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
    assert repr(progress()) == untouched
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
    assert [event.score for event in home.events()] == [1, 0, 0.5]


def test_a_late_answer_is_refused_and_the_earlier_ones_are_marked(home, wait):
    paper = exam(4, minutes=2)
    sit(paper, 3)
    wait(2.01)
    assert "does not count" in sit(paper, 1)
    assert paper.timed_out and paper.percent == 75
    assert [event.score for event in home.events()] == [1, 1, 1, 0.75]


def test_a_paper_whose_kernel_died_hands_itself_in_at_the_deadline(home, wait):
    sit(exam(4), 1, wrong=1)
    assert home.events() == []
    wait(6.01)
    assert [event.score for event in home.events()] == [1, 0, 0.25]


def test_a_blank_paper_is_not_recorded(home):
    exam(4).hand_in()
    assert home.events() == []
