"""A simulated log of adverts shown on phones and tablets, in which every chance of a click is known."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from bdlearn.support.errors import BdlearnError

START = pd.Timestamp("2025-03-03")  # a Monday
DAYS = 15
SITES, ADVERTS, MODELS, THEMES = 1500, 240, 400, 4
VIEWS_PER_USER, VIEWS_PER_VISIT = 8, 2
POSITIONS = {"banner": -0.25, "feed": 0.1, "full screen": 0.5}  # and what each adds to the log-odds
HOURLY_TRAFFIC = np.array([3, 2, 1, 1, 1, 2, 4, 6, 7, 6, 6, 7, 8, 7, 6, 6, 7, 8, 9, 10, 10, 9, 7, 5])


@dataclass(frozen=True)
class Market:
    """What all seeds share. Sites and phone models are listed by popularity, and adverts by launch."""

    site_code: np.ndarray
    site_pull: np.ndarray
    site_trend: np.ndarray
    advert_code: np.ndarray
    advert_pull: np.ndarray
    model_code: np.ndarray
    model_pull: np.ndarray


@cache
def _market() -> Market:
    rng = np.random.default_rng(2025)
    return Market(
        site_code=rng.permutation(SITES),
        site_pull=rng.normal(0, 0.6, SITES),
        site_trend=rng.normal(0, 0.04, SITES),
        advert_code=rng.permutation(ADVERTS),
        advert_pull=rng.normal(0, 0.65, ADVERTS),
        model_code=rng.permutation(MODELS),
        model_pull=rng.normal(0, 0.25, MODELS),
    )


def simulate_clicks(rows: int = 40_000, seed: int = 0, *, truth: bool = False) -> pd.DataFrame:
    """One row for each advert shown in 15 days, in time order. `clicked` is 0 or 1.

    `site`, `advert`, `device_model`, `device_ip` and `device_id` are codes, whose size means nothing. A
    `device_id` of 0 means that the device withheld it. `truth` adds `true_user` and `true_probability`.

    Each seed gives other people in the same market over the same days, so a large log can be made in chunks,
    one seed each. No person is in two chunks.
    """
    if rows < 1 or not 0 <= seed < 2**31:
        raise BdlearnError("`rows` must be 1 or more, and `seed` from 0 to 2**31 - 1.")
    rng, market = np.random.default_rng(seed), _market()
    users = _users(rng, rows // VIEWS_PER_USER + 1, seed)
    user, second, site, views_before = _views(rng, rows, users)
    day = second / 86_400

    # Campaigns come and go: at any moment about a fifth of the adverts are running.
    age = rng.random(rows)
    advert = (ADVERTS * (0.8 * day / DAYS + 0.2 * (1 - age))).astype(int).clip(max=ADVERTS - 1)
    position = rng.choice(len(POSITIONS), rows, p=[0.55, 0.35, 0.1])
    model = users["model"][user]
    tablet = model % 7 == 3
    log_odds = (
        -1.75
        + users["keenness"][user]
        + market.site_pull[site]
        + market.site_trend[site] * (day - DAYS / 2)
        + market.advert_pull[advert]
        + market.model_pull[model]
        + np.array(list(POSITIONS.values()))[position] * np.where(tablet, -0.5, 1)
        + 0.4 * (site % THEMES == advert % THEMES)
        + 0.3 * np.cos(2 * np.pi * (day - 21 / 24))
        + 0.2 * (day % 7 >= 5)
        - 0.45 * np.log1p(views_before)
        - 0.02 * day
    )
    probability = 1 / (1 + np.exp(-log_odds))
    log = {
        "time": START.to_datetime64().astype("datetime64[s]") + second,
        "site": market.site_code[site],
        "advert": market.advert_code[advert],
        "position": pd.array(list(POSITIONS), dtype="str").take(position),
        "device_type": pd.array(["phone", "tablet"], dtype="str").take(tablet.astype(int)),
        "device_model": market.model_code[model],
        "device_ip": users["ip"][user],
        "device_id": users["id"][user],
        "clicked": (rng.random(rows) < probability).astype(np.int64),
    }
    known = {"true_user": users["person"][user], "true_probability": probability} if truth else {}
    return pd.DataFrame(log | known, copy=False)


def _by_popularity(rng: np.random.Generator, levels: int, size: int) -> np.ndarray:
    """Zipf's law, roughly: a few levels are very common, and most are rare."""
    return (3 * (levels / 3 + 1) ** rng.random(size) - 3).astype(int)


def _users(rng: np.random.Generator, size: int, seed: int) -> dict[str, np.ndarray]:
    first = (int(seed) << 32) + 1
    person = first + np.arange(size)
    return {
        "person": person,
        "id": np.where(rng.random(size) < 0.35, person, 0),
        "ip": first + rng.integers(size // 3 + 1, size=size),  # homes and offices share an address
        "model": _by_popularity(rng, MODELS, size),
        "usual_site": _by_popularity(rng, SITES, size),
        "keenness": rng.normal(0, 0.85, size),
        "activity": np.minimum(rng.lognormal(0, 1.4, size), 80),
    }


def _views(rng: np.random.Generator, rows: int, users: dict[str, np.ndarray]) -> tuple[np.ndarray, ...]:
    """In time order: each view's user, second and site, and the number of views before it in its visit."""
    starts_visit = np.r_[True, rng.random(rows - 1) < 1 / VIEWS_PER_VISIT]
    visit = starts_visit.cumsum() - 1
    visits = visit[-1] + 1
    views_before = np.arange(rows) - np.flatnonzero(starts_visit)[visit]

    counts = rng.multinomial(visits, users["activity"] / users["activity"].sum())
    user = np.repeat(np.arange(len(counts)), counts)
    site = np.where(rng.random(visits) < 0.3, users["usual_site"][user], _by_popularity(rng, SITES, visits))
    hour = 24 * rng.integers(DAYS, size=visits) + rng.choice(
        24, visits, p=HOURLY_TRAFFIC / HOURLY_TRAFFIC.sum()
    )
    opened, pace = 3600 * hour + rng.integers(3600, size=visits), rng.integers(20, 90, visits)
    second = np.minimum(opened[visit] + pace[visit] * views_before, DAYS * 86_400 - 1)
    order = np.sort(second * rows + np.arange(rows)) % rows  # a stable argsort, several times as fast
    return user[visit[order]], second[order], site[visit[order]], views_before[order]
