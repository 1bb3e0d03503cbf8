"""Compare bars, and points over categories: marks that each show one number under a name."""

from typing import NamedTuple

import numpy as np

from bdlearn.checking.comparing import names, numbers
from bdlearn.checking.comparing.marks import NEAR, Bars, Curve


class Heights(NamedTuple):
    values: np.ndarray
    places: list[str]
    series: list[str]
    naming: int

    @classmethod
    def of_bars(cls, panels: list[Bars]) -> "Heights":
        """A bar of no length cannot be seen, so it makes no difference whether it was drawn."""
        bars = [
            bar for one in panels for bar in zip(one["lengths"], one["places"], one["series"], strict=True)
        ]
        naming = names.naming([bar[1] for bar in bars], [bar[2] for bar in bars])
        return cls._of([bar for bar in bars if bar[0]])._replace(naming=naming)

    @classmethod
    def of_points(cls, traces: list[Curve]) -> "Heights":
        points: dict[tuple[int, float], tuple[float, str, str]] = {}
        # A line through its own dots shows each point once.
        for trace in traces:
            for number, point in enumerate(trace["points"]):
                place, value = point[::-1] if trace["lying"] else point
                name = trace["places"][number] if trace["places"] else f"{place:.10g}"
                points.setdefault((round(place), value), (value, name, trace["series"]))
        return cls._of(list(points.values()))

    @classmethod
    def _of(cls, marks: list[tuple[float, str, str]]) -> "Heights":
        places, series = [mark[1] for mark in marks], [mark[2] for mark in marks]
        return cls(np.array([mark[0] for mark in marks]), places, series, names.naming(places, series))

    @property
    def names(self) -> list[str]:
        if len(set(self.series)) == 1:
            return self.places
        return [f"{place} {series}".strip() for place, series in zip(self.places, self.series, strict=True)]


def heights_fault(got: Heights, expected: Heights, marks: str, same_words: bool) -> str | None:
    if len(got.values) != len(expected.values):
        return f"There are too {'many' if len(got.values) > len(expected.values) else 'few'} {marks}."
    if not numbers.agree(np.sort(got.values), np.sort(expected.values), NEAR):
        return f"The {marks} do not show the expected values."
    if len(got.values) < 2 or got.naming < expected.naming:
        return None
    counterparts = np.sort(got.values)[expected.values.argsort().argsort()]
    fits = np.isclose(got.values, counterparts[:, None], rtol=NEAR, atol=0)
    if names.misplaced(got.names, expected.names, fits, same_words):
        return f"The values are right, but the {marks} have the wrong names."
    return None
