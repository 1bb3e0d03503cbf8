"""Choose an ARIMA order for each of many cost series, by its errors from rolling origins."""

from collections.abc import Callable, Iterable, Sequence
from itertools import product
from math import ceil
from typing import Any, Self

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import stats
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from bdlearn.forecasting import arima
from bdlearn.forecasting.arima import Order
from bdlearn.forecasting.periods import oldest_first
from bdlearn.support.errors import BdlearnError

# Simplest first, so that the simpler order wins a tie.
ORDERS: tuple[Order, ...] = tuple(
    sorted(product(range(3), range(2), range(3)), key=lambda order: order[0] + order[2])
)
FEWEST_TO_FIT = 12  # periods before the first origin
BATCH = 400  # series fitted together: enough to keep NumPy busy, few enough to stay in the cache


class ArimaSearch(BaseEstimator):
    """One ARIMA for the logarithm of each column, with the order that has the lowest validation MAPE.

    Every order is refitted at each of the last `origins` cut-offs that leave `horizon` periods to forecast.
    `n_jobs=-1` uses all cores, and gives the same result. `progress` wraps the list of jobs: pass `tqdm`.

    After `fit`: `mape_` (a row an order, a column a series), `best_order_` and `best_mape_`.
    """

    def __init__(
        self,
        orders: Sequence[Order] = ORDERS,
        origins: int = 6,
        horizon: int = 1,
        n_jobs: int | None = None,
        progress: Callable[..., Iterable[Any]] | None = None,
    ) -> None:
        self.orders = orders
        self.origins = origins
        self.horizon = horizon
        self.n_jobs = n_jobs
        self.progress = progress

    @property
    def periods_needed(self) -> int:
        return FEWEST_TO_FIT + self.origins + self.horizon - 1

    def fit(self, X: pd.DataFrame, y: None = None) -> Self:
        """`X` has a row a period and a column a series, which may start late, with NaN.

        Dated rows may come in any order. Rows with no dates must come oldest first.
        """
        X = oldest_first(pd.DataFrame(X))
        self.logs_ = self._logs(X)
        batches = np.array_split(self.logs_, ceil(X.shape[1] / BATCH), axis=1)
        jobs = [
            delayed(_rolling_mape)(batch, order, self.origins, self.horizon)
            for order in self.orders
            for batch in batches
        ]
        results = Parallel(self.n_jobs, return_as="generator")(jobs)
        if self.progress:
            results = self.progress(results, total=len(jobs))
        scores = np.concatenate(list(results)).reshape(len(self.orders), -1)
        orders = pd.MultiIndex.from_tuples(self.orders, names=["p", "d", "q"])
        self.mape_ = pd.DataFrame(scores, orders, X.columns)
        self.best_order_, self.best_mape_ = self.mape_.idxmin(), self.mape_.min()
        return self

    def predict(self, steps: int = 1) -> pd.DataFrame:
        """The median forecast: a row for each of the next `steps` periods, a column a series."""
        return np.exp(self.predict_log(steps)[0])

    def predict_interval(self, steps: int = 1, level: float = 0.95) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The lower and upper edges of the textbook band, which takes the model to be right."""
        if not 0 < level < 1:
            raise BdlearnError("Give the level as a fraction, such as 0.95.")
        centre, error = self.predict_log(steps)
        reach = stats.norm.ppf((1 + level) / 2) * error
        return np.exp(centre - reach), np.exp(centre + reach)

    def predict_log(self, steps: int = 1) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The forecast of the logarithm, and its standard error, from each best order refitted on all periods."""
        check_is_fitted(self)
        if steps < 1:
            raise BdlearnError("Ask for at least one step.")
        both = np.empty((2, steps, len(self.best_order_)))
        for order in set(self.best_order_):
            chosen = np.array([best == order for best in self.best_order_])
            both[:, :, chosen] = arima.forecast(self.logs_[:, chosen], order, steps)
        centre, error = (
            pd.DataFrame(values, pd.RangeIndex(1, steps + 1, name="step"), self.mape_.columns)
            for values in both
        )
        return centre, error

    def _logs(self, X: pd.DataFrame) -> np.ndarray:
        """Each series moved up to start in row 0, which is how `arima.forecast` takes them."""
        if X.empty or not self.orders or min(self.origins, self.horizon) < 1:
            raise BdlearnError("The search needs at least one series, order, origin and step of horizon.")
        for name, kind in X.infer_objects().dtypes.items():
            if kind.kind not in "iuf" and pd.to_numeric(X[name].dropna(), errors="coerce").isna().any():
                raise BdlearnError(
                    f"Series {name} must hold numbers. If it holds the dates, make it the index."
                )
        values = np.where(X.isna(), np.nan, X).astype(float)
        started = (~np.isnan(values)).cumsum(axis=0) > 0
        needed = self.periods_needed
        faults = {
            "has a gap. Fill it first": (started & np.isnan(values)).any(axis=0),
            "must be positive and finite to have a logarithm": ((values <= 0) | np.isinf(values)).any(axis=0),
            f"is too short: this search needs {needed} periods": started.sum(axis=0) < needed,
        }
        for fault, faulty in faults.items():
            if faulty.any():
                raise BdlearnError(f"Series {X.columns[faulty.argmax()]} {fault}.")
        return np.log(np.take_along_axis(values, np.argsort(~started, axis=0, kind="stable"), axis=0))


def _rolling_mape(logs: np.ndarray, order: Order, origins: int, horizon: int) -> np.ndarray:
    """Each (origin, series) pair becomes a column of its own, blank from its origin on."""
    cuts = ((~np.isnan(logs)).sum(axis=0) - horizon - np.arange(origins)[:, np.newaxis]).ravel()
    copies = np.tile(logs, origins)
    known = np.where(np.arange(len(logs))[:, np.newaxis] < cuts, copies, np.nan)
    predicted, _ = arima.forecast(known[: cuts.max()], order, horizon)
    actual = np.take_along_axis(copies, cuts + np.arange(horizon)[:, np.newaxis], axis=0)
    return np.abs(np.expm1(predicted - actual)).reshape(horizon * origins, -1).mean(axis=0)
