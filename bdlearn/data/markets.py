"""Real US market and economic series. No row says when its figure was published: that is left to the user."""

import pandas as pd

from bdlearn.data.packaged import packaged_csv, r_dataset


def load_sp500_index() -> pd.Series:
    """Daily closes of the S&P 500, January 1950 to December 2018. It is a price index: no dividends."""
    days = r_dataset("openintro", "sp500_1950_2018")
    dates = pd.DatetimeIndex(pd.to_datetime(days["Date"]), name="date")
    return pd.Series(days["Close"].round(2).to_numpy(), dates, name="close")


def load_market_returns() -> pd.DataFrame:
    """Monthly returns as fractions, July 1926 to November 2018, each dated the first day of its month.

    `market` is all listed US shares, weighted by value, with dividends. `cash` is the one-month Treasury bill.
    """
    factors = _monthly("frenchdata/frenchdata", "%Y%m") / 100
    return pd.DataFrame({"market": factors["Mkt-RF"] + factors["RF"], "cash": factors["RF"]})


def load_core_cpi() -> pd.Series:
    """US consumer prices without food and energy, 1957 to November 2018: seasonally adjusted, as later revised.

    Each figure is dated the first day of the month that it describes, weeks before it was published.
    """
    return _monthly("core_cpi/core-cpi", "%m/%d/%Y")["CPILFESL"].rename("cpi")


def load_bond_yields() -> pd.DataFrame:
    """Moody's `aaa` and `baa` corporate bond yields in per cent, 1919 to 2018.

    Each figure is the average over a month, and is dated the first day of that month.
    """
    return _monthly("default/default", "%m/%d/%Y").rename(columns=str.lower)


def _monthly(name: str, date_format: str) -> pd.DataFrame:
    table = packaged_csv("arch", f"arch/data/{name}.csv.gz")
    months = pd.to_datetime(table.pop("Date").astype(str), format=date_format)
    return table.set_index(months.rename("month"))
