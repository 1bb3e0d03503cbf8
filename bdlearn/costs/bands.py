"""A band for every part, whatever the state of its history. Tables have a row a month and a column a part."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from bdlearn.forecasting import ArimaSearch

LEVEL = 0.95
BAND_NEEDS = 3  # costs
MOST_GAPS = 1 / 3
SMALLEST_SPIKE = np.log(1.25)
SPIKE_SPREADS = 5


@dataclass(frozen=True)
class Bands:
    centre: pd.DataFrame  # the forecast of the log cost
    reach: pd.DataFrame  # from the centre to either edge of the textbook band
    treatment: pd.DataFrame  # a row a part


def remove_spikes(costs: pd.DataFrame) -> pd.DataFrame:
    """Replace a cost that is far from the median of the five months around it by that median.

    Far means a factor of over 1.25, and over five times the part's usual monthly change. A lasting step
    carries the median with it, and stays.
    """
    logs = np.log(costs)
    local = logs.rolling(5, center=True, min_periods=3).median()
    usual_change = 1.4826 * logs.diff().abs().median()  # the standard deviation, were the changes normal
    spike = (logs - local).abs() > (SPIKE_SPREADS * usual_change).clip(lower=SMALLEST_SPIKE)
    return costs.mask(spike, np.exp(local))


def make_bands(history: pd.DataFrame, steps: int, **search_options: Any) -> Bands:
    """Bands for the `steps` months after `history`, whose costs are positive or NaN."""
    search = ArimaSearch(horizon=steps, **search_options)
    cleaned = remove_spikes(history)
    logs = np.log(cleaned)
    count, span = history.count(), history.ffill().count()
    constant = logs.max() - logs.min() < 1e-9
    gappy = (span - count > MOST_GAPS * span) | history.iloc[-1].isna()
    reasons = {
        "no band: too few costs": count < BAND_NEEDS,
        "last value: constant": constant,
        "last value: short history": span < search.periods_needed,
        "last value: gaps": gappy,
    }
    method = pd.Series(np.select(list(reasons.values()), list(reasons), "ARIMA"), history.columns)
    centre, reach = _last_value(logs, steps)
    order = pd.Series("", history.columns)
    if len(parts := method.index[method == "ARIMA"]):
        filled = np.exp(logs[parts].interpolate())
        forecast, error = search.fit(filled).predict_log(steps)
        is_arima = np.broadcast_to(method == "ARIMA", centre.shape)
        centre = centre.mask(is_arima, forecast)
        reach = reach.mask(is_arima, stats.norm.ppf((1 + LEVEL) / 2) * error)
        order[parts] = search.best_order_.map(lambda best: "({}, {}, {})".format(*best))
    spikes = ((cleaned != history) & history.notna()).sum()
    treatment = {"method": method, "order": order, "months": count, "gaps": span - count, "spikes": spikes}
    return Bands(centre, reach, pd.DataFrame(treatment))


def _last_value(logs: pd.DataFrame, steps: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A random walk's band, with Student's t, since the spread may rest on a handful of changes."""
    row_numbers = pd.DataFrame(np.indices(logs.shape)[0], logs.index, logs.columns)
    when = row_numbers.where(logs.notna()).ffill()  # the row of the latest cost
    variance = (logs.ffill().diff() ** 2 / when.diff().where(logs.notna())).mean()
    count = logs.count().where(logs.count() >= BAND_NEEDS)
    ahead = pd.RangeIndex(1, steps + 1, name="step")
    waited = np.add.outer(ahead.to_numpy(), (len(logs) - 1 - when.iloc[-1]).to_numpy())
    reach = stats.t.ppf((1 + LEVEL) / 2, count - 1) * np.sqrt(variance.to_numpy() * waited)
    last = logs.ffill().iloc[-1].where(count.notna()).to_numpy()
    centre = np.tile(last, (steps, 1))
    return pd.DataFrame(centre, ahead, logs.columns), pd.DataFrame(reach, ahead, logs.columns)
