import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bdlearn.support.errors import BdlearnError
from bdlearn.thresholds import cheapest_threshold, cost_curve

CASES = st.lists(st.tuples(st.integers(0, 1), st.integers(-3, 6)), min_size=1, max_size=30)


@given(CASES, st.integers(0, 5), st.integers(0, 5))
def test_agrees_with_trying_every_threshold(cases, miss, false_alarm):
    actual, scores = zip(*cases, strict=True)
    totals = {
        cut: sum(miss * (y and score < cut) + false_alarm * (not y and score >= cut) for y, score in cases)
        for cut in [np.inf, *sorted(set(scores), reverse=True)]
    }
    curve = cost_curve(actual, scores, miss=miss, false_alarm=false_alarm)
    assert (curve * len(cases)).to_dict() == pytest.approx(totals)
    cheapest = cheapest_threshold(actual, scores, miss=miss / 10, false_alarm=false_alarm / 10)
    assert cheapest == min(totals, key=totals.get)


def test_calibrated_scores_give_the_break_even_probability():
    rng = np.random.default_rng(0)
    chance = rng.random(100_000)
    actual = rng.random(len(chance)) < chance
    assert cheapest_threshold(actual, chance, miss=2, false_alarm=1) == pytest.approx(1 / 3, abs=0.02)


@given(
    st.lists(st.tuples(st.booleans(), st.integers(0, 5), st.integers(0, 9), st.integers(0, 9)), min_size=1)
)
def test_each_case_may_have_its_own_costs(cases):
    table = pd.DataFrame(cases, columns=["y", "score", "lost", "fee"]).convert_dtypes()[::-1]
    lost = table["lost"].where(table["y"])  # only a loan that went bad has a loss
    for cut, cost in cost_curve(table["y"], table["score"], miss=lost, false_alarm=table["fee"]).items():
        total = sum(lost if y else fee for y, score, lost, fee in cases if y != (score >= cut))
        assert cost == pytest.approx(total / len(cases))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"y_true": [0, 2]}, "0 and 1"),
        ({"y_true": pd.array([0, None])}, "0 and 1"),
        ({"y_true": ["no", "yes"]}, "numbers"),
        ({"y_score": [0.1]}, "each label"),
        ({"y_score": [0.1, None]}, "gaps"),
        ({"y_score": [[0.9, 0.1], [0.8, 0.2]]}, "predict_proba"),
        ({"miss": -1}, "costs"),
        ({"miss": [1, 2, 3]}, "2 cases"),
        ({"miss": pd.Series([1, 2], index=[1, 0])}, "same order"),
    ],
)
def test_bad_input_is_named(change, cause):
    sound = {"y_true": pd.Series([0, 1]), "y_score": [0.1, 0.2], "miss": 1, "false_alarm": 1}
    with pytest.raises(BdlearnError, match=cause):
        cost_curve(**sound | change)
