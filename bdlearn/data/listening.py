"""Simulated listening sessions of a music service, in which every chance of a skip is known."""

from functools import cache

import numpy as np
import pandas as pd

from bdlearn.support.errors import BdlearnError

TRACKS = 6000
SHORTEST, LONGEST = 8, 20  # tracks in a session
SOURCES = {"album": -0.5, "own playlist": -0.2, "charts": 0.1, "radio": 0.4}  # and their log-odds


@cache
def _catalogue() -> pd.DataFrame:
    """The tracks that all seeds share. Nobody observes `dullness`."""
    rng = np.random.default_rng(2025)
    popularity = 1 / (rng.permutation(TRACKS) + 15)
    return pd.DataFrame(
        {
            "popularity": popularity / popularity.sum(),
            "seconds": rng.lognormal(5.35, 0.28, TRACKS).round().astype(np.int64),
            "energy": rng.beta(2, 2, TRACKS).round(2),
            "dullness": rng.normal(0, 0.75, TRACKS),
        }
    )


def simulate_listening(sessions: int = 3000, seed: int = 0, *, truth: bool = False) -> pd.DataFrame:
    """One row for each track played, by `session` and `position`. `skipped` is 0 or 1.

    `track` is a code, and `seconds` and `energy` describe the track. `source`, `premium` and `hour` hold for
    a whole session. `truth` adds `true_probability`. Each seed gives other sessions on the same catalogue.
    """
    if sessions < 1:
        raise BdlearnError("`sessions` must be 1 or more.")
    rng, catalogue = np.random.default_rng(seed), _catalogue()
    # One row a session and one column a position, until the table is made.
    shape, each = (sessions, LONGEST), (sessions, 1)
    track = rng.choice(TRACKS, shape, p=catalogue["popularity"])
    seconds, energy, dullness = (
        catalogue[name].to_numpy()[track] for name in ("seconds", "energy", "dullness")
    )
    source = rng.integers(len(SOURCES), size=each)
    premium = (rng.random(each) < 0.6).astype(np.int64)
    hour = rng.normal(17, 5, each).astype(np.int64) % 24
    late = (hour >= 22) | (hour < 6)
    log_odds = (
        -1.65
        + rng.normal(0, 0.8, each)  # the listener's patience today
        + rng.normal(0, 0.22, shape).cumsum(axis=1)  # which wanders
        + dullness
        + np.array(list(SOURCES.values()))[source] * (1 + premium)
        + 0.3 * premium
        + np.where(late, 3.5, -1.2) * (energy - 0.5)  # loud tracks please by day and jar by night
        + 0.7 * (seconds > 290)
    )
    probability, skipped = np.zeros(shape), np.zeros(shape, dtype=np.int64)
    for step in range(LONGEST):
        restless = skipped[:, step - 1] if step else 0
        probability[:, step] = 1 / (1 + np.exp(-log_odds[:, step] - 1.0 * restless))
        skipped[:, step] = rng.random(sessions) < probability[:, step]

    position = np.arange(1, LONGEST + 1)
    played = position <= rng.integers(SHORTEST, LONGEST + 1, each)
    columns = {
        "session": np.arange(sessions)[:, np.newaxis],
        "position": position,
        "source": np.array(list(SOURCES))[source],
        "premium": premium,
        "hour": hour,
        "track": track,
        "seconds": seconds,
        "energy": energy,
        "skipped": skipped,
    } | ({"true_probability": probability} if truth else {})
    return pd.DataFrame({name: np.broadcast_to(values, shape)[played] for name, values in columns.items()})
