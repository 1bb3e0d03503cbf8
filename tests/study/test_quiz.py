import json
import subprocess
import sys
import time
from collections import Counter
from itertools import groupby

import comm
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bdlearn import exam, quiz
from bdlearn.study import bank, choosing
from bdlearn.study.exam import Exam
from bdlearn.study.questions import Option, Question
from bdlearn.study.quiz import Quiz
from bdlearn.study.records import Paper
from bdlearn.study.widgets import ExamView, QuizView
from bdlearn.support.errors import BdlearnError


def made_up(name, topic="evaluation.roc", vignette="", right=0):
    options = [Option(f"reason {i} {'holds' if i == right else 'fails'}", f"option {i}") for i in range(3)]
    return Question(str(name), "07", (topic,), "Which?", options.pop(right), tuple(options), vignette)


def right_letter(sitting):
    return "ABC"[sitting.questions[sitting.position].key]


def test_a_module_has_three_names_and_a_seed_repeats_whatever_was_answered(home):
    first = quiz("07", seed=1)
    first.answer(right_letter(first))
    assert first.questions == quiz(7, seed=1).questions == quiz("07_training_evaluation", seed=1).questions
    assert first.questions != quiz(7, seed=2).questions
    assert quiz(7).questions != quiz(7).questions


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: quiz("99"), "The modules are"),
        (lambda: quiz(7, 0), "1 or more"),
        (lambda: quiz(7, "ten"), "whole number"),
        (lambda: quiz(7).answer("D"), '"A", "B" or "C"'),
        (lambda: quiz(7).answer(""), '"A", "B" or "C"'),
        (lambda: exam(minutes=0), "above 0"),
        (lambda: exam(minutes=float("nan")), "above 0"),
        (lambda: exam(modules=[]), "no questions"),
        (lambda: exam(modules=7.5), "The modules are"),
        (lambda: exam(outcomes="h"), "letters from a to g"),
        (lambda: exam(outcomes=[]), "letters from a to g"),
        (lambda: exam(outcomes=3), "letters from a to g"),
        (lambda: exam(modules=7, outcomes="a"), "not both"),
        (lambda: exam(3).go(4), "1 to 3"),
    ],
)
def test_bad_input_is_named_and_costs_nothing(home, call, cause):
    with pytest.raises(BdlearnError, match=cause):
        call()
    assert home.events() == []


def test_a_whole_quiz_in_plain_text(home):
    sitting = quiz(7, 2, seed=3)
    first, second = sitting.questions
    assert first.ask in repr(sitting) and 'answer("B")' in repr(sitting)
    assert not any(option.why in repr(sitting) for option in first.options)
    reply = repr(sitting.answer("abc"[first.key - 1]))
    assert f"The right answer is {'ABC'[first.key]}" in reply and second.ask in reply
    assert all(option.why.strip() in reply for option in first.options)
    assert "Finished: 1 of 2 right" in sitting.answer(right_letter(sitting))
    with pytest.raises(BdlearnError, match="finished"):
        sitting.answer("A")
    assert [(event.item, event.score) for event in home.events()] == [(first.id, 0), (second.id, 1)]


def test_double_clicks_neither_change_an_answer_nor_skip_a_question(home):
    sitting = quiz(7)
    sitting.choose(0)
    sitting.choose(1)
    sitting.advance()
    sitting.advance()
    assert (sitting.choices, sitting.position, len(home.events())) == ({0: 0}, 1, 1)


def test_repeated_quizzes_reach_every_question(home):
    everything = {question.id for question in bank.module_questions("07_training_evaluation")}
    for _ in range(len(everything) // 5 + 2):
        sitting = quiz(7)
        while not sitting.finished:
            sitting.answer(right_letter(sitting))
    assert {event.item for event in home.events()} == everything


def test_terminal_ipython_gets_text_and_no_widget(home, tmp_path):
    command = [sys.executable, "-m", "IPython", f"--ipython-dir={tmp_path}", "--no-banner", "--simple-prompt"]
    typed = "from bdlearn import quiz\nquiz(7)\n_.answer('a')\nimport sys; 'ipywidgets' in sys.modules\n"
    shown = subprocess.run(command, input=typed, capture_output=True, text=True, errors="replace").stdout
    assert "Question 1 of 10" in shown and "Question 2 of 10" in shown and "False" in shown


@pytest.fixture
def traffic(monkeypatch):
    """Everything that widgets send to the page, without their random ids."""
    sent = []

    class Tap(comm.base_comm.BaseComm):
        def publish_msg(self, msg_type, data=None, **_):
            state = data.get("state", {})
            sent.append(json.dumps({k: v for k, v in state.items() if "IPY_MODEL" not in str(v)}))

    monkeypatch.setattr(comm, "create_comm", Tap)
    monkeypatch.setattr("bdlearn.study.widgets.ExamView.tick", lambda self: None)
    return sent


@pytest.mark.parametrize("kind", ["quiz", "exam"])
def test_what_the_page_gets_does_not_depend_on_the_key(home, traffic, kind):
    same_order = {}
    for right in range(3):
        posings = (made_up("q", right=right).pose(seed) for seed in range(99))
        posed = next(p for p in posings if [o.text for o in p.options] == [f"option {i}" for i in range(3)])
        traffic.clear()
        if kind == "quiz":
            view = QuizView(Quiz("Quiz", [posed]))
        else:
            view = ExamView(Exam(Paper("id", "exam(1)", [posed], time.time() + 300), None))
            view.choose(0)
        same_order[posed.key] = "".join(traffic)
    assert same_order[0] == same_order[1] == same_order[2]
    assert "option 2" in same_order[0] and "reason 0" not in same_order[0]
    view.choose(0) if kind == "quiz" else view.hand_in()
    assert "reason 2 holds" in "".join(traffic)


@given(
    st.lists(st.sampled_from(["", "", "Ash", "Elm"]), min_size=1, max_size=14),
    st.integers(1, 16),
    st.integers(),
)
def test_item_sets_stay_together_and_in_order(vignettes, count, seed):
    drawn = choosing.draw([made_up(i, vignette=v) for i, v in enumerate(vignettes)], count, seed)
    assert len({question.id for question in drawn}) == len(drawn) == min(count, len(vignettes))
    runs = [(name, [int(q.id) for q in run]) for name, run in groupby(drawn, lambda q: q.vignette) if name]
    assert len(runs) == len(dict(runs))
    assert all(ids == [i for i, v in enumerate(vignettes) if v == name][: len(ids)] for name, ids in runs)
    assert sum(len(ids) < vignettes.count(name) for name, ids in runs) <= 1


@given(st.integers())
def test_a_topic_with_many_questions_does_not_crowd_out_the_others(seed):
    pool = [made_up(i, topic) for i, topic in enumerate("a" * 20 + "bb" + "ccc")]
    assert Counter(q.topics[0] for q in choosing.draw(pool, 6, seed)) == {"a": 2, "b": 2, "c": 2}
