"""Run a user's feature code on altered tables, without blaming it for what an index does."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bdlearn.leaks.comparing import Moves, is_category_code, lined_up, moves
from bdlearn.leaks.experiments import FUTURE, HELD_OUT, Experiment
from bdlearn.support.errors import BdlearnError


class FeatureCode:
    """Code that merges needs rows numbered from 0, and code that looks rows up needs their own numbers.

    So rows are numbered afresh, and a move counts unless it goes away when they keep their numbers.
    """

    def __init__(self, make_features: Callable[[pd.DataFrame], Any], table: pd.DataFrame) -> None:
        self.make_features, self.table = make_features, table
        self.renumber = table.index.dtype.kind in "iu" and table.index.name is None
        try:
            self.features, self.matched_by_keys = self._call(table, self.renumber)
        except KeyError:
            self.renumber = False
            self.features, self.matched_by_keys = self._call(table, self.renumber)
        if unsteady := moves(self.features, self.run(table, self.renumber)):
            raise BdlearnError(
                f"{list(unsteady)} changed between two runs on the same rows. Fix the random seed."
            )

    def run(self, table: pd.DataFrame, renumber: bool) -> pd.DataFrame:
        features, by_keys = self._call(table, renumber)
        if self.matched_by_keys and not by_keys:
            raise BdlearnError("The key columns no longer tell the rows apart.")
        return features

    def moved_by(self, experiment: Experiment) -> Moves:
        with warnings.catch_warnings(action="ignore"):
            if not self.renumber or (_numbered_from_0(self.table) and _numbered_from_0(experiment.table)):
                return self._moves(experiment, self.features, self.renumber)
            results, failure = [], None
            for renumber in (True, False):
                before = self.features if renumber else self._with_own_numbers
                try:
                    if before is not None:
                        results.append(self._moves(experiment, before, renumber))
                except Exception as error:  # the other numbering may suit the code
                    failure = error
                if results and not results[0]:
                    break
        if failure and not results:
            raise failure
        return {name: size for name, size in results[0].items() if name in results[-1]}

    def refuse_lost_order(self, moved: Moves, early: np.ndarray) -> None:
        """Rows that come back in an order of the code's own would all seem to have moved."""
        if not self.renumber or not moved or np.isnan(list(moved.values())).all():
            return
        lost = False
        with suppress(Exception), warnings.catch_warnings(action="ignore"):  # it may need the whole table
            if not moves(self.features, self.run(self.table[::-1], renumber=True)):
                part = self.run(self.table[early], renumber=True)
                lost = any(_is_jumbled(part[name], self.features[name], early) for name in moved)
        if lost:
            raise BdlearnError(
                "The function sorts the rows and drops their index, so they cannot be matched. "
                "Keep the index, or return the key columns beside the features."
            )

    def _call(self, table: pd.DataFrame, renumber: bool) -> tuple[pd.DataFrame, bool]:
        table = table.reset_index(drop=True) if renumber else table
        return lined_up(self.make_features(table.copy()), table)

    @cached_property
    def _with_own_numbers(self) -> pd.DataFrame | None:
        if _numbered_from_0(self.table):
            return self.features
        with suppress(Exception):
            result = self.make_features(self.table.copy())
            # On a shuffled table, a result numbered from 0 could be sorted or could be renumbered.
            if not (_numbered_from_0(result) and self.table.index.isin(result.index).all()):
                return lined_up(result, self.table)[0]
        return None

    def _moves(self, experiment: Experiment, before: pd.DataFrame, renumber: bool) -> Moves:
        after = self.run(experiment.table, renumber)
        found = moves(before[experiment.watched], after[experiment.watched[experiment.kept]])
        if experiment.cause in (FUTURE, HELD_OUT):
            for name in found.keys() & set(before.columns) & set(after.columns):
                was_a_code = is_category_code(before[name], self.table)
                if was_a_code and is_category_code(after[name], experiment.table):
                    del found[name]
        return found


def _is_jumbled(part: pd.Series, whole: pd.Series, rows: np.ndarray) -> bool:
    """The same values in other places. Code that looks ahead would give new values, or one filler."""
    part, whole = part.round(6), whole.round(6)
    misplaced = part[~np.isclose(part, whole[rows], equal_nan=True)]
    return misplaced.nunique(dropna=False) > 1 and bool(part.dropna().isin(whole).all())


def _numbered_from_0(rows: Any) -> bool:
    return isinstance(rows, pd.Series | pd.DataFrame) and rows.index.equals(pd.RangeIndex(len(rows)))
