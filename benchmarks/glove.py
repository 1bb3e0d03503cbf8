"""GloVe's counting against a plain loop, and how fitting grows: `python benchmarks/glove.py [--quick]`.

All figures are ratios of CPU time within one run, on the film reviews.
"""

import sys
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from bdlearn.data import load_film_reviews
from bdlearn.glove import cooccurrences, fit_glove


def seconds(job: Callable[[], Any]) -> float:
    started = time.process_time()
    job()
    return time.process_time() - started


def count_in_a_loop(documents: list[list[str]]) -> dict[tuple[str, str], float]:
    counts: dict[tuple[str, str], float] = defaultdict(float)
    for document in documents:
        for gap in range(1, 6):
            for word, other in zip(document, document[gap:], strict=False):
                counts[word, other] += 1 / gap
                counts[other, word] += 1 / gap
    return counts


def main(size: int) -> None:
    documents = load_film_reviews()["review"][:size].str.lower().str.findall("[a-z]+").tolist()
    loop, ours = seconds(lambda: count_in_a_loop(documents)), seconds(lambda: cooccurrences(documents))
    whole = seconds(lambda: fit_glove(documents, steps=10))
    quarter = seconds(lambda: fit_glove(documents[: size // 4], steps=10))
    print(f"{sum(map(len, documents)):,} tokens")
    print(f"counting: {loop / ours:.1f} times as fast as a plain loop")
    print(f"fitting four times the text: {whole / quarter:.1f} times the time")


if __name__ == "__main__":
    main(200 if "--quick" in sys.argv else 2000)
