import numpy as np
import pandas as pd
import pytest

from bdlearn.data import load_unit_costs, simulate_part_costs


@pytest.fixture(scope="module")
def parts():
    return simulate_part_costs(truth=True)


def test_the_real_series_are_whole_and_distinct():
    real = load_unit_costs()
    assert real.shape == (48, 768)
    assert (real > 0).all(axis=None)
    assert not real.T.duplicated().any()
    assert real["A01 Concessional Co-payments", 0].iloc[0] == pytest.approx(67877 / 18228)


def test_the_seed_decides_everything_and_the_truth_is_opt_in(parts):
    pd.testing.assert_frame_equal(simulate_part_costs(), parts[["part", "month", "cost", "quantity"]])
    assert not simulate_part_costs(1)["cost"].equals(parts["cost"])


def test_overcharges_have_their_stated_shapes(parts):
    review = parts[parts["month"] >= "2025"]
    markup = review.assign(markup=review["cost"] / review["fair_cost"] - 1).groupby(["planted", "part"])[
        "markup"
    ]
    months = markup.agg(lambda values: (values > 0).sum())
    assert months.groupby("planted").size().drop("none").eq(24).all()
    assert months["none"].eq(0).all()
    assert months[["one-off", "season"]].eq(1).all()
    assert months["level shift"].ge(2).all()
    assert markup.agg(lambda values: (np.diff(values) > 0).all())["trend"].all()
    assert markup.max().drop("none").between(0.079, 0.301).all()
