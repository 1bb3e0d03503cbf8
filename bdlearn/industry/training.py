"""Train a coder on a user's examples, and measure it on some that it has not seen."""

import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.model_selection import GroupShuffleSplit

from bdlearn.industry.coder import Coder
from bdlearn.industry.descriptions import near_duplicate_groups
from bdlearn.industry.examples import Examples

FEWEST_GROUPS = 50  # a fifth of fewer than this is too small to measure anything


@dataclass(frozen=True)
class Report:
    held_out: int
    model: tuple[float, float]  # top-1 and top-5 accuracy
    commonest: tuple[float, float]  # the same for always suggesting the commonest codes


def train_coder(examples: Examples, encoder: str | Path) -> tuple[Coder, Report | None]:
    """A head on the frozen `encoder`, fitted to every row. The report is of an earlier fit without a fifth of them."""
    coder = Coder(encoder, examples.titles)
    vectors = coder.embed(examples.rows["text"], coder.longest)
    with warnings.catch_warnings():
        # With only a row or two for each code, scikit-learn suspects that the codes are amounts.
        warnings.filterwarnings("ignore", "The number of unique classes")
        report = _measure(coder, vectors, examples)
        return coder.fit_head(vectors, examples.rows["code"]), report


def _measure(coder: Coder, vectors: np.ndarray, examples: Examples) -> Report | None:
    codes, groups = examples.rows["code"], near_duplicate_groups(examples.rows["text"])
    if len(set(groups)) < FEWEST_GROUPS:
        return None
    train, test = next(GroupShuffleSplit(1, test_size=0.2, random_state=0).split(codes, groups=groups))
    if codes[train].nunique() < 2:
        return None
    chances = coder.fit_head(vectors[train], codes[train]).chances(vectors[test])[codes[train].unique()]
    ranked = chances.columns.to_numpy()[np.argsort(-chances.to_numpy(), axis=1)[:, :5]]
    commonest = codes[train].value_counts().index[:5].to_numpy()
    truth = codes[test].to_numpy()[:, np.newaxis]
    return Report(len(test), _top_one_and_five(ranked == truth), _top_one_and_five(commonest == truth))


def _top_one_and_five(hits: np.ndarray) -> tuple[float, float]:
    return float(hits[:, 0].mean()), float(hits.any(axis=1).mean())
