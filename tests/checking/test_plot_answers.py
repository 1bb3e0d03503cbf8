"""Right and wrong drawings of the same data, by every library that a learner may use."""

import json

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import plotnine as p9
import pytest
import seaborn as sns
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from sklearn.metrics import ConfusionMatrixDisplay

from bdlearn.authoring import Exercise, Plot
from bdlearn.checking import plain
from bdlearn.checking.comparing import names
from bdlearn.checking.comparing.figures import read_plot
from bdlearn.checking.kinds.base import Case
from bdlearn.support.errors import BdlearnError

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore")]
RIGHT = None
rng = np.random.default_rng(0)


def ax(x="x", y="y"):
    axes = Figure().subplots()
    axes.set(xlabel=x, ylabel=y)
    return axes


def mpl(*steps, x="x", y="y"):
    """Axes after each step, which is a method's name, its arguments and perhaps a dictionary of options."""
    axes = ax(x, y)
    for method, *arguments in steps:
        options = arguments.pop() if arguments and isinstance(arguments[-1], dict) else {}
        getattr(axes, method)(*arguments, **options)
    return axes


def gg(data, *parts, **mapping):
    return sum(parts, p9.ggplot(data, p9.aes(**mapping)))


def seen(plot):
    return plain.decode(json.loads(json.dumps(plain.encode(read_plot(plot)))))


@pytest.fixture(autouse=True)
def never_rendered(monkeypatch):
    """The grader neither lays a figure out nor draws it. seaborn's heat map only draws to turn its ticks."""
    monkeypatch.setattr(Figure, "tight_layout", lambda *arguments, **options: None)
    monkeypatch.setattr(Figure, "draw", lambda *arguments, **options: None)
    yield
    plt.close("all")


def assert_told(kind, solution, drawing, told):
    expected, got = seen(solution), seen(drawing)
    fault = kind.fault(got, expected, Case())
    assert fault is None if told is RIGHT else told in fault.summary
    if told is RIGHT:
        assert kind.form_fault(got, kind.form(expected)) is None


def each(cases):
    return pytest.mark.parametrize("draw, told", cases.values(), ids=cases)


BANDS = ["(17, 25]", "(25, 30]", "(30, 40]", "(40, 60]"]
SHARE = pd.Series([0.24, 0.13, -0.1, 0.42], index=BANDS, name="share")
SHARES = SHARE.rename_axis("age").reset_index()
WORDED = ["18-25", "26–30", "31 to 40", "over 40"]
MOVED = SHARES.assign(age=np.roll(BANDS, 1))
AT = np.arange(4)
ON_BARS = [("text", place, 0, name) for place, name in enumerate(["young", "b", "c", "old"])]
# fmt: off
BARS = {
    "lying": (lambda: mpl(("barh", BANDS, SHARE)), RIGHT),
    "sorted": (lambda: SHARE.sort_values().plot.barh(ax=ax(), xlabel="x", ylabel="y"), RIGHT),
    "table with a legend": (lambda: SHARES.plot.bar(x="age", ax=ax(), ylabel="y"), RIGHT),
    "ticks set by hand": (lambda: mpl(("bar", AT * 10, SHARE), ("set_xticks", AT * 10, BANDS)), RIGHT),
    "from the edge": (lambda: mpl(("bar", BANDS, SHARE, {"align": "edge", "width": 1})), RIGHT),
    "reworded": (lambda: mpl(("bar", WORDED, SHARE)), RIGHT),
    "own words": (lambda: mpl(("bar", ["students", "young", "settled", "older"], SHARE)), RIGHT),
    "at the middles": (lambda: mpl(("bar", [21, 27.5, 35, 50], SHARE)), RIGHT),
    "named in a legend": (lambda: mpl(("bar", AT, SHARE, {"label": BANDS, "color": list("rgbk")}), ("legend",)), RIGHT),
    "named on the bars": (lambda: mpl(("bar", AT, SHARE), *ON_BARS), RIGHT),
    "with guides": (lambda: mpl(("bar", BANDS, SHARE), ("axvspan", 0, 1), ("axhline", 0.2)), RIGHT),
    "seaborn": (lambda: sns.barplot(SHARES, x="age", y="share", ax=ax()), RIGHT),
    "seaborn hue": (lambda: sns.barplot(SHARES, y="age", x="share", hue="age", legend=True, ax=ax()), RIGHT),
    "catplot": (lambda: sns.catplot(SHARES, x="age", y="share", kind="bar"), RIGHT),
    "plotnine": (lambda: gg(SHARES, p9.geom_col(), x="age", y="share", fill="age"), RIGHT),
    "plotnine flipped": (lambda: gg(SHARES, p9.geom_col(), p9.coord_flip(), x="age", y="share"), RIGHT),
    "plotnine's figure": (lambda: gg(SHARES, p9.geom_col(), x="age", y="share").draw(), RIGHT),
    "reversed": (lambda: mpl(("bar", BANDS[::-1], SHARE)), "wrong names"),
    "reworded and swapped": (lambda: mpl(("barh", [WORDED[1], WORDED[0], *WORDED[2:]], SHARE)), "wrong names"),
    "middles reversed": (lambda: mpl(("bar", [50, 35, 27.5, 21], SHARE)), "wrong names"),
    "seaborn moved": (lambda: sns.barplot(MOVED, x="age", y="share", ax=ax()), "wrong names"),
    "plotnine moved": (lambda: gg(MOVED, p9.geom_col(), p9.coord_flip(), x="age", y="share"), "wrong names"),
    "positions": (lambda: mpl(("bar", AT, SHARE)), "its name"),
    "row numbers": (lambda: SHARES["share"].plot.bar(ax=ax(), xlabel="x", ylabel="y"), "its name"),
    "no ticks": (lambda: mpl(("bar", BANDS, SHARE), ("set_xticks", [])), "its name"),
    "ticks hidden": (lambda: mpl(("bar", BANDS, SHARE), ("tick_params", {"labelbottom": False})), "its name"),
    "sign lost": (lambda: mpl(("bar", BANDS, SHARE.abs())), "expected values"),
    "one short": (lambda: mpl(("bar", BANDS[:3], SHARE[:3])), "too few"),
    "a line": (lambda: mpl(("plot", BANDS, SHARE)), "needs bars"),
    "plotnine unlabelled": (lambda: gg(SHARES, p9.geom_col(), p9.labs(y=""), x="age", y="share"), "the y axis"),
}
# fmt: on


@each(BARS)
def test_bars(draw, told):
    assert_told(Plot(), mpl(("bar", BANDS, SHARE)), draw(), told)


SALES = pd.DataFrame({"north": [3.0, 5, 8], "south": [4.0, 2, 7]}, index=[2021, 2022, 2023])
LONG_SALES = SALES.rename_axis("year").reset_index().melt("year", var_name="region")
SWAPPED_SALES = LONG_SALES.assign(region=LONG_SALES["region"].to_numpy()[::-1])
BESIDE = [("bar", SALES.index + shift, SALES[name], 0.4) for name, shift in [("north", -0.2), ("south", 0.2)]]
BY_YEAR = {"x": "year", "y": "value"}
DODGE = {"x": "year", "y": "value", "fill": "region"}
# fmt: off
GROUPED = {
    "stacked": (lambda: SALES.plot.barh(stacked=True, ax=ax(), xlabel="x", ylabel="y"), RIGHT),
    "roles exchanged": (lambda: SALES.T.plot.bar(ax=ax(), xlabel="x", ylabel="y"), RIGHT),
    "by hand": (lambda: mpl(*BESIDE, ("legend", ["North", "South"])), RIGHT),
    "seaborn": (lambda: sns.barplot(LONG_SALES, x="year", y="value", hue="region", ax=ax()), RIGHT),
    "catplot hue": (lambda: sns.catplot(LONG_SALES, x="year", y="value", hue="region", kind="bar"), RIGHT),
    "catplot panels": (lambda: sns.catplot(LONG_SALES, x="year", y="value", col="region", kind="bar"), RIGHT),
    "plotnine": (lambda: gg(LONG_SALES, p9.geom_col(position="dodge"), **DODGE), RIGHT),
    "plotnine panels": (lambda: gg(LONG_SALES, p9.geom_col(), p9.facet_wrap("region"), x="year", y="value"), RIGHT),
    "legend swapped": (lambda: mpl(*BESIDE, ("legend", ["South", "North"])), "wrong names"),
    "catplot swapped": (lambda: sns.catplot(SWAPPED_SALES, **BY_YEAR, col="region", kind="bar"), "wrong names"),
    "plotnine swapped": (lambda: gg(SWAPPED_SALES, p9.geom_col(position="dodge"), **DODGE), "wrong names"),
    "no legend": (lambda: mpl(*BESIDE), "its name"),
}
# fmt: on


@each(GROUPED)
def test_grouped_bars(draw, told):
    assert_told(Plot(), SALES.plot.bar(ax=ax(), xlabel="x", ylabel="y"), draw(), told)


WORDS, SCORES = ["great", "love", "not", "greatest"], [90, 50, 50, 12]
RANKINGS = {
    "standing": (lambda: mpl(("bar", WORDS, SCORES), x=""), RIGHT),
    "tied either way": (lambda: mpl(("barh", ["'Great'", "not", "love", "greatest"], SCORES)), RIGHT),
    "standing, names labelled": (lambda: mpl(("bar", WORDS, SCORES), y=""), "label the y axis"),
    "lying, names labelled": (lambda: mpl(("barh", WORDS, SCORES), x=""), "label the x axis"),
    "other words": (lambda: mpl(("barh", ["able", "about", "add", "after"], SCORES)), "wrong names"),
    "like words swapped": (lambda: mpl(("barh", WORDS[::-1], SCORES)), "wrong names"),
}


@each(RANKINGS)
def test_names_that_are_data(draw, told):
    assert_told(Plot(names="same"), mpl(("barh", WORDS, SCORES), y=""), draw(), told)


DEPTHS = np.array([1, 2, 4, 8, 16])
ERRORS = pd.DataFrame({"training": [9.0, 7, 5, 3, 1], "validation": [9.5, 8, 7, 7.5, 9]}, index=DEPTHS)
LONG = ERRORS.rename_axis("depth").reset_index().melt("depth", var_name="rows")
SWAPPED = LONG.assign(rows=LONG["rows"].to_numpy()[::-1])
TWO = [("plot", DEPTHS, ERRORS[name]) for name in ERRORS]
DASHED = [("plot", DEPTHS, ERRORS["training"], "k-"), ("plot", DEPTHS, ERRORS["validation"], "k--")]
FILLED = [("fill_between", DEPTHS, ERRORS[name], {"label": name, "alpha": 0.3}) for name in ERRORS]
BY_DEPTH, LEGEND = {"x": "depth", "y": "value"}, ("legend", list(ERRORS))
# fmt: off
LINES = {
    "pandas": (lambda: ERRORS.iloc[:, ::-1].plot(ax=ax(), xlabel="x", logx=True), RIGHT),
    "reworded": (lambda: mpl(*TWO, ("legend", ["Train RMSE", "Test RMSE"])), RIGHT),
    "own words": (lambda: mpl(*TWO, ("legend", ["fitted values", "not used in training"])), RIGHT),
    "dashes": (lambda: mpl(*DASHED, LEGEND), RIGHT),
    "written beside": (lambda: mpl(*TWO, ("text", 16, 9, "valid"), ("annotate", "train", (16, 1))), RIGHT),
    "filled": (lambda: mpl(*FILLED, ("legend",)), RIGHT),
    "categories": (lambda: mpl(("plot", DEPTHS.astype(str), ERRORS.to_numpy()), LEGEND), RIGHT),
    "numbered ticks": (lambda: mpl(("plot", ERRORS.to_numpy()), ("set_xticks", range(5), DEPTHS), LEGEND), RIGHT),
    "lineplot": (lambda: sns.lineplot(LONG, **BY_DEPTH, hue="rows", marker="o", ax=ax()), RIGHT),
    "lineplot styles": (lambda: sns.lineplot(LONG, **BY_DEPTH, style="rows", ax=ax()), RIGHT),
    "scatterplot": (lambda: sns.scatterplot(LONG, **BY_DEPTH, hue="rows", ax=ax()), RIGHT),
    "scatterplot shapes": (lambda: sns.scatterplot(LONG, **BY_DEPTH, style="rows", ax=ax()), RIGHT),
    "plotnine shapes": (lambda: gg(LONG, p9.geom_point(), **BY_DEPTH, shape="rows"), RIGHT),
    "shapes swapped": (lambda: sns.scatterplot(SWAPPED, **BY_DEPTH, style="rows", ax=ax()), "wrong names"),
    "pointplot": (lambda: sns.pointplot(LONG, **BY_DEPTH, hue="rows", ax=ax()), RIGHT),
    "relplot": (lambda: sns.relplot(LONG, **BY_DEPTH, hue="rows", kind="line"), RIGHT),
    "relplot panels": (lambda: sns.relplot(LONG, **BY_DEPTH, col="rows", kind="line"), RIGHT),
    "plotnine": (lambda: gg(LONG, p9.geom_line(), p9.scale_x_log10(), **BY_DEPTH, color="rows"), RIGHT),
    "plotnine dashes": (lambda: gg(LONG, p9.geom_line(), p9.scale_y_reverse(), **BY_DEPTH, linetype="rows"), RIGHT),
    "plotnine factor": (lambda: gg(LONG, p9.geom_point(), x="factor(depth)", y="value", color="rows"), RIGHT),
    "legend swapped": (lambda: mpl(*TWO, ("legend", ["validation", "training"])), "wrong names"),
    "reworded and swapped": (lambda: mpl(*TWO, ("legend", ["Test RMSE", "Train RMSE"])), "wrong names"),
    "dashes swapped": (lambda: mpl(*DASHED, ("legend", ["val", "train"])), "wrong names"),
    "written swapped": (lambda: mpl(*TWO, ("text", 16, 1, "valid"), ("text", 16, 9, "train")), "wrong names"),
    "lineplot swapped": (lambda: sns.lineplot(SWAPPED, **BY_DEPTH, hue="rows", ax=ax()), "wrong names"),
    "relplot swapped": (lambda: sns.relplot(SWAPPED, **BY_DEPTH, hue="rows"), "wrong names"),
    "plotnine swapped": (lambda: gg(SWAPPED, p9.geom_line(), **BY_DEPTH, color="rows"), "wrong names"),
    "no legend": (lambda: mpl(*TWO), "legend"),
    "legend not shown": (lambda: ERRORS.plot(ax=ax(), xlabel="x", legend=False), "legend"),
    "ticks reversed": (lambda: mpl(("plot", DEPTHS[::-1].astype(str), ERRORS.to_numpy()), LEGEND), "x values are not"),
    "positions": (lambda: mpl(("plot", ERRORS.to_numpy()), LEGEND), "x only counts"),
    "flipped": (lambda: gg(LONG, p9.geom_line(), p9.coord_flip(), **BY_DEPTH, color="rows"), "swapped"),
}
# fmt: on


@each(LINES)
def test_lines(draw, told):
    assert_told(Plot(), mpl(*TWO, LEGEND), draw(), told)


def test_optional_names_may_be_left_out_but_not_be_wrong():
    assert_told(Plot(names="optional"), mpl(*TWO, LEGEND), mpl(*TWO), RIGHT)
    assert_told(Plot(names="optional"), mpl(*TWO, LEGEND), LINES["legend swapped"][0](), "wrong names")
    with pytest.raises(BdlearnError, match="optional"):
        Exercise("a.b", Plot(names=False))


def test_a_band_of_uncertainty_is_not_asked_for():
    twice = pd.concat([LONG, LONG.assign(value=LONG["value"] + 1)]).query("rows == 'training'")
    assert_told(
        Plot(), sns.lineplot(twice, **BY_DEPTH, ax=ax()), mpl(("plot", ERRORS["training"] + 0.5)), RIGHT
    )


def test_a_line_over_names():
    solution = mpl(("plot", BANDS, SHARE))
    assert_told(Plot(), solution, mpl(("scatter", SHARE[::-1], WORDED[::-1])), RIGHT)
    assert_told(Plot(), solution, SHARE.plot(ax=ax(), xlabel="x"), RIGHT)
    assert_told(Plot(), solution, mpl(("plot", BANDS[::-1], SHARE)), "wrong names")
    assert_told(Plot(), solution, mpl(("plot", AT, SHARE)), "its name")


@pytest.mark.parametrize("freq", ["ME", "B", "h"])
def test_dates_are_dates_however_pandas_counts_them(freq):
    prices = pd.Series(rng.normal(size=24).cumsum(), pd.date_range("2024-01-01", periods=24, freq=freq))
    by_pandas, by_hand = prices.plot(ax=ax(), xlabel="x"), mpl(("plot", prices.index, prices))
    assert_told(Plot(), by_pandas, by_hand, RIGHT)
    assert_told(Plot(), by_hand, by_pandas, RIGHT)
    assert_told(Plot(), by_pandas, mpl(("plot", prices.index, prices[::-1])), "not on the plot")


RETURNS = pd.DataFrame(rng.standard_t(4, (1200, 4)), columns=["JPM", "CVX", "KO", "PG"])
RETURNS += rng.normal(size=(1200, 1)) * [1.0, 0.9, 0.3, -0.5]
JPM = RETURNS["JPM"]
# fmt: off
HISTOGRAMS = {
    "sideways": (lambda: mpl(("hist", JPM, {"orientation": "horizontal"})), RIGHT),
    "sideways outline": (lambda: mpl(("hist", JPM, {"orientation": "horizontal", "histtype": "stepfilled"})), RIGHT),
    "thin bars": (lambda: mpl(("hist", JPM, 40, {"rwidth": 0.7})), RIGHT),
    "uneven density": (lambda: mpl(("hist", JPM, JPM.quantile(np.linspace(0, 1, 12)), {"density": True})), RIGHT),
    "round range": (lambda: mpl(("hist", JPM, 30, (-8, 8))), RIGHT),
    "rounded data": (lambda: mpl(("hist", JPM.round(2), 200)), RIGHT),
    "pandas": (lambda: RETURNS.hist("JPM", ax=ax()), RIGHT),
    "histplot": (lambda: sns.histplot(y=JPM, stat="percent", ax=ax()), RIGHT),
    "histplot with a curve": (lambda: sns.histplot(JPM, kde=True, bins=20, ax=ax()), RIGHT),
    "histplot steps": (lambda: sns.histplot(JPM, element="step", ax=ax()), RIGHT),
    "histplot outline": (lambda: sns.histplot(JPM, element="step", fill=False, ax=ax()), RIGHT),
    "displot": (lambda: sns.displot(RETURNS, x="JPM", bins=15), RIGHT),
    "plotnine flipped": (lambda: gg(RETURNS, p9.geom_histogram(bins=25), p9.coord_flip(), x="JPM"), RIGHT),
    "plotnine log": (lambda: gg(RETURNS, p9.geom_histogram(bins=25), p9.scale_y_log10(), x="JPM"), RIGHT),
    "a like share": (lambda: mpl(("hist", RETURNS["CVX"])), "other data"),
    "a like share, sideways": (lambda: sns.histplot(RETURNS, y="CVX", bins=12, ax=ax()), "other data"),
    "half the days": (lambda: mpl(("hist", JPM[:600], 30)), "other data"),
    "cumulative": (lambda: mpl(("hist", JPM, {"cumulative": True})), "other data"),
    "three bins": (lambda: mpl(("hist", JPM, 3)), "five bins"),
    "a density curve": (lambda: sns.kdeplot(JPM, fill=True, ax=ax()), "needs a histogram"),
}
# fmt: on


@each(HISTOGRAMS)
def test_histograms(draw, told):
    assert_told(Plot(histogram=True), mpl(("hist", JPM, 60)), draw(), told)


def test_overlaid_histograms_keep_their_names():
    both = [("hist", RETURNS[name], 25) for name in ("JPM", "KO")]
    kind, solution = Plot(histogram=True), RETURNS[["JPM", "KO"]].plot.hist(bins=30, ax=ax(), xlabel="x")
    assert_told(kind, solution, sns.histplot(RETURNS[["KO", "JPM"]], bins=20, ax=ax()), RIGHT)
    named = [(*step, {"label": name}) for step, name in zip(both, ["KO", "JPM"], strict=True)]
    assert_told(kind, solution, mpl(*named, ("legend",)), "wrong names")


CORR, SHARES_NAMED = RETURNS.corr(), list(RETURNS)
ORDER = ["KO", "JPM", "PG", "CVX"]
CELLS = CORR.rename_axis("a").reset_index().melt("a", var_name="b")
SHUFFLED = np.roll(CORR.to_numpy(), 1, axis=0)
DIVERGING = p9.scale_fill_gradient2(limits=(-1, 1))
TILE = {"x": "a", "y": "b", "fill": "value"}


def named(shares, offset=0.0):
    return [(f"set_{axis}ticks", AT + offset, shares) for axis in "xy"]


# fmt: off
HEAT_MAPS = {
    "pcolor": (lambda: mpl(("pcolor", CORR), *named(SHARES_NAMED, 0.5)), RIGHT),
    "ticks on the edges": (lambda: mpl(("pcolormesh", CORR), *named(SHARES_NAMED)), RIGHT),
    "from below": (lambda: mpl(("matshow", CORR.round(2), {"origin": "lower"}), *named(SHARES_NAMED)), RIGHT),
    "another order": (lambda: mpl(("imshow", CORR.loc[ORDER, ORDER]), *named(ORDER)), RIGHT),
    "seaborn": (lambda: sns.heatmap(CORR.loc[ORDER], annot=True, ax=plt.subplots()[1]).figure, RIGHT),
    "clustermap": (lambda: sns.clustermap(CORR), RIGHT),
    "geom_tile": (lambda: gg(CELLS, p9.geom_tile(), **TILE), RIGHT),
    "own colours": (lambda: gg(CELLS, p9.geom_tile(), DIVERGING, p9.coord_flip(), **TILE), RIGHT),
    "ticks shuffled": (lambda: mpl(("imshow", CORR), *named(ORDER)), "right names"),
    "cells shuffled": (lambda: mpl(("imshow", SHUFFLED), *named(SHARES_NAMED)), "right names"),
    "cells shuffled, unnamed": (lambda: mpl(("imshow", SHUFFLED)), "right names"),
    "tiles shuffled": (lambda: gg(CELLS.assign(value=SHUFFLED.ravel()), p9.geom_tile(), **TILE), "right names"),
    "unnamed": (lambda: mpl(("pcolormesh", CORR.loc[ORDER, ORDER])), "names of the rows"),
    "seaborn unnamed": (lambda: sns.heatmap(CORR.to_numpy(), ax=plt.subplots()[1]), "names of the rows"),
    "ranks": (lambda: mpl(("imshow", RETURNS.corr("spearman")), *named(SHARES_NAMED)), "expected values"),
}
# fmt: on


@each(HEAT_MAPS)
def test_heat_maps(draw, told):
    assert_told(Plot(), mpl(("imshow", CORR), *named(SHARES_NAMED), x="", y=""), draw(), told)


def test_a_confusion_matrix_is_read_by_its_axis_labels():
    counts = np.array([[50, 9], [4, 21]])
    solution = ConfusionMatrixDisplay(counts).plot()
    assert_told(Plot(), solution, mpl(("imshow", counts), x="Predicted", y="Actual"), RIGHT)
    assert_told(Plot(), solution, mpl(("imshow", counts.T), x="Actual", y="Predicted"), RIGHT)
    assert_told(Plot(), solution, mpl(("imshow", counts.T), x="Predicted", y="Actual"), "places")
    assert_told(Plot(), solution, mpl(("imshow", counts[::-1]), x="Predicted", y="Actual"), "places")


def test_reading_a_ggplot_twice_leaves_it_as_it_was():
    plot = gg(SHARES, p9.geom_col(), x="age", y="share")
    assert repr(seen(plot)) == repr(seen(plot)) and len(plot.draw().axes[0].collections) == 1


@given(st.lists(st.text("abcdeABC+", min_size=1).map("w".__add__), min_size=2, max_size=9), st.randoms())
def test_names_are_misplaced_exactly_when_they_have_moved(ours, random):
    ours = list(dict.fromkeys(name.lower().replace("+", "") for name in ours))
    theirs = random.sample(ours, len(ours))
    assert names.misplaced(theirs, ours, np.eye(len(ours), dtype=bool), False) == (theirs != ours)


def test_bars_over_dates():
    sales = pd.Series([3.0, 5, 2, 8], pd.date_range("2024-01-31", periods=4, freq="ME"), name="sales")
    solution = sales.plot.bar(ax=ax(), xlabel="x")
    assert_told(Plot(), solution, mpl(("bar", sales.index, sales, 20)), RIGHT)
    assert_told(Plot(), solution, mpl(("bar", sales.index.strftime("%b %y"), sales)), RIGHT)
    assert_told(Plot(), solution, gg(sales.reset_index(), p9.geom_col(), x="index", y="sales"), RIGHT)
    assert_told(Plot(), solution, mpl(("bar", sales.index[::-1], sales, 20)), "wrong names")


def test_a_line_through_unsorted_points_is_no_scatter_plot():
    x, y = rng.normal(size=(2, 30))
    solution = mpl(("scatter", x, y))
    assert_told(Plot(), solution, mpl(("plot", x, y)), "separate points")
    assert_told(Plot(), solution, mpl(("plot", x, y, "o")), RIGHT)


@pytest.mark.parametrize(
    "x, y, told",
    [
        ([0, 1, 2, 3, 4], [3, 5, 6, 9, 7], "x only counts"),
        ([15, 25, 45, 85, 165], [3, 5, 6, 9, 7], "x values are not"),
        ([10, 20, 40, 80], [3, 5, 6, 9], "last point is missing"),
        ([20, 40, 80, 160], [5, 6, 9, 7], "first point is missing"),
        ([10, 20, 40, 80], [3, 5, 8, 9], "not on the plot"),
    ],
)
def test_a_line_that_is_nearly_right_is_told_what_differs(x, y, told):
    wanted = mpl(("plot", [10, 20, 40, 80, 160], [3, 5, 6, 9, 7]))
    assert told in Plot().fault(seen(mpl(("plot", x, y))), seen(wanted), Case()).summary
