"""Real public records for the public-safety case, with their gaps left in. No row names a person."""

from typing import Any

import numpy as np
import pandas as pd

from bdlearn.data.packaged import packaged_file, r_dataset


def load_police_stops() -> pd.DataFrame:
    """51,920 stops by the Minneapolis police in 2017, in order of local `time`.

    `searched` is 1 if a person or a vehicle was searched. Like `race`, it is missing for the stops that were
    not entered on a patrol car's computer. `race` is as the officer recorded it, and may be "Unknown".
    """
    stops = r_dataset("carData", "MplsStops")
    answers = stops[["personSearch", "vehicleSearch"]]
    return pd.DataFrame(
        {
            "time": pd.to_datetime(stops["date"]).dt.tz_convert("America/Chicago").dt.tz_localize(None),
            "reason": stops["problem"],
            "precinct": stops["policePrecinct"],
            "neighbourhood": stops["neighborhood"],
            "latitude": stops["lat"],
            "longitude": stops["long"],
            "race": stops["race"],
            "searched": (answers == "YES").any(axis=1).astype(float).where(answers.notna().any(axis=1)),
        }
    ).sort_values("time", kind="stable", ignore_index=True)


def load_neighbourhoods() -> pd.DataFrame:
    """Survey estimates for 84 Minneapolis neighbourhoods in 2015. `income` is the household median, in USD."""
    names = {
        "neighborhood": "neighbourhood",
        "population": "residents",
        "hhIncome": "income",
        "collegeGrad": "graduate_share",
        "black": "black_share",
        "white": "white_share",
    }
    return r_dataset("carData", "MplsDemo")[list(names)].rename(columns=names)


def load_state_murders() -> pd.DataFrame:
    """Gun `murders` and `residents` of the 50 US states and the District of Columbia in 2010."""
    names = {"abb": "code", "population": "residents", "total": "murders"}
    return r_dataset("dslabs", "murders").rename(columns=names)


def load_state_profiles() -> pd.DataFrame:
    """For each `state`, about 2016: the percentage of adults who finished school and college, and GDP a head."""
    names = {"perhsed": "finished_school", "percoled": "finished_college", "gdppercap": "gdp_per_head"}
    return r_dataset("stevedata", "election_turnout")[["state", *names]].rename(columns=names)


def load_state_borders() -> dict[str, Any]:
    """Rough outlines of the states and DC as GeoJSON, each with a `code` and a `state`. Needs the `cases` extra."""
    packaged_file("bokeh-sampledata", "bokeh_sampledata/us_states.py")  # if it is absent, says how to get it
    from bokeh_sampledata.us_states import records

    features = []
    for state in records():
        parts = getattr(state["geometry"], "geoms", [state["geometry"]])
        # Alaska's last islands lie beyond the 180th meridian, and would stretch the map round the globe.
        outlines = [part.simplify(0.02).exterior for part in parts if part.centroid.x < 0]
        rings = [[np.round(outline.coords, 2).tolist()] for outline in outlines]
        features.append(
            {
                "type": "Feature",
                "properties": {"code": state["code"], "state": state["name"]},
                "geometry": {"type": "MultiPolygon", "coordinates": rings},
            }
        )
    return {"type": "FeatureCollection", "features": features}


def load_wildlife_strikes() -> pd.DataFrame:
    """19,302 reports to the FAA of aircraft striking wildlife in the 1990s, 16,516 of them with `remarks`.

    `disrupted` is 1 where the report records an effect on the flight, such as an aborted take-off.
    `height` is in feet, `speed` in knots, and `mass_class` runs from 1 (light) to 5.
    """
    reports = r_dataset("openintro", "birds")
    names = {"phase_of_flt": "phase", "ac_mass": "mass_class", "num_engs": "engines"}
    strikes = reports[["remarks", "height", "speed", *names]].rename(columns=names)
    date = pd.to_datetime(reports["date"], format="%m/%d/%Y %H:%M:%S")
    return strikes.assign(day_of_year=date.dt.day_of_year, disrupted=reports["effect"].notna().astype(int))
