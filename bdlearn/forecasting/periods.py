"""Put a table of series in order of time, and refuse one whose rows are not evenly spaced."""

import re
import warnings
from contextlib import suppress

import numpy as np
import pandas as pd

from bdlearn.support.errors import BdlearnError

NAME_OF_A_TIME = re.compile("year|quarter|month|week|day|date|period|time", re.IGNORECASE)
LONGEST_MARKET_HOLIDAY = 10  # days


def oldest_first(table: pd.DataFrame) -> pd.DataFrame:
    """The dates may be the index or a column. With none, the rows are taken as they come."""
    dated = [
        name for name, kind in table.dtypes.items() if kind.kind == "M" or isinstance(kind, pd.PeriodDtype)
    ]
    if len(dated) == 1:
        table = table.set_index(dated[0])
    faults = []
    for times in _readings(table.index):
        order = times.argsort()
        if not (fault := _unevenness(times[order], table.index[order])):
            return table.iloc[order]
        faults.append(fault)
    if faults:
        raise BdlearnError(
            f"The search needs one row for each period, but {faults[0]}. Mend that, with `resample` perhaps, "
            "or sort the rows and drop the dates to have them taken as they come."
        )
    return table


def _readings(index: pd.Index) -> list[pd.Index]:
    """The index as times: in no way if it holds mere labels, and in two if it is text such as 01/02/2025."""
    if isinstance(index, pd.PeriodIndex):
        return [index.to_timestamp()]
    if index.dtype.kind == "M":
        return [index]
    if index.dtype.kind in "iuf":
        are_years = not isinstance(index, pd.RangeIndex) and index.min() >= 1900 and index.max() <= 2100
        return [index] if are_years or NAME_OF_A_TIME.search(str(index.name)) else []
    readings: list[pd.Index] = []
    for day_first in (False, True):
        with suppress(TypeError, ValueError), warnings.catch_warnings(action="ignore"):
            readings.append(pd.to_datetime(index.astype(str), dayfirst=day_first))
    return [times for times in readings if times.min().year > 1]  # a bare "Jan" is read as the year 1


def _unevenness(times: pd.Index, labels: pd.Index) -> str | None:
    if times.hasnans:
        return "a row has no date"
    if times.has_duplicates:
        return f"{labels[times.duplicated()][0]} occurs twice"
    if len(times) < 3 or (times.dtype.kind != "M" and times.min() > 9999):  # 202412 is next to 202501
        return None
    steps = pd.Series(times).diff().iloc[1:]
    lengths = (steps / steps.median()).to_numpy(dtype=float)
    longest = 1.5  # months differ a little, and so do their last working days
    is_daily = isinstance(times, pd.DatetimeIndex) and steps.median() == pd.Timedelta(days=1)
    if is_daily and times.day_of_week.nunique() < 7:
        longest = LONGEST_MARKET_HOLIDAY
    uneven = np.flatnonzero((lengths > longest) | (lengths < 0.5))
    if not len(uneven):
        return None
    return f"the step from {labels[uneven[0]]} to {labels[uneven[0] + 1]} is unlike the rest"
