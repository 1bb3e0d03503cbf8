import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bdlearn import data
from bdlearn.data.packaged import r_dataset
from bdlearn.support.errors import BdlearnError


def test_stops_are_in_local_time_and_a_blank_is_not_a_no():
    stops, source = data.load_police_stops(), r_dataset("carData", "MplsStops")
    assert len(stops) == 51_920 and stops["time"].is_monotonic_increasing
    assert set(stops["time"].dt.year) == {2017}  # in UTC, the last evening falls in 2018
    assert stops["searched"].isna().sum() == (source["MDC"] == "other").sum() == 8221
    assert stops["searched"].sum() == len(source.query("personSearch == 'YES' or vehicleSearch == 'YES'"))


def test_three_neighbourhoods_have_stops_and_no_survey_row():
    places = data.load_neighbourhoods()["neighbourhood"]
    unmatched = set(data.load_police_stops()["neighbourhood"]) - set(places)
    assert places.is_unique
    assert unmatched == {"Near - North", "Camden Industrial", "Humboldt Industrial Area"}


def test_the_state_tables_and_the_borders_name_the_same_places():
    states = data.load_state_murders().merge(data.load_state_profiles(), on="state", validate="1:1")
    outlines = {f["properties"]["code"]: f["geometry"] for f in data.load_state_borders()["features"]}
    assert len(states) == 51 and states.notna().all(axis=None)
    assert set(outlines) == set(states["code"])
    points = {
        code: np.concatenate([ring for [ring] in shape["coordinates"]]) for code, shape in outlines.items()
    }
    assert all(xy[:, 0].max() < 0 for xy in points.values())
    corners = [*points["CO"].min(axis=0), *points["CO"].max(axis=0)]
    assert corners == pytest.approx([-109.05, 37, -102.05, 41], abs=0.03)


def test_wildlife_strikes():
    strikes = data.load_wildlife_strikes()
    assert (len(strikes), strikes["remarks"].count(), strikes["disrupted"].sum()) == (19_302, 16_516, 1973)


@given(st.integers(0, 1000), st.floats(0, 1), st.floats(0, 1))
def test_patrols_change_the_records_and_never_the_incidents(seed, north, south):
    town = data.simulate_patrols(200, seed, north=north, south=south)
    assert (town["recorded"] == town["incident"] * town["patrolled"]).all()
    pd.testing.assert_series_equal(town["incident"], data.simulate_patrols(200, seed)["incident"])


def test_the_districts_differ_in_patrols_alone():
    north, south = (
        rows.mean(numeric_only=True) for _, rows in data.simulate_patrols(200_000).groupby("district")
    )
    assert north["incident"] == pytest.approx(south["incident"], abs=0.005)
    assert (north["patrolled"], south["patrolled"]) == pytest.approx((0.6, 0.2), abs=0.005)


@pytest.mark.parametrize("wrong", [{"shifts": 0}, {"north": 60}, {"south": np.nan}])
def test_an_impossible_town_is_refused(wrong):
    with pytest.raises(BdlearnError, match=next(iter(wrong))):
        data.simulate_patrols(**wrong)
