import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from statsmodels.tsa.arima.model import ARIMA
from statsmodels.tsa.arima_process import arma_generate_sample

from bdlearn.forecasting import ArimaSearch, arima
from bdlearn.support.errors import BdlearnError

FEW = [(0, 1, 0), (1, 0, 0), (0, 1, 1)]


def walks(seed, months=30, parts=4):
    return pd.DataFrame(
        50 * np.exp(np.random.default_rng(seed).normal(0, 0.03, (months, parts)).cumsum(axis=0))
    )


@settings(max_examples=25)
@given(st.integers(0, 3), st.integers(0, 3), st.integers(0, 2**16))
def test_the_filter_is_statsmodels_at_any_parameters(p, q, seed):
    rng = np.random.default_rng(seed)
    values, free = rng.normal(size=(25, 1)), rng.uniform(-1.5, 1.5, (p + q + 1, 1))
    predicted, variance = arima._predict_each_period(values, np.ones((25, 1), bool), free, (p, 0, q))
    ar, ma = arima._stationary(free[:p])[:, 0], -arima._stationary(free[p:-1])[:, 0]
    theirs = ARIMA(values, order=(p, 0, q)).filter([free[-1, 0], *ar, *ma, 1]).filter_results
    assert predicted[:, 0] == pytest.approx(theirs.forecasts[0], abs=1e-5)
    assert variance[:, 0] == pytest.approx(theirs.forecasts_error_cov[0, 0], rel=1e-5)


@pytest.mark.parametrize(
    "order", [(0, 0, 0), (2, 0, 0), (1, 0, 1), (0, 1, 0), (0, 1, 2), (1, 1, 1), (1, 2, 0)]
)
def test_forecasts_and_bands_are_statsmodels(order):
    draw = np.random.default_rng(1).standard_normal
    logs = arma_generate_sample([1, -0.5], [1, 0.4], 80, distrvs=draw)
    for _ in range(order[1]):
        logs = logs.cumsum()
    theirs = ARIMA(logs, order=order).fit().get_forecast(4)
    search = ArimaSearch([order], origins=1).fit(pd.DataFrame(np.exp(logs / 100)))
    assert 100 * np.log(search.predict(4)[0].to_numpy()) == pytest.approx(theirs.predicted_mean, abs=0.03)
    edges = 100 * np.log(np.hstack(search.predict_interval(4, level=0.8)))
    assert edges == pytest.approx(theirs.conf_int(alpha=0.2), abs=0.05)


@pytest.mark.parametrize("horizon", [1, 3])
def test_validation_mape_is_that_of_a_plain_loop(horizon):
    costs = walks(0, parts=1)
    search = ArimaSearch(FEW, origins=3, horizon=horizon).fit(costs)
    y = costs[0].to_numpy()
    for order in FEW:
        errors = [
            np.exp(ARIMA(100 * np.log(y[:cut]), order=order).fit().forecast(horizon) / 100)
            / y[cut : cut + horizon]
            - 1
            for cut in range(28 - horizon, 31 - horizon)
        ]
        assert search.mape_.loc[order, 0] == pytest.approx(np.abs(errors).mean(), rel=0.01)
    assert search.mape_.loc[search.best_order_[0], 0] == search.best_mape_[0] == search.mape_[0].min()


@settings(max_examples=8)
@given(st.integers(0, 2**16), st.integers(0, 10), st.sampled_from([1e-4, 1, 1e6]))
def test_a_series_is_unmoved_by_its_neighbours_its_start_and_its_unit(seed, late, unit):
    costs = walks(seed)
    costs.iloc[:late, 2] = np.nan
    together = ArimaSearch(FEW).fit(costs)
    alone = ArimaSearch(FEW).fit(unit * costs[[2]].dropna())
    assert alone.mape_[2].to_numpy() == pytest.approx(together.mape_[2].to_numpy(), rel=1e-3)


def test_batches_and_cores_change_nothing(monkeypatch):
    search = ArimaSearch(FEW).fit(walks(1))
    monkeypatch.setattr("bdlearn.forecasting.search.BATCH", 3)
    totals = []
    again = clone(search).set_params(n_jobs=2, progress=lambda jobs, total: totals.append(total) or jobs)
    pd.testing.assert_frame_equal(again.fit(walks(1)).mape_, search.mape_, rtol=1e-4)
    assert totals == [6]


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
def test_degenerate_series_get_finite_forecasts():
    month = np.arange(30)
    costs = pd.DataFrame(
        {"flat": 5.0, "line": 1.02**month, "zigzag": 1 + month % 2, "step": 1 + (month > 27)}
    )
    forecast = ArimaSearch().fit(costs).predict(2)
    assert np.isfinite(forecast).all(axis=None)
    assert forecast.loc[1, ["flat", "line", "zigzag"]].tolist() == pytest.approx([5, 1.02**30, 1], rel=0.01)


@pytest.mark.parametrize(
    ("rows", "value", "message"),
    [(10, np.nan, "gap"), (29, np.nan, "gap"), (3, 0, "positive"), (slice(15), np.nan, "needs 18")],
)
def test_a_bad_series_is_named(rows, value, message):
    costs = walks(0)
    costs.iloc[rows, 2] = value
    with pytest.raises(BdlearnError, match=f"Series 2 .*{message}"):
        ArimaSearch().fit(costs)


MONTHS = pd.date_range("2022-01-01", periods=30, freq="MS")
RISING = pd.DataFrame({"cost": np.linspace(100, 259, 30)})
LAST_VALUE = [(0, 1, 0)]


@pytest.mark.parametrize(
    "dates",
    [
        MONTHS,
        MONTHS.to_period(),
        MONTHS.date,
        MONTHS.strftime("%Y-%m"),
        MONTHS.strftime("%b %Y"),
        MONTHS.strftime("%d/%m/%Y"),
        MONTHS.to_period().asfreq("Q")[0] + np.arange(30),
        pd.Index(100 * MONTHS.year + MONTHS.month, name="month"),
        pd.date_range("2022-01-01", periods=30, freq="BME"),
        pd.bdate_range("2024-12-02", periods=32).drop(["2024-12-25", "2024-12-26"]),
        np.arange(1995, 2025),
    ],
)
def test_dated_rows_may_come_in_any_order(dates):
    costs = RISING.set_axis(dates).astype("Float64")
    for rows in (costs[::-1], costs.sample(frac=1, random_state=0)):
        assert ArimaSearch(LAST_VALUE).fit(rows).predict().loc[1, "cost"] == pytest.approx(259)


def test_dates_may_be_a_column_and_row_numbers_are_not_dates():
    for rows in (RISING.assign(month=MONTHS)[::-1], RISING.set_axis(range(30, 0, -1))):
        assert ArimaSearch(LAST_VALUE).fit(rows).predict().loc[1, "cost"] == pytest.approx(259)


@pytest.mark.parametrize(
    ("costs", "cause"),
    [
        (RISING.set_axis(MONTHS).drop(MONTHS[5]), "2022-05-01.* to 2022-07-01"),
        (RISING.set_axis(MONTHS[[0, *range(29)]]), "twice"),
        (RISING.set_axis([pd.NaT, *MONTHS[1:]]), "no date"),
        (RISING.assign(month=MONTHS.astype(str)), "month must hold numbers"),
    ],
)
def test_uneven_dates_are_named(costs, cause):
    with pytest.raises(BdlearnError, match=cause):
        ArimaSearch(LAST_VALUE).fit(costs)
