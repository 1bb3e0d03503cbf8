"""Grouped permutation importance against scikit-learn's: `python benchmarks/importance.py [--quick]`.

All figures are ratios of CPU time within one run, on the 394 features of the simulated leads.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from sklearn.inspection import permutation_importance
from sklearn.tree import DecisionTreeClassifier

from bdlearn.data import simulate_leads
from bdlearn.importance import correlated_groups, grouped_permutation_importance


def seconds(job: Callable[[], Any]) -> float:
    started = time.process_time()
    job()
    return time.process_time() - started


def main(size: int) -> None:
    leads, _, roles = simulate_leads(size)
    X, y = leads[roles.index].fillna(0)[:size], leads["leased"][:size]
    model = DecisionTreeClassifier(max_depth=4, max_features=0.1, random_state=0).fit(X, y)
    groups = correlated_groups(X)
    ours = partial(grouped_permutation_importance, model, n_repeats=2)

    theirs = seconds(lambda: permutation_importance(model, X, y, n_repeats=2))
    singly, grouped = seconds(lambda: ours(X, y)), seconds(lambda: ours(X, y, groups))
    quarter = seconds(lambda: ours(X[: size // 4], y[: size // 4], groups))
    print(f"{size:,} rows; scikit-learn takes {theirs:.1f} s")
    print(f"{X.shape[1]} single columns: {theirs / singly:.1f} times as fast")
    print(f"{len(groups)} groups:         {theirs / grouped:.1f} times as fast")
    print(f"four times the rows: {grouped / quarter:.1f} times the time")


if __name__ == "__main__":
    main(1_000 if "--quick" in sys.argv else 20_000)
