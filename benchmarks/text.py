"""Show that TextCleaner's time grows in line with its input: `python benchmarks/text.py [DOCUMENTS]`.

Each line compares the CPU time of a job with that of a tenth of it. Linear is 10, quadratic 100.
"""

import sys
import time
from itertools import cycle, islice

from bdlearn.data import load_food_reviews
from bdlearn.text import TextCleaner

# Each is (opening, unit): the unit is repeated into one long document that tempts a pattern to backtrack.
AWKWARD = {
    "bare <": ("", "EPS < 2 "),
    "unclosed tags": ("", "<a href=x "),
    "one endless tag": ("<a ", "b "),
    "spaces in a tag": ("<a", " "),
    "unclosed comments": ("", "<!-- "),
    "unclosed scripts": ("", "<script></script "),
    "unclosed entities": ("", "&amp"),
    "one number": ("", "1,"),
    "unclosed quotes": ("<a ", 'b="'),
    "one bracket": ("(", "1,"),
    "brackets": ("", "($1"),
    "one arrow": ("<", "-"),
    "one word": ("", "y"),
    "initials": ("", "a."),
    "apostrophes": ("", "n'"),
    "stacked accents": ("a", "\u0301\u0323"),
}


def seconds(documents: list[str], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        started = time.process_time()
        TextCleaner(roots="stem").transform(documents)
        times.append(time.process_time() - started)
    return min(times)


def report(name: str, tenth: list[str], whole: list[str], repeats: int = 3) -> None:
    small, large = seconds(tenth, repeats), seconds(whole, repeats)
    # A coarse clock can read zero for the small job.
    ratio = f"{large / small:5.1f}" if small else "    -"
    print(f"{name:32} {large:7.3f} s   {ratio} times a tenth")


def main(size: int) -> None:
    reviews = load_food_reviews()["review"].tolist()
    seconds(reviews, 1)  # fills the cache of stems, whose cost would otherwise flatter the ratio
    corpus = list(islice(cycle(reviews), size))
    report(f"{size:,} reviews", corpus[: size // 10], corpus, repeats=1)

    length = size * 10
    print(f"One document of {length:,} characters:")
    for name, (opening, unit) in ({"prose": ("", " ".join(reviews))} | AWKWARD).items():
        document = (opening + unit * (length // len(unit) + 1))[:length]
        report(f"  {name}", [document[: length // 10]], [document])


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
