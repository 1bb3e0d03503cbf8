import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import curve_fit

from bdlearn.data import simulate_trades, true_curves, true_variance


def last_prices(seed):
    return simulate_trades(seed).pivot(index="time", columns="symbol", values="price").resample("1s").last()


@pytest.fixture(scope="module")
def mean_realised_variance():
    days = [(np.log(last_prices(seed).ffill()).diff() ** 2).resample("1min").sum() for seed in range(20)]
    return (sum(days) / len(days)).reset_index(drop=True)


def test_a_seed_is_a_day():
    pd.testing.assert_frame_equal(simulate_trades(3), simulate_trades(3))
    assert not simulate_trades(3).equals(simulate_trades(4))


@settings(max_examples=8)
@given(st.integers(0, 2**32))
def test_every_day_is_a_valid_tape(seed):
    trades = simulate_trades(seed)
    assert trades["time"].is_monotonic_increasing
    assert not trades.duplicated(["time", "symbol"]).any()
    assert (trades[["price", "size"]] > 0).all(axis=None)
    np.testing.assert_allclose(trades["price"] * 100, (trades["price"] * 100).round(), rtol=0, atol=1e-6)
    for _, times in trades.groupby("symbol")["time"]:
        assert list(times.iloc[[0, -1]].dt.strftime("%H:%M:%S")) == ["09:30:00", "15:59:59"]


def test_many_seconds_have_no_trade():
    empty = last_prices(0).isna().mean()
    assert 0.2 < empty["JOLT"] < empty["LULL"] < 0.7


def test_true_variance_follows_the_true_curves():
    for symbol, (A, alpha, c) in true_curves().iterrows():
        np.testing.assert_allclose(true_variance()[symbol], A / (alpha * np.arange(390) + 1) + c)


def test_scipy_recovers_the_volatile_curve(mean_realised_variance):
    def curve(t, A, alpha, c):
        return A / (alpha * t + 1) + c

    variance = mean_realised_variance["JOLT"]
    fitted, _ = curve_fit(curve, variance.index, variance, p0=[1e-5, 0.5, 1e-6], sigma=variance)
    np.testing.assert_allclose(fitted, true_curves().loc["JOLT"], rtol=0.1)


def test_the_tick_inflates_the_calm_stock_alone(mean_realised_variance):
    ratio = mean_realised_variance.sum() / true_variance().sum()
    assert ratio["JOLT"] == pytest.approx(1, abs=0.03)
    assert 1.1 < ratio["LULL"] < 1.3
