import numpy as np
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


@pytest.mark.parametrize(("actual", "miss", "cause"), [([0, 2], 1, "0 and 1"), ([0, 1], -1, "costs")])
def test_bad_input_is_named(actual, miss, cause):
    with pytest.raises(BdlearnError, match=cause):
        cost_curve(actual, [0.1, 0.2], miss=miss, false_alarm=1)
