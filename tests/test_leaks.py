import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bdlearn.leaks import alter_rows, find_leaks
from bdlearn.leaks.experiments import FUTURE, HELD_OUT, NOT_YET_KNOWN, OWN_LABEL
from bdlearn.support.errors import BdlearnError

TABLE = pd.DataFrame(
    {
        "day": pd.date_range("2025-01-01", periods=40),
        "firm": list("abcd") * 10,
        "rating": pd.Categorical(list("AABC") * 10),
        "size": pd.array([None, *range(39)], dtype="Int64"),
        "listed": [True, False] * 20,
        "y": [0, 1, 1, 0, 1, 0, 0, 1] * 5,
    }
).sample(frac=1, random_state=0)
LATE = TABLE["day"] > "2025-01-24"
CASES = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks" / "leaks.py"))


def features(table):
    table = table.sort_values("day")
    by_firm = table.groupby("firm")["y"]
    return pd.DataFrame(
        {
            "last": by_firm.shift(),
            "firm": table["firm"],
            "so_far": by_firm.cumsum(),
            "next_firm": table["firm"].shift(-1),
            "rows": by_firm.transform("size"),
            "overall": table["y"].mean(),
        }
    )


def test_names_exactly_the_leaking_columns():
    report = find_leaks(features, TABLE, time="day", target="y", held_out=LATE)
    assert {cause: set(columns) for cause, columns in report.moved.items()} == {
        FUTURE: {"next_firm", "rows", "overall"},
        OWN_LABEL: {"so_far", "overall"},
        HELD_OUT: {"next_firm", "rows", "overall"},
    }
    assert not report.passed
    assert "LEAK. Altering a row's own label moved so_far (by up to 1), overall (by up to 0.025)." in str(
        report
    )


@pytest.mark.parametrize("form", [lambda last: last, lambda last: last.loc[TABLE.index].to_numpy()])
def test_sound_code_passes(form):
    report = find_leaks(lambda table: form(features(table)["last"]), TABLE, time="day", target="y")
    assert report.passed
    assert str(report).startswith("Altering later rows moved nothing.")


@pytest.mark.parametrize("order", [["firm", "day"], ["day"]])
def test_code_may_rely_on_the_order_of_a_sorted_table(order):
    def lags(table):
        by_firm = table.groupby("firm")
        return pd.DataFrame({"last": by_firm["y"].shift(), "next": by_firm["size"].shift(-1)})

    table = TABLE.sort_values(order, ignore_index=True)
    report = find_leaks(lags, table, time="day", target="y", held_out=table["day"] > "2025-01-24")
    assert {column for columns in report.moved.values() for column in columns} == {"next"}


def test_a_shift_on_an_unsorted_table_is_a_leak():
    assert not find_leaks(lambda table: table.groupby("firm")["y"].shift(), TABLE, time="day").passed


def test_code_that_edits_its_input_does_no_harm():
    table = TABLE.copy()
    assert not find_leaks(lambda rows: rows.pop("y"), table, target="y").passed
    pd.testing.assert_frame_equal(table, TABLE)


@given(st.lists(st.booleans(), min_size=40, max_size=40), st.integers(0, 99))
def test_every_chosen_cell_changes_and_no_other(rows, seed):
    altered = alter_rows(TABLE, rows, np.random.default_rng(seed))
    assert altered.dtypes.equals(TABLE.dtypes)
    changed = (altered != TABLE).to_numpy(dtype=bool, na_value=False)
    assert (changed == (np.array(rows)[:, None] & TABLE.notna().to_numpy())).all()


@pytest.mark.parametrize(
    ("function", "table", "settings", "cause"),
    [
        (features, TABLE, {}, "Nothing to test"),
        (features, TABLE, {"time": "date"}, "no column"),
        (features, TABLE.assign(y=1), {"target": "y"}, "different values"),
        (features, TABLE.set_index("firm"), {"target": "y"}, "reset_index"),
        (features, TABLE, {"held_out": [1, 2]}, "True or False"),
        (lambda table: table.dropna(), TABLE, {"target": "y"}, "one row"),
        (features, TABLE.assign(day="03/04/2025"), {"time": "day"}, "to_datetime"),
        (features, TABLE, {"time": "day", "delay": "3D"}, "target"),
        (features, TABLE, {"time": "day", "target": "y", "delay": 12}, "DateOffset"),
        (features, TABLE, {"time": "day", "target": "y", "delay": "-1D"}, "before their own"),
        (features, TABLE, {"time": "day", "target": "y", "known_at": "size"}, "same kind"),
        (
            lambda table: features(table).sort_values("firm", kind="stable")["last"].to_numpy(),
            TABLE,
            {"time": "day"},
            "sorts",
        ),
        (
            lambda table: np.ones(40 + table["y"].sum() - TABLE["y"].sum()),
            TABLE,
            {"target": "y"},
            "Nothing can be said",
        ),
        (lambda table: None, TABLE, {"target": "y"}, "one row"),
        (lambda table: np.random.default_rng().random(40), TABLE, {"target": "y"}, "seed"),
    ],
)
def test_bad_input_is_named(function, table, settings, cause):
    with pytest.raises(BdlearnError, match=cause):
        find_leaks(function, table, **settings)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seed", "name"), list(enumerate(CASES["LEAKY"])), ids=lambda value: str(value).replace(" ", "_")
)
def test_ordinary_leaks_are_caught(seed, name):
    assert not CASES["passes"](CASES["LEAKY"][name], CASES["LAYOUTS"][seed % 4], seed)


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "name"), list(enumerate(CASES["HONEST"])))
def test_honest_panel_code_is_cleared(seed, name):
    assert CASES["passes"](CASES["HONEST"][name], CASES["LAYOUTS"][1 + seed % 3], seed)


@pytest.mark.parametrize("when", [{"delay": 12}, {"known_at": "settled"}])
@pytest.mark.parametrize(("lag", "sound"), [(1, False), (11, False), (12, True)])
def test_a_label_may_be_used_from_when_it_is_known(when, lag, sound):
    loans = pd.DataFrame({"month": range(60), "settled": range(12, 72), "y": np.arange(60) % 2})
    report = find_leaks(lambda table: table["y"].shift(lag), loans, time="month", target="y", **when)
    assert (report.passed, bool(report.moved[NOT_YET_KNOWN])) == (sound, not sound)


@pytest.mark.parametrize(
    "function",
    [
        lambda table: table["size"] * TABLE["y"].loc[table.index],
        lambda table: table.assign(other=TABLE["size"])["other"],
        lambda table: table["size"] * LATE.to_numpy(),
        lambda table: table.assign(
            n=table[["firm"]].merge(pd.DataFrame({"firm": list("abcd"), "n": range(4)}), how="left")["n"]
        )["n"],
    ],
)
def test_code_may_look_rows_up_or_merge_them(function):
    assert find_leaks(function, TABLE, time="day").passed


def test_a_leak_is_caught_in_code_that_fails_without_it():
    table = pd.DataFrame({"size": np.where(np.arange(99) == 50, np.nan, np.arange(99) * 7 % 99)})
    table.index = pd.date_range("2025-01-01", periods=99, name="day")
    assert not find_leaks(lambda rows: rows["size"].bfill().astype(int), table, time="day").passed


def test_a_column_of_token_lists_is_altered_like_any_other():
    tokens = [["up", "up"], ["cut", "now"], None, ["flat"], ["up", "up"]] * 4
    table = pd.DataFrame({"tokens": tokens, "size": np.arange(20) * 0.37 % 1})
    held_out = np.arange(20) >= 15

    def length(rows):
        return rows["tokens"].str.len()

    assert find_leaks(length, table, held_out=held_out).passed
    assert not find_leaks(lambda rows: length(rows) - length(rows).mean(), table, held_out=held_out).passed
    for row in (0, 3):
        altered = alter_rows(table, np.arange(20) == row, np.random.default_rng(0))["tokens"]
        assert altered[row] in tokens and altered[row] not in (tokens[row], None)
