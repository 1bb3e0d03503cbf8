"""Time GroupHistory against `groupby().apply()`: `python benchmarks/history.py [--quick]`.

All figures are CPU time, and both sides build the same five features. The plain version takes many minutes
on the large log, so there it is timed on one user in 50 and scaled by the number of users.
"""

import sys
import time
from collections.abc import Callable

import pandas as pd

from bdlearn.data import simulate_clicks
from bdlearn.history import GroupHistory

LENGTH = 4
vectorised = GroupHistory("true_user", "time", "clicked", LENGTH).transform


def plain(log: pd.DataFrame) -> pd.DataFrame:
    def one_user(clicks: pd.Series) -> pd.DataFrame:
        share, text = clicks.expanding().mean().shift(), "".join(map(str, clicks))
        features = {
            "count": range(len(clicks)),
            "previous": clicks.shift(),
            "share": share,
            "share_std": share.expanding().std(),
            "history": [text[max(0, end - LENGTH) : end] or "none" for end in range(len(text))],
        }
        return pd.DataFrame(features)

    return log.groupby("true_user", group_keys=False)["clicked"].apply(one_user)


def seconds(build: Callable[[pd.DataFrame], pd.DataFrame], log: pd.DataFrame, repeats: int = 1) -> float:
    started = time.process_time()
    for _ in range(repeats):
        build(log)
    return (time.process_time() - started) / repeats


def main(sizes: tuple[int, int]) -> None:
    print(f"{'rows':>10} {'seconds':>8} {'ns a row':>9} {'one heavy user':>15} {'against apply':>14}")
    per_row = []
    for rows in sizes:
        log = simulate_clicks(rows, truth=True)[["true_user", "time", "clicked"]]
        repeats = 20 if rows <= 40_000 else 2
        ours, heavy = seconds(vectorised, log, repeats), seconds(vectorised, log.assign(true_user=1), repeats)
        part = log if rows <= 40_000 else log[log["true_user"] % 50 == 0]
        theirs = seconds(plain, part) * log["true_user"].nunique() / part["true_user"].nunique()
        per_row.append(ours / rows)
        print(f"{rows:10,} {ours:8.3f} {1e9 * ours / rows:9.0f} {heavy / ours:14.1f}x {theirs / ours:13.0f}x")
    print(
        f"Time per row grows {per_row[1] / per_row[0]:.1f}x for {sizes[1] // sizes[0]}x the rows. Linear is 1."
    )


if __name__ == "__main__":
    main((10_000, 200_000) if "--quick" in sys.argv else (40_000, 4_000_000))
