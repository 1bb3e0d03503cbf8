"""A simulated day of trades in two invented stocks, whose variance in every minute is known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

OPEN = pd.Timestamp("2025-03-03 09:30")
MINUTES = 390
TICK = 0.01  # USD
TAIL = 8  # degrees of freedom of the price shocks: fatter tails than a normal's


@dataclass(frozen=True)
class Stock:
    """The variance of the log return in minute t after the open is A / (alpha t + 1) + c."""

    A: float
    alpha: float
    c: float
    first_price: float
    trades_a_minute: float  # once the opening rush is over
    typical_size: float

    def variance(self, minute: np.ndarray) -> np.ndarray:
        return self.A / (self.alpha * minute + 1) + self.c


STOCKS = {
    "JOLT": Stock(A=2e-5, alpha=0.15, c=1e-6, first_price=240.0, trades_a_minute=70, typical_size=60),
    "LULL": Stock(A=2e-6, alpha=0.08, c=1.2e-7, first_price=85.0, trades_a_minute=35, typical_size=90),
}


def simulate_trades(seed: int = 0) -> pd.DataFrame:
    """One row a trade, in time order: `time`, `symbol`, `price` and `size`. Each seed is another day."""
    rng = np.random.default_rng(seed)
    tapes = [_trades(symbol, stock, rng) for symbol, stock in STOCKS.items()]
    return pd.concat(tapes).sort_values("time", kind="stable", ignore_index=True)


def true_curves() -> pd.DataFrame:
    """The `A`, `alpha` and `c` behind the trades, one row a stock."""
    curves = [(symbol, stock.A, stock.alpha, stock.c) for symbol, stock in STOCKS.items()]
    return pd.DataFrame(curves, columns=["symbol", "A", "alpha", "c"]).set_index("symbol")


def true_variance() -> pd.DataFrame:
    """The variance of minutes 0 to 389 before prices are rounded to the tick, one column a stock."""
    minutes = np.arange(MINUTES)
    variances = pd.DataFrame({symbol: stock.variance(minutes) for symbol, stock in STOCKS.items()})
    return variances.rename_axis(index="minute", columns="symbol")


def _trades(symbol: str, stock: Stock, rng: np.random.Generator) -> pd.DataFrame:
    milliseconds = _trade_times(stock, rng)
    # The value keeps moving between trades, so a trade after a long gap brings all of that gap's variance.
    variance_so_far = np.r_[0, stock.variance(np.arange(MINUTES)).cumsum()]
    gap_variance = np.diff(np.interp(milliseconds / 60_000, np.arange(MINUTES + 1), variance_so_far))
    shocks = rng.standard_t(TAIL, len(gap_variance)) * np.sqrt((TAIL - 2) / TAIL)
    value = stock.first_price * np.exp(np.r_[0, (np.sqrt(gap_variance) * shocks).cumsum()])
    return pd.DataFrame(
        {
            "time": (OPEN + pd.to_timedelta(milliseconds, unit="ms")).as_unit("ms"),
            "symbol": symbol,
            "price": (np.round(value / TICK) * TICK).round(2),
            "size": np.ceil(rng.lognormal(np.log(stock.typical_size), 1.1, len(value))).astype(int),
        }
    )


def _trade_times(stock: Stock, rng: np.random.Generator) -> np.ndarray:
    """Milliseconds after the open, with a trade at each bell. Early minutes are busier, and some at random."""
    minutes = np.arange(MINUTES)
    pace = stock.trades_a_minute * (1 + np.exp(-minutes / 30)) * rng.lognormal(0, 0.15, MINUTES)
    starts = np.repeat(minutes * 60_000, rng.poisson(pace))
    return np.unique(np.r_[0, starts + rng.integers(60_000, size=len(starts)), MINUTES * 60_000 - 1])
