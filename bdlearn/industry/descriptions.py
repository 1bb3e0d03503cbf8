"""Clean the descriptions of firms, and find those that are nearly the same."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csgraph
from sklearn.feature_extraction.text import TfidfVectorizer

SHORT_FORMS = {
    "excl": "excluding",
    "incl": "including",
    "maint": "maintenance",
    "mfg": "manufacturing",
    "mfr": "manufacture",
    "mgmt": "management",
    "n.e.c": "not elsewhere classified",
    "r&d": "research and development",
    "svc": "service",
    "svcs": "services",
}
OPENING = r"""^\W*(?:
    this\ class\ (?:also\ )?includes
  | (?:we|(?:the|our)\ (?:company|firm|business))\ (?:is|are)\ (?:mainly\ |principally\ )?(?:engaged|involved)\ in
  | (?:the|our)\ (?:principal|main)\ activit(?:y|ies)\ (?:of\ the\ company\ )?(?:is|are)
)\b(?:\ the\b)?"""
# The order matters: an address is recognised by its dots and digits, so it goes before they do.
RULES = {
    "e-mails": re.compile(r"(?<![\w.+-])[\w.+-]++@[\w.-]+"),
    "sites": re.compile(r"\b(?:https?://|www\.)\S+|(?<![\w.-])[\w.-]+\.(?:com|org|net|eu|co\.uk)\b\S*"),
    "opening": re.compile(OPENING, re.VERBOSE),
    "digits": re.compile(r"(?<!\w)\d++(?!\w)"),  # whole numbers only, so "3d" and "b2b" stay
}
SHORT_FORM = re.compile(rf"\b({'|'.join(map(re.escape, SHORT_FORMS))})\b\.?")
BLOCK = 500  # rows compared with all others at a time, which bounds the memory


def cleaning_stages(description: str) -> Iterator[tuple[str, str]]:
    """The name of each stage, and the text after it."""
    text = " ".join(description.lower().split())
    yield "lower case", text
    for name, pattern in RULES.items():
        text = " ".join(pattern.sub(" ", text).split())
        yield name, text
    text = " ".join(SHORT_FORM.sub(lambda found: f"{SHORT_FORMS[found[1]]} ", text).split())
    yield "short forms", text
    yield "stray marks", " ".join(word for word in text.split() if re.search(r"[\w&]", word)).strip(" .,:;")


def clean_description(description: str) -> str:
    """Lower case, without contact details, a stock opening or numbers, and with short forms spelt out."""
    return dict(cleaning_stages(description))["stray marks"]


def near_duplicate_groups(
    texts: Sequence[str], threshold: float = 0.7, together: Iterable[Hashable] | None = None
) -> np.ndarray:
    """A group number for each text, to split by.

    Two texts are linked if their TF-IDF cosine reaches `threshold`, if they are equal, or if they have the same
    label in `together`. A group is everything that a chain of links connects.
    """
    first, second = [], []
    for labels in [texts] if together is None else [texts, together]:
        numbers = pd.factorize(pd.Series(list(labels)), use_na_sentinel=False)[0]
        first.append(np.arange(len(texts)))
        second.append(np.unique(numbers, return_index=True)[1][numbers])
    groups = _connected(np.concatenate(first), np.concatenate(second), len(texts))
    if not any(re.search(r"\w\w", text) for text in texts):
        return groups
    vectors = TfidfVectorizer().fit_transform(texts)
    for start in range(0, len(texts), BLOCK):
        rows, columns = (vectors[start : start + BLOCK] @ vectors.T >= threshold - 1e-9).nonzero()
        groups = _connected(groups[start + rows], groups[columns], len(texts))[groups]
    return pd.factorize(groups)[0]


def _connected(first: np.ndarray, second: np.ndarray, size: int) -> np.ndarray:
    links = coo_array((np.ones(len(first), dtype=bool), (first, second)), shape=(size, size))
    return csgraph.connected_components(links, directed=False)[1]
