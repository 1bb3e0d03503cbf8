import ast

import nbformat
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bdlearn.checking.sheets.cells import Cell
from bdlearn.data import DEMAND_FEATURES, demand_features, load_demand, true_response
from bdlearn.support import course
from bdlearn.support.errors import BdlearnError


@pytest.fixture(scope="module")
def demand():
    return load_demand()


@pytest.fixture(scope="module")
def two_series(demand):
    return demand.query("store == 'Victoria' and product in ['books', 'liquor'] and month >= '2014'")


def test_the_panel_is_complete_and_has_no_subtotals(demand):
    assert demand.groupby(["store", "product"]).size().tolist() == [369] * 110
    assert demand.notna().all(axis=None)
    # The source's subtotal for Victoria's food retailing averages AUD 2,672 million a month in 2018.
    food = demand.query("store == 'Victoria' and category == 'food and drink' and month >= '2018'")
    assert food["real_sales"].sum() / 12 == pytest.approx(2672, abs=1)


def test_the_seed_moves_the_promotions_and_not_the_real_sales(demand):
    other = load_demand(seed=1)
    assert other["real_sales"].equals(demand["real_sales"])
    assert not other["discount"].equals(demand["discount"])
    pd.testing.assert_frame_equal(load_demand(), demand)


def test_the_planted_response_can_be_read_back(demand):
    fresh = demand[(demand["discount"] > 0) & (demand.groupby(["store", "product"])["discount"].shift() == 0)]
    response = np.log(fresh["sales"] / fresh["real_sales"]) / fresh["discount"]
    np.testing.assert_allclose(response.groupby(fresh["product"]).mean(), true_response(), atol=0.005)


def test_one_row_against_arithmetic_by_hand(two_series):
    row = demand_features(two_series).set_index(["product", "month"]).loc["liquor", "2016-03-01"]
    liquor = two_series.query("product == 'liquor'").set_index("month")
    growth = np.log(liquor["sales"]).diff(12)
    assert row["last_year"] == liquor.loc["2015-03-01", "sales"]
    assert row["lag_2"] == pytest.approx(growth["2016-01-01"])
    assert row["mean_3"] == pytest.approx(growth["2015-12":"2016-02"].mean())
    assert row["std_6"] == pytest.approx(growth["2015-09":"2016-02"].std())
    assert row["easter_shift"] == 1  # 27 March 2016, but 5 April 2015
    assert row["extra_weekend_days"] == 8 - 9


@settings(max_examples=10)
@given(month=st.integers(0, 35), seed=st.integers(0, 1000))
def test_features_ignore_row_order_and_sales_from_their_own_month_on(two_series, month, seed):
    cut = pd.Timestamp("2016") + pd.DateOffset(months=month)
    sales = two_series["sales"].where(two_series["month"] < cut, two_series["sales"] * 3)
    before = demand_features(two_series)
    after = demand_features(two_series.assign(sales=sales).sample(frac=1, random_state=seed))
    known = before["month"] <= cut
    pd.testing.assert_frame_equal(after.loc[known, DEMAND_FEATURES], before.loc[known, DEMAND_FEATURES])


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda rows: rows.drop(rows.index[30]), "no gaps"),
        (lambda rows: pd.concat([rows, rows[:1]]), "exactly one row"),
        (lambda rows: rows.assign(sales=0.0), "above zero"),
    ],
)
def test_a_damaged_series_is_refused(two_series, damage, cause):
    with pytest.raises(BdlearnError, match=cause):
        demand_features(damage(two_series))


def test_the_lesson_builds_the_same_history_features():
    lesson = nbformat.read(course.ROOT / "notebooks/13_case_demand.ipynb", as_version=4)
    code = [Cell("code", cell.source) for cell in lesson.cells if cell.cell_type == "code"]
    wanted = (
        "SERIES =",
        "def earlier",
        "def add_history",
        "HISTORY =",
        "CALENDAR =",
        "PROMOS =",
        "FEATURES =",
    )
    names = {"np": np, "pd": pd}
    for statement in (ast.unparse(statement) for cell in code for statement in cell.tree.body):
        if statement.startswith(wanted):
            exec(statement, names)
    assert names["FEATURES"] == DEMAND_FEATURES
    demand = load_demand().query("store == 'Tasmania'")
    built = names["add_history"](demand, "lag_1").dropna(ignore_index=True)
    pd.testing.assert_frame_equal(built, demand_features(demand)[built.columns], check_dtype=False)
