import statistics

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from bdlearn.data import simulate_clicks
from bdlearn.history import GroupHistory
from bdlearn.leaks import find_leaks
from bdlearn.support.errors import BdlearnError

ROW = st.tuples(
    st.sampled_from(["a", "b", None]), st.none() | st.integers(0, 6), st.sampled_from([0, 1, 1, None])
)


def slowly(rows, length):
    for user, now, _ in rows:
        past = [row for row in rows if None not in (user, now, row[1]) and row[0] == user and row[1] < now]
        seen = [row[2] for row in sorted(past, key=lambda row: row[1]) if row[2] is not None]
        shares = [statistics.mean(seen[: end + 1]) for end in range(len(seen))]
        yield (
            len(past),
            seen[-1] if seen else np.nan,
            shares[-1] if seen else np.nan,
            statistics.stdev(shares) if len(seen) > 1 else np.nan,
            "".join(map(str, seen[-length:])) or "none",
        )


@given(st.lists(ROW, max_size=25), st.integers(1, 5), st.sampled_from(["float", "Int64", "dates"]))
def test_agrees_with_a_loop_on_unsorted_rows_with_ties_and_gaps(rows, length, kind):
    log = pd.DataFrame(rows, columns=["user", "time", "y"], index=[7] * len(rows))
    log = log.astype(dict.fromkeys(["time", "y"], "Int64" if kind == "Int64" else float))
    if kind == "dates":
        log["time"] = pd.to_datetime(log["time"], unit="D", utc=True)
    history = GroupHistory("user", "time", "y", length)
    expected = pd.DataFrame(slowly(rows, length), columns=history.get_feature_names_out(), index=log.index)
    pd.testing.assert_frame_equal(
        history.transform(log), expected, check_dtype=False, check_column_type=False
    )


@pytest.mark.slow
@given(st.lists(st.tuples(ROW, st.none() | st.integers(0, 3)), max_size=25), st.booleans())
def test_an_outcome_counts_from_when_it_is_known(rows, as_dates):
    log = pd.DataFrame([(*row, wait) for row, wait in rows], columns=["user", "time", "y", "wait"])
    log = log.astype({"time": float, "y": float, "wait": float}).eval("known = time + wait")
    if as_dates:
        log = log.assign(**{name: pd.to_datetime(log[name], unit="D") for name in ("time", "known")})
    histories = GroupHistory("user", "time", "y", 30, known_at="known").transform(log)["history"]
    for row, history in zip(log.itertuples(), histories, strict=True):
        past = log[(log["user"] == row.user) & (log["time"] < row.time) & (log["known"] <= row.time)]
        seen = past.sort_values(["known", "time"])["y"].dropna()
        assert history == ("".join(f"{y:.0f}" for y in seen) or "none")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("months", "delay"),
    [
        (range(14), 12),
        (pd.period_range("2024-01", periods=14, freq="M"), 12),
        (pd.date_range("2024-01", periods=14, freq="MS").astype(str), pd.DateOffset(months=12)),
        (pd.date_range("2024-01", periods=14, freq="MS").date, "360D"),
    ],
)
def test_a_default_known_a_year_later(months, delay):
    loans = pd.DataFrame({"dealer": "A", "month": months, "y": [1, 0] * 7})[::-1]
    history = GroupHistory("dealer", "month", "y", delay=delay)
    assert history.transform(loans)["history"].tolist() == ["10", "1", *["none"] * 12]
    when = {"time": "month", "target": "y", "delay": delay}
    assert find_leaks(history.transform, loans, **when).passed
    assert not find_leaks(GroupHistory("dealer", "month", "y").transform, loans, **when).passed


def test_two_users_taking_turns():
    log = pd.DataFrame({"user": list("AABABAB"), "clicked": [1, 0, 0, 1, 0, 0, 1]})
    histories = GroupHistory("user", outcome="clicked").fit_transform(log)["history"]
    assert histories.tolist() == ["none", "1", "none", "10", "0", "101", "00"]


def test_counts_by_several_keys_in_a_pipeline():
    log = pd.DataFrame({"user": list("AAABA"), "hour": [1, 1, 2, 1, 1]})
    counts = clone(make_pipeline(GroupHistory(["user", "hour"]))).fit(log).transform(log)
    assert counts.to_dict("list") == {"count": [0, 1, 0, 0, 2]}


def test_a_heavy_users_history_is_bounded():
    log = pd.DataFrame({"user": 1, "y": np.arange(50_000) % 2})
    assert GroupHistory("user", outcome="y", length=62).transform(log)["history"].iloc[-1] == "10" * 31


def test_passes_the_leak_test():
    history = GroupHistory(["device_ip", "device_model"], "time", "clicked")
    assert find_leaks(history.transform, simulate_clicks(500), time="time", target="clicked").passed


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"time": "when"}, "'when'"),
        ({"time": "user"}, "times"),
        ({"outcome": "n"}, "0, 1"),
        ({"outcome": "y", "delay": 1}, "give `time`"),
        ({"time": "n", "outcome": "y", "delay": "1D"}, "Numbers take a number"),
        ({"length": 0}, "length"),
    ],
)
def test_bad_input_is_named(settings, cause):
    with pytest.raises(BdlearnError, match=cause):
        GroupHistory("user", **settings).transform(
            pd.DataFrame({"user": ["a", "b"], "n": [1, 2], "y": [0, 1]})
        )
