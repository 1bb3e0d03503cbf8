"""What a plot shows, as plain data: the form in which it travels from the learner's figure to the judge."""

from typing import TypedDict

import numpy as np

NEAR = 0.01  # what a reader cannot tell apart, as a share of a length or of an axis


class Bars(TypedDict):
    """The bars of one panel, whichever way up they were drawn."""

    spans: np.ndarray  # where each starts and ends, along the axis that it stands on
    lengths: np.ndarray
    places: list[str]  # each one's name on that axis
    series: list[str]  # its name in the legend, or its panel's title
    lying: bool


class Curve(TypedDict):
    """A line, a set of dots, or the edge of a filled area."""

    points: np.ndarray
    joined: bool
    series: str
    places: list[str]  # each point's name, where an axis holds categories
    lying: bool  # whether that is the y axis
    period: float  # how many days a point covers, where pandas drew periods and not dates


class Grid(TypedDict):
    values: np.ndarray
    rows: list[str]
    columns: list[str]


class Drawing(TypedDict):
    bars: list[Bars]
    steps: list[Bars]  # what a stepped line or area would be, if it is a histogram
    traces: list[Curve]
    edges: list[Curve]
    grids: list[Grid]
    labels: list[str]  # of the x and the y axis
