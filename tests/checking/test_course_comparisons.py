"""Answers to the course's own exercises that hold the right numbers in the wrong places."""

from functools import cache

import numpy as np
import pytest
from matplotlib.figure import Figure

from bdlearn.checking.catalogue import built_in_sheet
from bdlearn.checking.comparing.figures import read_plot
from bdlearn.checking.key import Key
from bdlearn.data import load_stock_prices

pytestmark = pytest.mark.slow


@cache
def key(name):
    return Key(built_in_sheet(name).load(name))


def labelled():
    axes = Figure().subplots()
    axes.set(xlabel="x", ylabel="y")
    return axes


@pytest.mark.parametrize("name", ["eda.one_hot", "wrangling.winsorise", "textfeat.tfidf", "project.prepare"])
def test_values_belong_to_their_rows(name):
    solution = key(name).exercise.solution

    def moved(*inputs):
        return solution(*inputs)[::-1].set_axis(solution(*inputs).index)

    assert "wrong rows" in key(name).check(moved).message
    assert key(name).check(lambda *inputs: solution(*inputs)[::-1]).passed
    assert key(name).check(lambda *inputs: solution(*inputs).reset_index(drop=True)).passed


@pytest.mark.parametrize("name", ["textfeat.ranking_plot", "project.age_plot", "primer.rate_chart"])
@pytest.mark.parametrize("method", ["bar", "barh"])
def test_bars_belong_to_their_names(name, method):
    [bars] = read_plot(key(name).exercise.solution)["bars"]
    names = bars["places"]
    for places, passes in [(names, True), (names[::-1], False), (range(len(names)), False)]:
        getattr(axes := labelled(), method)(places, bars["lengths"])
        assert key(name).check(axes).passed == passes


def test_the_fitting_curves_need_no_legend_but_not_a_swapped_one():
    traces = read_plot(key("tuning.fitting_plot").exercise.solution)["traces"]
    for legend, passes in [([], True), (["train", "test"], True), (["test", "train"], False)]:
        axes = labelled()
        for trace in traces:
            axes.plot(*trace["points"].T)
        axes.legend(legend)
        assert key("tuning.fitting_plot").check(axes).passed == passes


def test_the_heat_map_needs_no_names_but_not_shuffled_ones():
    [grid] = read_plot(key("eda.heat_map").exercise.solution)["grids"]
    axes = labelled()
    axes.imshow(grid["values"])
    assert key("eda.heat_map").check(axes).passed
    axes.set(
        xticks=range(6), xticklabels=np.roll(grid["columns"], 1), yticks=range(6), yticklabels=grid["rows"]
    )
    assert not key("eda.heat_map").check(axes).passed


@pytest.mark.parametrize("bins", [10, 30, 100, "auto"])
def test_only_the_share_asked_for_gives_the_histogram(bins):
    returns = 100 * load_stock_prices().loc["2018":"2022"].pct_change().dropna()
    passing = []
    for share in ["JPM", "BAC", "XOM", "CVX", "KO", "PEP"]:
        (axes := labelled()).hist(returns[share], bins, orientation="horizontal")
        if key("eda.histogram").check(axes).passed:
            passing.append(share)
    assert passing == ["JPM"]
