"""Slips that any model or challenge names, and what a refit must not hide."""

import numpy as np
import pandas as pd
import pytest
from keys import key_for
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from bdlearn.authoring import Challenge, Model

rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(size=(2000, 3)), columns=["a", "b", "c"])
late = pd.Series(rng.random(2000) < 1 / (1 + np.exp(2.5 - 1.2 * X["a"])), name="late").astype(int)
sales = np.exp(5 + X["a"] + 0.1 * X["b"] + rng.normal(0, 0.02, 2000))


def rows_of(target):
    return lambda rng: train_test_split(X, target, test_size=0.5, random_state=0)


def chances(X_train, y_train, X_test):
    return LogisticRegression().fit(X_train, y_train).predict_proba(X_test)


def logs(X_train, y_train, X_test, columns="abc"):
    return LinearRegression().fit(X_train[[*columns]], np.log(y_train)).predict(X_test[[*columns]])


@pytest.mark.parametrize("metric", ["AUC", "log loss"])
@pytest.mark.parametrize(
    "answer, told",
    [
        (lambda *rows: chances(*rows).argmax(axis=1), "exactly 0 or 1"),
        (lambda *rows: chances(*rows)[:, 0], "Column 0"),
        (lambda *rows: chances(*rows)[1:, 1], "too few predictions"),
        (lambda *rows: np.random.default_rng(1).random(1000), "not yet good enough"),
    ],
)
def test_slips_with_probabilities(metric, answer, told):
    key = key_for(Challenge(rows_of(late), metric, baseline=DummyClassifier()), LogisticRegression())
    assert told in key.check(answer).summary


def test_two_columns_cannot_be_ranked():
    assert "both columns" in key_for(Model(rows_of(late)), LogisticRegression()).check(chances).summary


@pytest.mark.parametrize(
    "answer, told",
    [
        (LogisticRegression(), "cut at 0.5"),
        (lambda *rows: chances(*rows)[:, 1], "needs decisions"),
        (lambda *rows: chances(*rows)[:, 0] > 0.8, "backwards"),
        (lambda X_train, y_train, X_test: X_test["c"] > 1.5, "not yet good enough"),
    ],
)
def test_slips_with_decisions(answer, told):
    key = key_for(Model(rows_of(late), "F1"), lambda *rows: chances(*rows)[:, 1] > 0.2)
    assert told in key.check(answer).summary


class TestAmounts:
    kind = Challenge(rows_of(sales), "MAE", baseline=DummyRegressor(), share=0.97)

    def test_a_forgotten_exp(self):
        key = key_for(self.kind, lambda *rows: np.exp(logs(*rows)))
        assert "`np.exp`" in key.check(logs).summary
        assert "not yet good enough" in key.check(LinearRegression()).summary

    def test_the_baseline_is_recognised(self):
        kind = Challenge(rows_of(sales), "MAE", baseline=LinearRegression())
        key = key_for(kind, lambda *rows: np.exp(logs(*rows)))
        assert "just as the baseline" in key.check(LinearRegression()).summary

    def test_being_as_near_to_a_mistake_as_the_solution_is_names_nothing(self):
        key = key_for(
            self.kind, lambda *rows: np.exp(logs(*rows)), no_b=lambda *rows: np.exp(logs(*rows, "a"))
        )
        assert key.check(lambda *rows: np.exp(logs(*rows, "ac"))).mistake == "no_b"
        verdict = key.check(lambda *rows: 1.06 * np.exp(logs(*rows)))
        assert not verdict.passed and verdict.mistake is None


def test_numbered_classes_are_not_taken_for_amounts():
    grades = pd.qcut(X["a"], 10, labels=False)
    key = key_for(Model(rows_of(grades), "accuracy"), DecisionTreeClassifier())
    assert "not yet good enough" in key.check(lambda X_train, y_train, X_test: X_test["a"] > 0).summary


class Centre(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        self.mean_ = X.mean()
        return self

    def transform(self, X):
        return X - self.mean_


class TestFitting:
    with_target = X.assign(late=late)

    def key(self, solution, fitted=None):
        return key_for(Model(rows_of(late), fitted=fitted), solution, memorises=DecisionTreeClassifier())

    def test_where_the_solution_is_fitted_the_answer_must_be(self):
        key = self.key(LogisticRegression().fit(X, late))
        assert key.check(LogisticRegression()).message.startswith("The model has not been fitted")
        assert "AUC" not in key.check(LogisticRegression()).message
        for features in (self.with_target, self.with_target.to_numpy(), self.with_target.drop(columns="c")):
            assert "without the target" in key.check(LogisticRegression().fit(features, late)).message
        assert key.check(DecisionTreeClassifier().fit(X, late)).mistake == "memorises"

    def test_any_honest_fit_passes(self):
        key = self.key(LogisticRegression().fit(X, late))
        picks = make_pipeline(make_column_transformer(("passthrough", ["a", "b"])), LogisticRegression())
        assert key.check(picks.fit(self.with_target, late)).passed
        for features in (X, X.to_numpy(), X[["c", "b", "a"]]):
            assert key.check(LogisticRegression().fit(features, late)).passed

    @pytest.mark.parametrize(
        "solution", [LogisticRegression(), make_pipeline(Centre(), LogisticRegression())]
    )
    def test_where_the_solution_is_unfitted_the_answer_may_be(self, solution):
        assert self.key(solution).check(LogisticRegression()).passed

    def test_the_author_can_say_which(self):
        assert self.key(LogisticRegression().fit(X, late), fitted=False).check(LogisticRegression()).passed
        assert not self.key(LogisticRegression(), fitted=True).check(LogisticRegression()).passed
