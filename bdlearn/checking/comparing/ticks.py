"""Read a place on an axis as a reader does: by the ticks."""

import numpy as np
import pandas as pd
from matplotlib.axis import Axis
from matplotlib.category import StrCategoryLocator
from matplotlib.dates import DateLocator, num2date
from matplotlib.ticker import FixedFormatter, FixedLocator, NullFormatter, NullLocator

from bdlearn.checking.comparing.names import as_number


class Ticks:
    def __init__(self, axis: Axis, shown: bool) -> None:
        locator, formatter = axis.get_major_locator(), axis.get_major_formatter()
        self.dated = isinstance(locator, DateLocator)
        self.freq = getattr(locator, "freq", None)  # pandas counts months, say, and not days
        self.words: dict[float, str] | None = None  # None: a scale, on which a place is its own number
        if not shown or isinstance(locator, NullLocator) or isinstance(formatter, NullFormatter):
            self.words = {}
        elif isinstance(locator, FixedLocator | StrCategoryLocator) or isinstance(formatter, FixedFormatter):
            places = list(map(float, axis.get_majorticklocs()))
            texts = zip(places, map(str, formatter.format_ticks(places)), strict=True)
            words = {place: text for place, text in texts if text.strip()}
            if not words or any(as_number(text) != round(place, 9) for place, text in words.items()):
                self.words = words

    def names(self, places: np.ndarray, series: list[str]) -> list[str]:
        """A tick names the nearest mark of each series, or the nearest few if they stand in one place."""
        if self.words is None:
            return self._numbers(places, series)
        if not self.words:
            return [""] * len(places)
        ticks = np.array(sorted(self.words))
        # A tick on the edge between two marks belongs to the one that starts there.
        nearest = ticks[np.searchsorted((ticks[1:] + ticks[:-1]) / 2, places - 1e-6)]
        gaps = np.abs(places - 1e-6 - nearest)
        least: dict[tuple[float, str], float] = {}
        for tick, own, gap in zip(nearest, series, gaps, strict=True):
            least[tick, own] = min(gap, least.get((tick, own), gap))
        return [
            self.words[tick] if gap <= least[tick, own] or gap < 0.45 else ""
            for tick, own, gap in zip(nearest, series, gaps, strict=True)
        ]

    def _numbers(self, places: np.ndarray, series: list[str]) -> list[str]:
        if self.dated:
            return [f"{date:%Y-%m-%d %H:%M}" for date in num2date(places)]
        whole = np.round(places)
        if self.freq:
            return [str(pd.Period(ordinal=int(place), freq=self.freq)) for place in whole]
        side_by_side = len(set(zip(whole, series, strict=True))) == len(places) > len(set(whole))
        return [f"{place + 0:.10g}" for place in (whole if side_by_side else places.round(9))]

    def are_categories(self, places: np.ndarray) -> bool:
        """Whether marks at these places stand at the first, second, third... name along the axis."""
        slots = np.unique(np.round(places))
        counted = len(slots) > 1 and slots[0] in (0, 1) and bool(np.all(np.diff(slots) == 1))
        return counted and bool(self.words) and all(place == round(place) for place in self.words or ())

    def numbers_at(self, places: np.ndarray) -> np.ndarray | None:
        """The numbers that the ticks show, where each place has one: 50, 100 and 200 drawn as categories."""
        words = self.words or {}
        numbers = np.array([as_number(words.get(place, "")) for place in places], dtype=float)
        return None if np.isnan(numbers).any() else numbers
