import json

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import plotnine as p9
import pytest
from sklearn.datasets import make_classification
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.svm import LinearSVC

from bdlearn.authoring import Challenge, Choice, Exercise, Function, Leak, Model, Plot, Rule, Written
from bdlearn.checking.key import Key
from bdlearn.checking.observing import observe


def key_for(kind, solution):
    exercise = Exercise("test.it", kind, explanation="Because.")
    exercise.solution = solution
    return Key(exercise)


def prices(rng):
    yield (list(rng.uniform(1, 9, 8)),)
    yield ([4.25, 7.5],)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


class TestFunction:
    def test_the_smallest_failing_input_is_shown_without_the_answer(self):
        verdict = key_for(Function(prices), sum).check(max)
        assert "[4.25, 7.5]" in verdict.message and "11.75" not in verdict.message

    def test_an_error_shows_the_learners_line_and_no_stack(self):
        def broken(values):
            return pd.Series(values)["close"]

        message = key_for(Function(prices), sum).check(broken).message
        assert 'return pd.Series(values)["close"]' in message and "KeyError" in message
        assert "bdlearn" not in message and "Traceback" not in message

    def test_graded_feedback_hides_the_inputs(self):
        def tell(values):
            raise ValueError(values)

        key = key_for(Function(prices), sum)
        observation = json.loads(json.dumps(observe(key.probe, tell)))
        assert "4.25" in key.judge(observation).message
        assert "4.25" not in key.judge(observation, reveal_inputs=False).message
        assert key.judge(observe(key.probe, max), reveal_inputs=False).message == "That is too low."

    @pytest.mark.parametrize(
        "answer, told",
        [
            (lambda values: print(sum(values)), "prints"),
            (lambda values: None, "returns nothing"),
            (lambda values: values.sort() or values.append(0) or sum(values), "changes the data"),
            (lambda values: exit_now(), "SystemExit"),
            (lambda: 1, "argument"),
            (11.75, "function itself"),
        ],
    )
    def test_beginners_slips_are_named(self, answer, told, capsys):
        assert told in key_for(Function(prices, keep_inputs=True), sum).check(answer).message
        assert capsys.readouterr().out == ""

    def test_an_endless_loop_is_stopped(self):
        def endless(values):
            while True:
                try:
                    len(values)
                except Exception:
                    continue

        assert "too long" in key_for(Function(prices, seconds=0.2), sum).check(endless).message

    def test_a_starter_is_not_attempted(self):
        def scaffold(values):
            total = ...
            return total / 2

        key = key_for(Function(prices), sum)
        assert {key.check(answer).status for answer in (..., lambda values: ..., scaffold)} == {
            "not attempted"
        }

    def test_a_leak_is_found_even_when_the_rule_is_met(self):
        future = Leak("Looks ahead.", lambda rng, v: ([*v[:-1], 99.0],), lambda result, v: result[:-1])
        one_each = Rule(lambda result, values: None if len(result) == len(values) else "One per price.")
        key = key_for(Function(prices, returns=one_each, leaks=[future]), np.cumsum)
        assert key.check(np.maximum.accumulate).passed
        assert key.check(lambda v: np.array(v) - np.mean(v)).message == "Looks ahead."
        assert "seed" in key.check(lambda v: np.random.default_rng().random(len(v))).message
        assert key.check(lambda v: v[1:]).message.startswith("One per price.")

    @pytest.mark.parametrize(
        "observation", [[], [{}], [{"value": {"frame": 1}}] * 2, [{"problem": "?"}] * 2, 7]
    )
    def test_a_malformed_observation_fails_quietly(self, observation):
        assert key_for(Function(prices), sum).judge(observation).status == "failed"


def exit_now():
    raise SystemExit(0)


def test_choice():
    key = key_for(Choice(), "B")
    assert key.check(" b) ").passed and not key.check("A").passed
    assert "one of" in key.check(2).message


def test_prose_is_recorded_and_never_passed():
    key = key_for(Written(["names a cost"]), "A model answer.")
    verdict = key.check("It costs more.")
    assert (verdict.status, verdict.passed) == ("recorded", False) and "names a cost" in verdict.message
    assert key.check(" ").status == "not attempted"


class TestModel:
    split = train_test_split(*make_classification(400, random_state=0), random_state=0)

    def test_a_fitted_model_is_scored_on_held_out_rows(self):
        X_train, X_test, y_train, y_test = self.split
        key = key_for(Model(lambda rng: (X_test, y_test)), LogisticRegression().fit(X_train, y_train))
        assert key.check(LinearSVC().fit(X_train, y_train)).passed
        assert "AUC is 0.500" in key.check(DummyClassifier().fit(X_train, y_train)).message
        assert "not been fitted" in key.check(LogisticRegression()).message
        assert "scikit-learn model" in key.check(LogisticRegression).message

    def test_a_challenge_takes_a_function_and_shows_all_three_scores(self):
        key = key_for(Challenge(lambda rng: self.split, baseline=DummyClassifier()), LogisticRegression())
        verdict = key.check(lambda X, y, new: LinearSVC().fit(X, y).decision_function(new))
        assert verdict.passed and "baseline scores 0.500 and the reference 0.8" in verdict.message
        assert not key.check(lambda X, y, new: np.zeros(len(new))).passed
        assert "one prediction for each test row" in key.check(lambda X, y, new: y).message

    def test_refitting_undoes_a_look_at_the_test_rows(self):
        from sklearn.neighbors import KNeighborsClassifier

        key = key_for(Model(lambda rng: self.split), LogisticRegression())
        assert not key.check(KNeighborsClassifier(1).fit(self.split[1], self.split[3])).passed


def drawn(method, *data, labels=("x", "y"), **options):
    axes = plt.subplots()[1]
    getattr(axes, method)(*data, **options)
    axes.set(xlabel=labels[0], ylabel=labels[1])
    return axes


class TestPlot:
    data = pd.DataFrame(np.random.default_rng(0).lognormal(size=(300, 2)), columns=["a", "b"])

    def test_points(self):
        a, b = self.data["a"], self.data["b"]
        key = key_for(Plot(), drawn("scatter", a[:100], b[:100]))
        scatter = p9.ggplot(self.data[:100], p9.aes("a", "b")) + p9.geom_point()
        for right in (drawn("plot", a[:100], b[:100], "o").figure, scatter, scatter + p9.scale_x_log10()):
            assert key.check(right).passed
        assert "swapped" in key.check(drawn("scatter", b[:100], a[:100])).message
        assert "more data" in key.check(drawn("scatter", a, b)).message
        assert "label the y axis" in key.check(drawn("scatter", a[:100], b[:100], labels=("a", ""))).message
        assert "empty" in key.check(plt.subplots()[1]).message
        assert "needs a plot" in key.check(None).message

    def test_a_curve_may_be_sampled_anywhere(self):
        ours, theirs = np.linspace(0, 3, 50), np.linspace(0, 3, 333)
        key = key_for(Plot(), drawn("plot", ours, np.exp(-ours)))
        assert key.check(drawn("plot", theirs, np.exp(-theirs))).passed
        assert not key.check(drawn("plot", theirs, np.exp(-2 * theirs))).passed

    def test_bars_may_lie_or_stand_in_any_order(self):
        key = key_for(Plot(), drawn("bar", list("abc"), [3, -1, 2]))
        columns = (
            p9.ggplot(pd.DataFrame({"k": list("abc"), "v": [3, -1, 2]}), p9.aes("k", "v")) + p9.geom_col()
        )
        for right in (drawn("barh", list("cab"), [2, 3, -1]), columns, columns + p9.coord_flip()):
            assert key.check(right).passed
        assert not key.check(drawn("bar", list("abc"), [3, 1, 2])).passed
        assert "wrong names" in key.check(drawn("bar", list("abc"), [2, -1, 3])).message
        assert key.check(drawn("bar", ["first", "second", "third"], [3, -1, 2])).passed

    def test_a_histogram_may_have_any_bins(self):
        key = key_for(Plot(histogram=True), drawn("hist", self.data["a"], bins=30))
        assert key.check(drawn("hist", self.data["a"], bins=8, density=True)).passed
        assert key.check(p9.ggplot(self.data, p9.aes("a")) + p9.geom_histogram(bins=17)).passed
        for outline in ("step", "stepfilled"):
            assert key.check(drawn("hist", self.data["a"], histtype=outline)).passed
        assert key.check(drawn("stairs", *np.histogram(self.data["a"]))).passed
        assert key.check(drawn("plot").hist(self.data["a"])).passed
        assert not key.check(drawn("hist", np.log(self.data["a"]))).passed

    def test_heat_map(self):
        key = key_for(Plot(), drawn("imshow", self.data.corr()))
        assert key.check(drawn("pcolormesh", self.data.corr())).passed
        assert not key.check(drawn("imshow", self.data.cov())).passed

    def test_checking_leaves_the_learners_figure_alone(self):
        mine = drawn("plot", [1, 2, 3])
        key_for(Function(prices), lambda values: len(pd.Series(values).plot().lines)).check(len)
        assert plt.gca() is mine and len(mine.lines) == 1 and len(plt.get_fignums()) == 1
