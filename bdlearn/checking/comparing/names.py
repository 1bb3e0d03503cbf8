"""Whether the marks on a plot carry the right names, when a learner may word those names freely."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

# A number, with its sign unless that is the dash of a range, or a word, with the sign of a rating.
TOKEN = re.compile(r"(?:(?<![\w)\]])-)?\d+(?:,\d{3}\b)*(?:\.\d+)?|[^\W\d_][^\W_]*(?:[+-](?!\w))?")
NEGATIONS = {"no", "not", "non", "never", "without"}
NONE, SHARED, OWN = range(3)  # how well a set of marks is named
CROWDED = 8  # an axis with more names than this may show only some of them


def as_number(text: str) -> float | None:
    with suppress(ValueError):
        return float(text.replace("−", "-").replace(",", ""))
    return None


def are_positions(names: Sequence[str]) -> bool:
    """Whether the names only count the marks off, from 0 or from 1."""
    numbers = {as_number(name) for name in names}
    return any(numbers == set(range(first, first + len(numbers))) for first in (0, 1))


def naming(places: Sequence[str], series: Sequence[str] = ()) -> int:
    """How far a reader can tell marks apart, from their names on the axis and in the legend."""
    if are_positions(places):
        places = [""] * len(places)
    distinct = set(zip(places, series or places, strict=True)) - {("", "")}
    if len(distinct) < 2:
        return NONE
    thinned_out = len(places) > CROWDED and "" in places and len(set(places)) > 2
    return OWN if len(distinct) == len(places) or thinned_out else SHARED


def pairing(scores: np.ndarray) -> np.ndarray:
    """The column for each row that gives the highest total score, using no column twice."""
    from scipy.optimize import linear_sum_assignment

    return linear_sum_assignment(scores, maximize=True)[1]


def misplaced(got: Sequence[str], expected: Sequence[str], fits: np.ndarray, same_words: bool) -> bool:
    """`fits[i, j]` says whether the learner's mark `j` shows the data of our mark `i`.

    Names are misplaced when they would resemble ours clearly better on other marks. With `same_words`, each
    must also hold a word of ours.
    """
    if len(got) < len(expected):
        return True
    scores, ours = likeness(got, expected), np.arange(len(expected))
    drawn = pairing(np.where(fits, scores, -len(expected)))
    if not fits[ours, drawn].all() or (same_words and not scores[ours, drawn].all()):
        return True
    best = scores[ours, pairing(scores)]
    beyond_chance = np.mean(best > 0) >= 0.5
    if beyond_chance and best.sum() - scores[ours, drawn].sum() > 0.2:
        return True
    return not best.any() and _out_of_order(got, expected, fits)


def likeness(got: Sequence[str], expected: Sequence[str]) -> np.ndarray:
    """The share of their words that each of our names (rows) has in common with each of the learner's."""
    ours, theirs = _telling_words(expected), _telling_words(got)
    holders: dict[str, list[tuple[int, str]]] = {}
    for column, words in enumerate(theirs):
        for word in words:
            holders.setdefault(word[:3], []).append((column, word))
    scores = np.zeros((len(ours), len(theirs)))
    for row, words in enumerate(ours):
        for word in words:
            for column, other in holders.get(word[:3], ()):
                if words.isdisjoint(NEGATIONS) == theirs[column].isdisjoint(NEGATIONS):
                    mean_length = (len(words) + len(theirs[column])) / 2
                    scores[row, column] += _word_likeness(word, other) / mean_length
    return scores.clip(max=1)


def _word_likeness(one: str, other: str) -> float:
    if one == other:
        return 1
    shortened = one.startswith(other) or other.startswith(one) or one[:5] == other[:5]
    return 0.7 if shortened and one.isalpha() and other.isalpha() else 0


def _words(name: str) -> list[str]:
    tokens = TOKEN.findall(name.casefold().replace("−", "-"))
    return [token if token[0].isalpha() else f"{as_number(token):.12g}" for token in tokens]


def _telling_words(names: Sequence[str]) -> list[set[str]]:
    """Each name's words, less those that all the names have."""
    words = [set(_words(name)) for name in names]
    common = set.intersection(*words) if len(words) > 1 else set()
    return [own - common for own in words] if all(own - common for own in words) else words


def _out_of_order(got: Sequence[str], expected: Sequence[str], fits: np.ndarray) -> bool:
    """Numbers that stand for ours, such as the middles of bands, must at least rise as ours do."""
    theirs = np.array([as_number(name) for name in got], dtype=float)
    if len(got) != len(expected) or np.isnan(theirs).any():
        return False
    if not all(_words(name) and not any(map(str.isalpha, name)) for name in expected):
        return False
    ours = sorted(range(len(expected)), key=lambda row: list(map(float, _words(expected[row]))))
    return not fits[ours, np.argsort(theirs)].all()
