"""A mistake is named only on evidence, and the verdict reads well."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from keys import key_for

from bdlearn.authoring import Exercise, Function, Leak, Value
from bdlearn.checking.comparing.fault import LONGEST, preview
from bdlearn.checking.detail import DETAIL_LINES
from bdlearn.checking.key import Key
from bdlearn.checking.observing import observe


def graded(key, answer):
    return key.judge(json.loads(json.dumps(observe(key.probe, answer))), reveal_inputs=False)


def prices(rng):
    for size in (8, 7, 6, 5):
        yield (rng.uniform(1, 9, size).tolist(),)
    yield ([4.25, 7.5],)


class TestEvidence:
    hiring = key_for(
        Function(lambda rng: [(35, 120), (15, 80), (30, 49), (16, 50), (16, 90), (40, 50), (12, 0)]),
        lambda age, deposit: age >= 16 and deposit >= 50,
        either=lambda age, deposit: age >= 16 or deposit >= 50,
    )

    def test_agreeing_on_most_truth_values_is_chance(self):
        def typo(age, deposit):
            return age >= 16 and deposit >= 5

        assert self.hiring.check(typo).mistake is graded(self.hiring, typo).mistake is None

    def test_a_named_mistake_comes_with_a_failing_input_except_when_graded(self):
        def either(age, deposit):
            return not (age < 16 and deposit < 50)

        verdict = self.hiring.check(either)
        assert verdict.mistake == "either"
        assert verdict.detail == "With this input:\n  age = 15\n  deposit = 80\nyour function returned True"
        assert graded(self.hiring, either).message == "either"

    def test_further_inputs_overturn_a_lucky_match(self):
        def amounts(rng):
            yield from [(10,), (50,), (200,)]
            yield (int(rng.integers(51, 100)),)

        key = key_for(Function(amounts), lambda amount: amount >= 50, edge=lambda amount: amount > 50)
        [drawn] = key.cases[-1].arguments

        def lucky(amount):
            return amount in (drawn, 200)

        assert key.judge(observe(key.probe, lucky)).mistake == "edge"
        assert key.check(lucky).mistake is None
        assert key.check(lambda amount: not amount <= 50).mistake == "edge"

    def test_another_limit_is_not_taken_for_the_edge(self):
        key = key_for(Function(lambda rng: [(10,), (50,), (200,)]), lambda n: n >= 50, edge=lambda n: n > 50)
        assert key.check(lambda n: n >= 60).mistake is None

    def test_matching_decimals_are_evidence_though_an_edge_case_differs(self):
        key = key_for(Function(prices), np.mean, median=np.median, total=sum)
        verdict = key.check(lambda values: sum(values) if len(values) > 2 else 0)
        assert verdict.mistake == "total" and "4.25" not in verdict.detail

    def test_the_same_kind_of_error_is_not_the_same_mistake(self):
        key = key_for(Function(prices), sum, adds=lambda values: 1 + values)
        assert key.check(lambda values: 1 + values).mistake == "adds"
        assert key.check(lambda values: values / 2).mistake is None

    @settings(max_examples=15, derandomize=True, deadline=None)
    @given(st.lists(st.booleans(), min_size=7, max_size=7))
    @example([True, True, True, True, True, True, False])
    def test_truth_values_name_a_mistake_only_when_all_agree(self, replies):
        table = dict(zip([case.arguments for case in self.hiring.cases], replies, strict=True))
        same = all(reply == (age >= 16 or deposit >= 50) for (age, deposit), reply in table.items())
        assert bool(graded(self.hiring, lambda *inputs: table[inputs]).mistake) == same


def total_under_its_own_name(values):
    sum = 0
    return sum + sum(values)


def assigned_to_its_own_name(values):
    sum = sum(values)  # noqa: F823
    return sum


@pytest.mark.parametrize(
    "answer, told",
    [
        (total_under_its_own_name, "hides Python's own `sum()`"),
        (assigned_to_its_own_name, "hides Python's own `sum()`"),
        (lambda values: len(values)(1 + values[0]), "write `*`"),
        (lambda values: values(0), "square ones"),
        (lambda values: values.index[0], "round ones"),
        (lambda values: values[len(values)], "position that does not exist"),
        (lambda values: values[len(values) / 2], "whole number"),
        (lambda values: values.sort()[0], "work in place"),
        (lambda values: values[0] ^ 2, "`**`"),
        (lambda values: "total" + values[0], "mixes text"),
        (lambda values: pd.Series(values).sum / 2, "without calling"),
        (lambda values: pd.Series(values) > 1 and True, "`&`"),
        (lambda values: totl, "spelling"),  # noqa: F821
        (lambda values: float(input()), "`input()`"),
    ],
)
def test_common_errors_are_explained_even_when_graded(answer, told):
    assert told in graded(key_for(Function(prices), sum), answer).summary


@pytest.mark.parametrize("typed", [(1, 102.50), (1, 102, 500), (12, 0.5)])
def test_a_comma_between_thousands_is_named(typed):
    assert "comma" in key_for(Value(), 1102.5).check(typed).summary


@pytest.mark.slow
class TestReading:
    @pytest.mark.parametrize(
        "value, shown",
        [
            ([np.float64(0.1) + 0.2, np.int64(3), np.True_, np.str_("a")], "[0.3, 3, True, 'a']"),
            ({"b": np.float32(1.5), "a": float("nan")}, "{'b': 1.5, 'a': NaN}"),
            ((pd.Timestamp("2031-03-04"), 1234567.891234), "(2031-03-04, 1234567.89)"),
            (np.array([18 / 29, 0.9999999]), "[0.62069, 0.9999999]"),
        ],
    )
    def test_values_are_written_as_a_person_would(self, value, shown):
        assert preview(value) == shown

    @settings(max_examples=30, derandomize=True, deadline=None)
    @given(st.recursive(st.floats() | st.text(), lambda inner: st.lists(inner, max_size=20), max_leaves=60))
    def test_no_value_is_long(self, value):
        assert len(preview(value)) <= LONGEST

    def test_a_verdict_on_large_inputs_fits_on_a_screen(self):
        def tables(rng):
            wide = pd.DataFrame(rng.normal(size=(200, 40))).assign(text="word " * 300)
            yield wide, wide["text"], rng.normal(size=(50, 50)), [["word " * 50] * 20] * 20

        key = key_for(Function(tables), lambda table, texts, grid, lists: table)
        lines = key.check(lambda table, texts, grid, lists: table[1:]).detail.splitlines()
        assert len(lines) <= DETAIL_LINES and sum(map(len, lines)) < 2500
        assert "your function returned (199 rows)" in lines


def test_a_wrong_table_is_not_taken_for_the_lone_column_that_it_holds():
    table = pd.DataFrame({"age": [58, 44, 33], "balance": [2.1, 0.4, 0.7]})
    key = key_for(Value(), table, lone_column=table["balance"])
    assert key.check(table[["balance"]]).mistake == "lone_column"
    verdict = key.check(table.assign(age=table["age"] / 1000))
    assert not verdict.passed and verdict.mistake is None


def test_right_values_in_another_order_are_not_called_a_leak():
    ahead = Leak("It looks ahead.", lambda rng, x: (np.r_[x[:4], x[4:] - 9],), lambda result, x: result[:4])
    exercise = Exercise("t.twice", Function(lambda rng: [(rng.normal(size=8),)], leaks=[ahead]))
    exercise.solution = lambda x: 2 * x
    assert "looks ahead" not in Key(exercise).check(lambda x: np.sort(2 * x)).message
    assert "looks ahead" in Key(exercise).check(lambda x: 2 * x - x.mean()).message
