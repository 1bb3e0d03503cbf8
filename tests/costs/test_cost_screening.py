import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

from bdlearn.costs import report
from bdlearn.costs.bands import remove_spikes
from bdlearn.costs.scope import last_month
from bdlearn.costs.screening import USUAL_STRETCH, flagged_parts, largest_sums, screen
from bdlearn.data import simulate_part_costs
from bdlearn.support.errors import BdlearnError

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
MONTH = np.arange(42)
CALM = 100 * np.exp(np.random.default_rng(0).normal(0, 0.004, 42))
FEW = [(0, 1, 0), (1, 0, 0), (0, 1, 1)]


def table(series):
    wide = pd.DataFrame(series, pd.date_range("2022-01", periods=42, freq="MS", name="month"))
    return wide.melt(var_name="part", value_name="cost", ignore_index=False).dropna().reset_index()


def test_each_shape_gets_its_reason_and_its_sum():
    markups = {
        "one-off": 0.2 * (MONTH == 38),
        "level shift": 0.2 * (MONTH >= 38),
        "trend": 0.04 * (MONTH - 35).clip(0),
        "season": 0.4 * (MONTH % 12 == 2),
        "new this month": 0.2 * (MONTH == 41),
        "honest": 0,
        "cheaper": -0.2 * (MONTH >= 38),
    }
    costs = table({name: CALM * (1 + markup) for name, markup in markups.items()}).assign(quantity=10)
    result = screen(costs, orders=FEW)
    flags = flagged_parts(result.months).set_index("part")
    assert flags["reason"].to_dict() == {name: name for name in list(markups)[:5]}
    assert flags.loc["level shift", "at_stake"] == pytest.approx(4 * 20 * 10, rel=0.05)
    assert flags["at_stake"].is_monotonic_decreasing
    assert (result.stretch, result.rehearsed) == (USUAL_STRETCH, False)


def test_a_large_sum_inside_its_band_is_listed_but_not_flagged():
    costs = table({"bulk": 100 + 0.5 * (MONTH == 40), "rare": 100 + 50 * (MONTH == 40), "flat": 100})
    result = screen(costs.assign(quantity=np.where(costs["part"] == "bulk", 1000, 1)))
    listed = largest_sums(result.months).round(2).to_numpy().tolist()
    assert listed == [["bulk", 500, False], ["rare", 50, True]]


def test_awkward_series_get_their_stated_treatment_and_spare_the_rest():
    series = {
        "plain": CALM,
        "new": np.where(MONTH >= 34, CALM, np.nan),
        "short": np.where(MONTH >= 28, CALM, np.nan),
        "fixed": np.where(MONTH == 40, 102, np.where(MONTH == 39, 100.5, 100)),
        "quarterly": np.where(MONTH % 3 == 0, CALM, np.nan),
        "one gap": np.where(MONTH == 9, np.nan, CALM),
        "zeros": np.where(MONTH % 20 == 0, 0, CALM),
        "free": 0,
        "wild": 10.0 ** (12 * (MONTH % 4 > 1)),
    }
    result = screen(table(series), orders=[*FEW, (2, 1, 2)])
    assert result.parts.set_index("part")["method"].to_dict() == {
        "new": "no band: too few costs",
        "free": "no band: too few costs",
        "short": "last value: short history",
        "fixed": "last value: constant",
        "quarterly": "last value: gaps",
    } | dict.fromkeys(["plain", "one gap", "zeros", "wild"], "ARIMA")
    months = result.months.set_index(["part", "month"])
    assert months.loc["fixed", "status"].tolist()[-3:] == ["inside", "above", "inside"]
    assert months.loc[("zeros", "2025-05-01"), "status"] == "no cost"
    assert months.loc["new", "status"].iloc[-1] == "no band"
    alone = screen(table({"plain": CALM}), orders=[*FEW, (2, 1, 2)]).months
    assert months.loc["plain", "upper"].tolist() == pytest.approx(
        alone["upper"].tolist(), nan_ok=True, rel=1e-4
    )


@pytest.mark.slow
@settings(max_examples=12)
@given(
    st.lists(st.sampled_from([np.nan, 0, -3, 1e-9, 5, 5, 5.1, 7, 1e14]), min_size=42, max_size=42),
    st.integers(1, 12),
)
def test_no_series_stops_the_screen(costs, review):
    result = screen(table({"odd": costs, "plain": CALM}), review, orders=[(0, 1, 0), (2, 0, 1)])
    banded = result.months.dropna(subset="expected")
    assert (banded["part"] == "plain").sum() == review
    assert ((banded["lower"] < banded["expected"]) & (banded["expected"] < banded["upper"])).all()
    assert np.isfinite(result.months["at_stake"]).all()


def test_spikes_go_and_steps_stay():
    costs = pd.DataFrame(
        {"typo": CALM * np.where(MONTH == 20, 10, 1), "step": CALM * np.where(MONTH >= 20, 2, 1)}
    )
    cleaned = remove_spikes(costs)
    assert cleaned["typo"].to_numpy() == pytest.approx(CALM, rel=0.02)
    assert cleaned["step"].equals(costs["step"])


@pytest.mark.slow
def test_bands_cover_real_costs_and_ignore_the_months_under_review():
    costs = simulate_part_costs(truth=True).query("planted == 'none'")
    result = screen(costs, orders=FEW)
    assert result.rehearsed and 0.93 < result.coverage < 0.97
    doubled = screen(
        costs.assign(cost=costs["cost"].where(costs["month"] < "2025", 2 * costs["cost"])), orders=FEW
    )
    assert doubled.months["upper"].equals(result.months["upper"])


def test_a_review_needs_history_before_it():
    with pytest.raises(BdlearnError, match="leaves no history"):
        screen(table({"a": CALM}).tail(6))


def test_names_stay_text_in_both_downloads():
    names = ["=1+1", "@home", "007", 'M8, "long";=2', "#N/A", "Zoë"]
    result = screen(table(dict.fromkeys(names, CALM * (1 + (MONTH == 40)))), orders=FEW)
    book = load_workbook(io.BytesIO(report.workbook(result, ["=a note"])))
    for title in ("Flags", "Bands", "Parts"):
        assert {(cell.value, cell.data_type) for cell in book[title]["A"][1:]} == {
            (name, "s") for name in names
        }
    assert book["Summary"]["A"][-1].data_type == "s"
    rows = list(csv.DictReader(io.StringIO(report.tidy_csv(result).decode("utf-8-sig"))))
    assert {row["part"] for row in rows} == {"'=1+1", "'@home", *names[2:]}
    assert (len(rows), rows[0]["month"], rows[0]["upper"]) == (6 * 42, "2022-01-01", "")
    assert sum(float(row["at_stake"]) for row in rows) == pytest.approx(result.months["at_stake"].sum())


def overcharged():
    return table({"a": CALM, "b": 2 * CALM, "c": CALM * np.where(MONTH == 40, 1.5, 1)}).assign(quantity=2.0)


def with_rows(costs, *rows):
    more = pd.DataFrame(rows, columns=["part", "month", "cost"])
    return pd.concat([costs, more.assign(month=pd.to_datetime(more["month"]))])


@pytest.fixture(scope="module")
def clean():
    return screen(overcharged(), orders=FEW)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rows", "why"),
    [
        ([("a", "2026-05", 100)], "dated after June 2025"),
        ([("a", "2025-09", 100)], "dated after June 2025"),
        ([("a", "2026-04", 100), ("b", "2026-05", 200), ("a", "2052-01", 100)], "dated after June 2025"),
        ([(part, "2026-06", 100) for part in "abc"], "dated after June 2025"),
        (
            [(part, f"2025-{month:02}", 0) for part in "abc" for month in range(7, 13)],
            "dated after June 2025",
        ),
        ([(np.nan, "2025-05", 7), (None, "2025-05", 8), (" ", "2025-06", 9)], "no part's name"),
        ([("a", None, 100)], "no month"),
    ],
)
def test_stray_rows_are_named_and_change_no_band(clean, rows, why):
    with pytest.warns(UserWarning, match=why):
        result = screen(with_rows(overcharged(), *rows), orders=FEW)
    pd.testing.assert_frame_equal(result.months, clean.months, check_dtype=False)
    assert flagged_parts(result.months)["part"].tolist() == ["c"]
    assert result.left_out["why"].tolist() == [why] * len(rows)
    assert result.doubts() and not clean.doubts()
    assert (
        load_workbook(io.BytesIO(report.workbook(result)))["Left out of the review"].max_row == len(rows) + 1
    )


def test_a_month_just_begun_and_quarterly_costs_are_no_strays():
    assert last_month(with_rows(overcharged(), ("a", "2025-07", 100))) == pd.Timestamp("2025-07")
    assert last_month(table({"a": np.where(MONTH % 3 == 2, CALM, np.nan)})) == pd.Timestamp("2025-06")


def test_judging_next_to_nothing_is_no_all_clear():
    with pytest.warns(UserWarning, match="under review: 1, where 18"):
        screen(with_rows(overcharged(), ("a", "2026-05", 100)), until="2026-05", orders=FEW)
    new = np.where(MONTH >= 36, CALM, np.nan)
    with pytest.warns(UserWarning, match="Only 6 of the 18 costs"):
        screen(table({"old": CALM, "new": new, "newer": new}), orders=FEW)


@pytest.mark.parametrize(
    "convert",
    [
        lambda costs: costs.convert_dtypes(),
        lambda costs: costs.convert_dtypes(dtype_backend="pyarrow"),
        lambda costs: costs.astype(object),
        lambda costs: costs.astype({"part": pd.CategoricalDtype(list("dcbaz")), "month": "category"}),
        lambda costs: costs.assign(month=costs["month"].dt.to_period("M")),
        lambda costs: costs.assign(month=costs["month"].dt.tz_localize("Asia/Tokyo")),
    ],
)
def test_any_dtype_gives_the_same_flags(clean, convert):
    result = screen(convert(with_rows(overcharged(), ("d", "2025-01", np.nan))), orders=FEW)
    pd.testing.assert_frame_equal(
        flagged_parts(result.months), flagged_parts(clean.months), check_dtype=False
    )


def test_a_missing_or_unreadable_column_is_named():
    with pytest.raises(BdlearnError, match="has no cost"):
        screen(overcharged().rename(columns={"cost": "price"}))
    with pytest.raises(BdlearnError, match="column cost cannot be read"):
        screen(overcharged().assign(cost="1,5"))
