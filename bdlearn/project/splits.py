"""The sets share no row, no group and no future."""

from itertools import combinations

import pandas as pd

from bdlearn.project.work import (
    Mistake,
    Project,
    Unclear,
    column_or_index,
    fingerprints,
    follows_index,
    require_columns,
)
from bdlearn.support.errors import BdlearnError
from bdlearn.support.times import as_times

LONG_TEXT = 80  # characters, past which two people do not write the same by chance


def check_split(project: Project) -> str:
    sets = project.sets
    project.need("time", "group")
    table = project.prepared(project.raw)
    for name, rows in sets.items():
        named = [each for each in (project.time, project.group) if each not in (None, *rows.index.names)]
        require_columns(rows, name, named)
        if gaps := rows[project.target].isna().sum():
            raise Mistake("Some rows have no target. Drop them in `prepare`.", f"`{name}` has {gaps:,}.")
    columns = [name for name in table if all(name in rows for rows in sets.values())]
    _refuse_reused_rows(sets, table, columns)
    found = [", ".join(f"{name}: {len(rows):,} rows" for name, rows in sets.items()) + "."]
    found.append(keep_apart(project, sets))
    if project.time is None and (dates := [name for name in table if table[name].dtype.kind == "M"]):
        found.append(f"The split ignores {dates[0]!r}. Is the model for later dates?")
    return " ".join(filter(None, [*found, _twins(sets, columns)]))


def keep_apart(project: Project, sets: dict[str, pd.DataFrame]) -> str:
    """A panel that is split by time follows the same groups into the future, so it may share them."""
    if project.time is not None:
        found = _times({name: column_or_index(rows, project.time) for name, rows in sets.items()})
        return found if project.group is None else f"{found} A group may then be in several sets."
    if project.group is not None:
        return _groups({name: column_or_index(rows, project.group) for name, rows in sets.items()})
    return ""


def _refuse_reused_rows(sets: dict[str, pd.DataFrame], table: pd.DataFrame, columns: list[str]) -> None:
    if all(follows_index(rows, table, columns) for rows in sets.values()):
        keys = {name: rows.index for name, rows in sets.items()}
        available = pd.Series(1, table.index)
    else:  # a row may stand in the sets as often as its values stand in the table
        keys = {name: pd.Index(fingerprints(rows, columns)) for name, rows in sets.items()}
        available = fingerprints(table, columns).value_counts()
        if not all(each.isin(available.index).all() for each in keys.values()):
            keys = {name: rows.index for name, rows in sets.items()}
            if any(one.isin(other).any() for one, other in combinations(keys.values(), 2)):
                raise Unclear(
                    "The sets are not rows of `prepare(raw)`, so their rows cannot be traced. Do all of the "
                    "cleaning in `prepare`, and split what it returns."
                )
            return
    used = {name: each.value_counts().reindex(available.index, fill_value=0) for name, each in keys.items()}
    if (used["train"] > available).any():  # oversampling repeats rows inside the training set, as it may
        used["train"] = used["train"].clip(upper=1)
    for one, other in combinations(used, 2):
        too_often = (used[one] + used[other] > available) & (used[one] > 0) & (used[other] > 0)
        if too_often.any():
            raise Mistake(
                "The sets share rows. A model is then scored on rows that it has learned. Split off the test "
                "set first, and take the other two sets from what is left.",
                f"`{one}` and `{other}` share at least {too_often.sum():,}.",
            )


def _groups(groups: dict[str, pd.Series]) -> str:
    for one, other in combinations(groups, 2):
        shared = groups[one][groups[one].isin(groups[other].dropna())].drop_duplicates().tolist()
        if shared:
            raise Mistake(
                "The sets share groups. A model can then recognise a group that it has seen. Split with "
                "`GroupShuffleSplit`. If the model is for the future of these same groups, split by time alone.",
                f"`{one}` and `{other}` share {len(shared):,} of {groups[one].name!r}, such as {shared[0]!r}.",
            )
    if any(each.isna().any() for each in groups.values()):
        raise Unclear(
            "Some rows have no group, so they may belong to any. Fill it in, or drop them in `prepare`."
        )
    return "No group is in two sets."


def _times(columns: dict[str, pd.Series]) -> str:
    try:
        times = {name: as_times(values) for name, values in columns.items()}
    except BdlearnError as error:
        raise Mistake("The time column cannot be put in order.", str(error)) from None
    has_ties = False
    for early, late in combinations(times, 2):
        end, start = times[early].max(), times[late].min()
        if end > start:
            raise Mistake(
                "The model would learn from the future. Give the earliest rows to the training set, the next "
                "ones to the validation set, and the latest to the test set.",
                f"`{early}` runs until {end}, and `{late}` starts at {start}.",
            )
        has_ties = has_ties or end == start
    if any(each.isna().any() for each in times.values()):
        raise Unclear("Some rows have no time, so they may be from the future. Drop them in `prepare`.")
    return "The sets follow each other in time" + (", and meet within one date." if has_ties else ".")


def _twins(sets: dict[str, pd.DataFrame], columns: list[str]) -> str:
    """Identical rows are copies in detailed data, and different cases in coarse data."""
    keys = [fingerprints(rows, columns) for rows in sets.values()]
    twins = int(pd.concat([each.drop_duplicates() for each in keys]).duplicated().sum())
    if not twins:
        return ""
    everything = pd.concat(sets.values())
    distinct = everything[~pd.concat(keys).duplicated().to_numpy()]
    repeated = 1 - len(distinct) / len(everything)
    variety = pd.Series({name: fingerprints(distinct, [name]).nunique() for name in columns}) / len(distinct)
    evidence = f"Identical rows in two sets: {twins:,}."
    # Whole rows cannot agree by chance far more often than their most varied column does.
    copied = pd.concat(keys).value_counts().gt(1).sum()
    is_detailed = len(columns) > 2 or distinct[variety.idxmax()].astype(str).str.len().median() > LONG_TEXT
    if is_detailed and repeated < 0.7 and copied >= max(3, 10 * (1 - variety.max()) * len(distinct)):
        raise Mistake(
            "Copies of a row are in two sets. The rows are too detailed to agree by chance. Use "
            "`drop_duplicates` in `prepare`, and oversample only the training set, after the split.",
            evidence,
        )
    # If chance made rows agree in every column, it makes more of them agree in all but the most varied one.
    near = fingerprints(distinct, variety.index[variety < 0.9 * variety.max()]).duplicated().mean()
    if near < max(0.05, repeated / 2) or (is_detailed and variety.max() > 0.9):
        raise Unclear(
            "Some identical rows are in two sets. If they are copies, drop them in `prepare`. If they are "
            "different cases, keep the column of ids that tells them apart.",
            evidence,
        )
    return f"{evidence} That is natural with so few different values."
