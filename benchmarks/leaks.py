"""How often find_leaks is right, over fresh simulated tables: `python benchmarks/leaks.py [SEEDS]`.

Each piece of feature code meets one firm's series, and a panel of six firms by day, by firm and shuffled.
"""

import sys
from typing import Any

import numpy as np
import pandas as pd
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, OrdinalEncoder, StandardScaler

from bdlearn.leaks import find_leaks

LAYOUTS = ["series", "by day", "by firm", "shuffled"]


def simulate(layout: str, seed: int) -> pd.DataFrame:
    """Firms that list on different days and miss some, with 2% gaps in `gappy` and 3% events in `y`."""
    rng = np.random.default_rng(seed)
    firms, days = (1, 500) if layout == "series" else (6, 90)
    grid = [list("fedcba")[:firms], pd.bdate_range("2024-01-01", periods=days)]
    table = pd.MultiIndex.from_product(grid, names=["firm", "day"]).to_frame(index=False)
    listed = table.index % days >= 5 * (table.index // days)
    table = table[listed & (rng.random(len(table)) < 0.95)]
    size = len(table)
    table = table.assign(
        x=rng.normal(10, 1, size),
        gappy=np.where(rng.permutation(size) < 0.02 * size, np.nan, rng.normal(size=size)),
        coded=np.where(rng.permutation(size) < 0.02 * size, -999, rng.normal(size=size)),
        volume=rng.integers(1, 10_000, size),
        kind=rng.choice(list("pqrs"), size),
        y=(rng.permutation(size) < 0.03 * size).astype(int),
    )
    if layout == "shuffled":
        return table.reset_index(drop=True).sample(frac=1, random_state=rng)
    return table.sort_values(["firm", "day"] if layout == "by firm" else "day", ignore_index=True)


def by_firm(table: pd.DataFrame, column: str) -> Any:
    return table.sort_values("day").groupby("firm")[column]


def lag_by_pivot(table: pd.DataFrame, periods: int = 1) -> pd.Series:
    wide = table.pivot(index="day", columns="firm", values="x").shift(periods)
    return table.join(wide.unstack().rename("lag"), on=["firm", "day"])["lag"]


def lag_by_merge(table: pd.DataFrame, days: int = 1) -> pd.Series:
    earlier = table[["firm", "day", "x"]].assign(day=table["day"] + pd.Timedelta(days=days))
    return table[["firm", "day"]].merge(earlier, how="left", validate="1:1")["x"]


def week_mean(table: pd.DataFrame, **options: Any) -> pd.Series:
    table = table.sort_values(["firm", "day"])
    means = table.set_index("day").groupby("firm")["x"].rolling("7D", **options).mean()
    return pd.Series(means.to_numpy(), table.index)


def as_of(table: pd.DataFrame) -> pd.DataFrame:
    table = table.sort_values("day")
    past = table[["firm", "day", "y"]]
    return pd.merge_asof(table[["firm", "day"]], past, on="day", by="firm", allow_exact_matches=False)


def last_month(table: pd.DataFrame, lag: int = 1) -> pd.Series:
    month = table["day"].dt.to_period("M")
    return (month - lag).map(table.groupby(month)["x"].mean())


def before_march(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["day"] < "2024-03-01"]


TIME: dict[str, Any] = {"time": "day", "target": "y"}
DELAY = TIME | {"delay": "14D"}
SPLIT: dict[str, Any] = {"held_out": lambda table: table["day"] > table["day"].quantile(0.8)}

Case = tuple[Any, dict[str, Any]]  # the feature code, and what find_leaks is told

LEAKY: dict[str, Case] = {
    "bfill": (lambda t: by_firm(t, "gappy").bfill(), TIME),
    "interpolate": (lambda t: by_firm(t, "gappy").transform(lambda s: s.interpolate()), TIME),
    "bfill of -999": (lambda t: by_firm(t.replace(-999, np.nan), "coded").bfill(), TIME),
    "bfill of a window": (lambda t: by_firm(t, "x").transform(lambda s: s.rolling(5).mean().bfill()), TIME),
    "gaps filled by the median": (lambda t: t["gappy"].fillna(t["gappy"].median()), TIME),
    "min-max": (lambda t: MinMaxScaler().fit_transform(t[["x"]]), TIME),
    "z-score": (lambda t: StandardScaler().fit_transform(t[["x"]]), TIME),
    "share of the peak": (lambda t: t["x"] / by_firm(t, "x").transform("max"), TIME),
    "winsorised": (lambda t: t["x"].clip(upper=t["x"].quantile(0.99)), TIME),
    "rank": (lambda t: t["x"].rank(pct=True), TIME),
    "quartile": (lambda t: pd.qcut(t["x"], 4, labels=False), TIME),
    "days to the next row": (lambda t: (by_firm(t, "day").shift(-1) - t["day"]).dt.days, TIME),
    "group size": (lambda t: by_firm(t, "x").transform("size"), TIME),
    "rows left": (lambda t: by_firm(t, "x").cumcount(ascending=False), TIME),
    "is the last row": (lambda t: t["day"] == t.groupby("firm")["day"].transform("max"), TIME),
    "frequency encoding": (lambda t: t["kind"].map(t["kind"].value_counts()), TIME),
    "centred window": (lambda t: week_mean(t, center=True), TIME),
    "this month's mean": (lambda t: last_month(t, lag=0), TIME),
    "lead by pivot": (lambda t: lag_by_pivot(t, -1), TIME),
    "lead by merge": (lambda t: lag_by_merge(t, -1), TIME),
    "next event, else 0": (lambda t: by_firm(t, "y").shift(-1, fill_value=0), TIME),
    "a jump tomorrow": (lambda t: by_firm(t, "x").shift(-1) > 12, TIME),
    "target encoding": (lambda t: t.groupby("kind")["y"].transform("mean"), {"target": "y"}),
    "events so far": (lambda t: by_firm(t, "y").cumsum(), TIME),
    "gaps filled by class": (
        lambda t: t["gappy"].fillna(t.groupby("y")["x"].transform("mean")),
        {"target": "y"},
    ),
    "last label, known later": (lambda t: by_firm(t, "y").shift(), DELAY),
    "label a day too soon": (lambda t: lag_by_merge(t.assign(x=t["y"]), 13), DELAY),
    "split: min-max": (lambda t: MinMaxScaler().fit_transform(t[["volume"]]), SPLIT),
    "split: median fill": (lambda t: t["gappy"].fillna(t["gappy"].median()), SPLIT),
    "split: frequency": (lambda t: t["kind"].map(t["kind"].value_counts()), SPLIT),
}
HONEST: dict[str, Case] = {
    "shift": (lambda t: by_firm(t, "y").shift(), TIME | SPLIT),
    "lag by pivot": (lag_by_pivot, TIME | SPLIT),
    "lag by merge": (lag_by_merge, TIME | SPLIT),
    "rolling 7D": (week_mean, TIME | SPLIT),
    "rolling 7D, time not named": (week_mean, SPLIT),
    "merge_asof": (as_of, TIME | SPLIT),
    "ffill": (lambda t: by_firm(t, "gappy").ffill(), TIME | SPLIT),
    "expanding": (lambda t: by_firm(t, "x").transform(lambda s: s / s.expanding().std()), TIME),
    "ewm": (lambda t: by_firm(t, "x").transform(lambda s: s.ewm(span=9).mean()), TIME),
    "days since the last row": (lambda t: by_firm(t, "day").diff(), TIME),
    "rank within the day": (lambda t: t.groupby("day")["x"].rank(pct=True), TIME | SPLIT),
    "last month's mean": (last_month, TIME | SPLIT),
    "dummies": (lambda t: pd.get_dummies(t[["firm", "kind"]], drop_first=True), TIME | SPLIT),
    "one-hot array": (lambda t: OneHotEncoder().fit_transform(t[["firm", "kind"]]), TIME),
    "category codes": (lambda t: t["firm"].astype("category").cat.codes, TIME | SPLIT),
    "ordinal array": (lambda t: OrdinalEncoder().fit_transform(t[["firm", "kind"]]), TIME),
    "group numbers": (lambda t: t.groupby(["kind", "firm"]).ngroup(), TIME),
    "grouped window": (lambda t: by_firm(t, "x").rolling(5).std(), TIME | SPLIT),
    "label when known": (lambda t: lag_by_merge(t.assign(x=t["y"]), 14), DELAY),
    "scaled on the past": (lambda t: MinMaxScaler().fit(before_march(t)[["x"]]).transform(t[["x"]]), SPLIT),
}


def passes(case: Case, layout: str, seed: int) -> bool:
    make_features, settings = case
    table = simulate(layout, seed)
    settings = {name: value(table) if callable(value) else value for name, value in settings.items()}
    return find_leaks(make_features, table, **settings, random_state=seed).passed


def main(seeds: int) -> None:
    for title, cases, wanted in [("caught", LEAKY, False), ("cleared", HONEST, True)]:
        for name, case in cases.items():
            right = sum(passes(case, LAYOUTS[seed % 4], seed) == wanted for seed in range(seeds))
            print(f"{name:28} {title} {right} of {seeds}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 40)
