"""Group near-duplicate descriptions in blocks, against the full cosine matrix. Prints ratios from one run."""

import argparse
import time
import tracemalloc
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity

from bdlearn.data import load_nace
from bdlearn.industry.descriptions import near_duplicate_groups


def full_matrix(texts: list[str]) -> np.ndarray:
    linked = cosine_similarity(TfidfVectorizer().fit_transform(texts)) >= 0.7 - 1e-9
    return connected_components(linked, directed=False)[1]


def measure(group: Callable[[list[str]], np.ndarray], texts: list[str]) -> tuple[np.ndarray, float, int]:
    """The groups, the CPU seconds and the peak bytes."""
    tracemalloc.start()
    started = time.process_time()
    groups = group(texts)
    seconds, peak = time.process_time() - started, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return pd.factorize(groups)[0], seconds, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="2,000 descriptions in place of 10,000")
    size = 2_000 if parser.parse_args().quick else 10_000
    pairs = np.random.default_rng(0).choice(load_nace()["description"], (size, 2))
    texts = [" and ".join(pair) for pair in pairs]
    (ours, seconds, peak), (plain, plain_seconds, plain_peak) = (
        measure(group, texts) for group in (near_duplicate_groups, full_matrix)
    )
    if not np.array_equal(ours, plain):
        raise SystemExit("The two methods disagree.")
    print(f"{size:,} descriptions, the same groups. The full matrix takes:")
    print(f"  {plain_seconds / seconds:.1f} times the CPU time and {plain_peak / peak:.1f} times the memory")


if __name__ == "__main__":
    main()
