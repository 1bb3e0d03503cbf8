import importlib

import pandas as pd
import pytest

from bdlearn.data import load_bond_yields, load_core_cpi, load_market_returns, load_sp500_index


@pytest.mark.parametrize(
    ("load", "first", "last"),
    [
        (load_market_returns, "1926-07", "2018-11"),
        (load_core_cpi, "1957-01", "2018-11"),
        (load_bond_yields, "1919-01", "2018-12"),
    ],
)
def test_a_monthly_series_has_every_month_and_no_gap(load, first, last):
    series = load()
    assert series.index.tolist() == pd.date_range(first, last, freq="MS").tolist()
    assert series.notna().to_numpy().all()


def test_the_index_is_in_date_order_and_falls_most_on_black_monday():
    close = load_sp500_index()
    assert close.index.is_monotonic_increasing and close.index.is_unique
    assert close.pct_change().idxmin() == pd.Timestamp("1987-10-19")
    assert close["1987-10-19"] == pytest.approx(224.84)


def test_the_market_return_is_the_index_of_the_same_month_plus_dividends():
    market = load_market_returns().loc["1951":"2017", "market"]
    price_change = load_sp500_index().resample("MS").last().pct_change().loc["1951":"2017"]
    assert market.corr(price_change) > 0.98
    assert 0.025 < 12 * (market - price_change).mean() < 0.04


def test_riskier_bonds_yield_more():
    yields = load_bond_yields()
    assert (yields["baa"] > yields["aaa"]).all()


@pytest.mark.slow
def test_the_files_read_as_arch_reads_them():
    def theirs(name):
        return importlib.import_module(f"arch.data.{name}").load()

    assert load_core_cpi().tolist() == theirs("core_cpi")["CPILFESL"].tolist()
    assert (100 * load_market_returns()["cash"]).tolist() == pytest.approx(
        theirs("frenchdata")["RF"].tolist()
    )


def test_editing_a_series_does_not_change_the_next_one():
    yields = load_bond_yields()
    yields.iloc[0, 0] = -1
    assert load_bond_yields().iloc[0, 0] == 5.35
