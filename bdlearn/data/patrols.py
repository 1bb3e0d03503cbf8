"""A simulated town in which we know every incident, and not only those that reached the records."""

import numpy as np
import pandas as pd

from bdlearn.support.errors import BdlearnError


def simulate_patrols(
    shifts: int = 20_000, seed: int = 0, *, north: float = 0.6, south: float = 0.2
) -> pd.DataFrame:
    """One row for each shift on one street. `north` and `south` are each district's chance of a patrol.

    An `incident` is likelier at `night` and on streets with more `bars`. The `district` has no effect on it.
    It is `recorded` only if the street was `patrolled`.
    """
    if shifts < 1:
        raise BdlearnError("`shifts` must be 1 or more.")
    if not (0 <= north <= 1 and 0 <= south <= 1):
        raise BdlearnError("`north` and `south` are chances, so each must lie between 0 and 1.")
    rng = np.random.default_rng(seed)
    in_north, night = rng.random((2, shifts)) < 0.5
    bars = rng.poisson(1.0, shifts)
    incident = rng.random(shifts) < 1 / (1 + np.exp(2.3 - 0.5 * night - 0.3 * bars))
    patrolled = rng.random(shifts) < np.where(in_north, north, south)
    return pd.DataFrame(
        {
            "district": np.where(in_north, "north", "south"),
            "night": night.astype(np.int64),
            "bars": bars,
            "patrolled": patrolled.astype(np.int64),
            "incident": incident.astype(np.int64),
            "recorded": (incident & patrolled).astype(np.int64),
        }
    )
