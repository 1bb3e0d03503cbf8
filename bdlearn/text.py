"""Turn raw English documents into clean tokens, in stages that can be looked at one by one."""

import html
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import Any, Self

import numpy as np
import pandas as pd
import simplemma
from nltk.stem import PorterStemmer
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, strip_accents_unicode
from sklearn.utils import Tags

from bdlearn.support.errors import BdlearnError

# Words on scikit-learn's stop list that can reverse or carry the meaning of a financial sentence.
NEGATION = "not no never nor neither none nothing nobody without except but against"
DIRECTION = "up down above below over under off out more less most least few top bottom before after too"
DOUBT = "may might could should must"
BUSINESS = "interest due amount bill call put per first third last next full mine mill fire serious us"
SPARED_WORDS = frozenset(f"{NEGATION} {DIRECTION} {DOUBT} {BUSINESS}".split())
FINANCE_STOP_WORDS = (ENGLISH_STOP_WORDS - SPARED_WORDS) | {"did", "does"}

# Spelt out, because CountVectorizer's default pattern would drop a bare sign.
SIGNS = {
    "%": "/percentSign/",
    "$": "/dollarSign/",
    "€": "/euroSign/",
    "£": "/poundSign/",
    "?": "/questionMark/",
    "-": "/minusSign/",
}
LOOKALIKES = dict.fromkeys("‘’ʼ´`", "'") | dict.fromkeys("“”", '"') | {"−": "-"}
LONGEST_WORD = 40  # anything longer is no English word, and can take a stemmer quadratic time

# `*+` and `++` never give back what they took, and no part can run past the next "<" and then fail.
# So a document is read once, however it is malformed.
MARKUP = re.compile(
    r"""<!--.*?(?:-->|\Z)                                 # a comment
      | <(script|style)\b[^<>]*+>.*?(?:</\1\s*+>|\Z)      # code, which a reader never sees
      | <[!?][a-z][^<>]*+>                                # a declaration
      | </?[a-z][\w:-]*+                                  # a tag: its name,
        (?:\s++[\w:\s-]++=[^<>]*+)?\s*+/?>                # and attributes, so not "<plan and debt>"
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
ENTITY = re.compile(r"&#?\w{1,32};")
SHORT_FORMS = [
    (re.compile(r"\b(?:can't|cannot)\b"), "can not"),
    (re.compile(r"\b(?:won't|shan't)\b"), "will not"),
    (re.compile(r"\bain't\b|n't\b"), " not"),
    (re.compile(r"'(?<=\w')(?:s|re|ve|ll|d|m)\b"), ""),
    (re.compile(r"\.(?<=\b[a-z]\.)(?=[a-z]\b)"), "_"),  # u.s. is one token,
    (re.compile(r"&(?<=[a-z]&)(?=[a-z]\b)"), "_and_"),  # and so is r&d
]
TOKEN = re.compile(
    r"""[^\W\d_]\w*+                # a word
      | \d++(?:[.,]\d++)*+          # a number such as 1,250.75
      | [%$€£?]
      | (?<![^\s(])-(?=[$€£]?\d)    # a minus, but not the hyphen of 2023-24
    """,
    re.VERBOSE,
)


class TextCleaner(TransformerMixin, BaseEstimator):
    """Turns each document into its tokens joined by spaces, ready for `CountVectorizer`.

    numbers:    "annotate" makes every number /numberX/, "length" makes those of four digits /number4/
                instead, and "remove" drops them.
    stop_words: the words to drop, or None to keep all.
    roots:      "stem", "lemma", or None to leave words as they are.

    It learns nothing from the documents, so it cannot leak. A missing document comes out empty.
    """

    def __init__(
        self,
        numbers: str = "annotate",
        stop_words: Collection[str] | None = FINANCE_STOP_WORDS,
        roots: str | None = None,
    ) -> None:
        self.numbers = numbers
        self.stop_words = stop_words
        self.roots = roots

    def fit(self, documents: Any, y: Any = None) -> Self:
        self._check_options()
        return self

    def transform(self, documents: Iterable[str | None]) -> list[str]:
        self._check_options()
        stop_words = self._stop_set()
        return [dict(self._run(document, stop_words))["roots"] for document in _column(documents)]

    def stages(self, document: str | None) -> dict[str, str]:
        """The document after each stage, in order. The last is what `transform` gives."""
        self._check_options()
        return dict(self._run(document, self._stop_set()))

    def _run(self, document: str | None, stop_words: set[str]) -> Iterator[tuple[str, str]]:
        text = _as_text(document)
        yield "raw", text
        # Tags go first, or an escaped "&lt;b&gt;" would be taken for one.
        text = ENTITY.sub(lambda entity: html.unescape(entity[0]), MARKUP.sub(" ", text))
        yield "html", text
        text = re.sub(r"[^ -_a-~]", lambda character: _plain(character[0]), text).lower()
        yield "characters", text
        for pattern, long_form in SHORT_FORMS:
            text = pattern.sub(long_form, text)
        yield "short forms", text
        tokens = [SIGNS.get(token, token) for token in TOKEN.findall(text)]
        yield "tokens", " ".join(tokens)
        if self.numbers == "remove":
            tokens = [token for token in tokens if not token[0].isdecimal()]
        else:
            tokens = [self._annotate(token) if token[0].isdecimal() else token for token in tokens]
        yield "numbers", " ".join(tokens)
        tokens = [token for token in tokens if token not in stop_words]
        yield "stop words", " ".join(tokens)
        if self.roots:
            tokens = [_root(token, self.roots) for token in tokens]
        yield "roots", " ".join(tokens)

    def _annotate(self, number: str) -> str:
        four_digits = len(number) == 4 and number.isdecimal()
        return "/number4/" if self.numbers == "length" and four_digits else "/numberX/"

    def _stop_set(self) -> set[str]:
        return set() if self.stop_words is None else {word.lower() for word in self.stop_words}

    def _check_options(self) -> None:
        if self.numbers not in ("annotate", "length", "remove"):
            raise BdlearnError(f'`numbers` must be "annotate", "length" or "remove", not {self.numbers!r}.')
        if self.roots not in ("stem", "lemma", None):
            raise BdlearnError(f'`roots` must be "stem", "lemma" or None, not {self.roots!r}.')
        if isinstance(self.stop_words, str) or not isinstance(self.stop_words, Collection | None):
            raise BdlearnError(f"`stop_words` must be a list of words or None, not {self.stop_words!r}.")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def _column(documents: Any) -> Iterable[Any]:
    if isinstance(documents, str | bytes) or not isinstance(documents, Iterable):
        raise BdlearnError("Give a list or a column of documents. For a single one, write `[document]`.")
    if getattr(documents, "ndim", 1) == 2:  # looping over a DataFrame would give its column names
        table = np.asarray(documents)
        if table.shape[1] != 1:
            raise BdlearnError(f'Give one column of text, as in `table["review"]`, not {table.shape[1]}.')
        return table[:, 0]
    return documents


def _as_text(document: Any) -> str:
    if isinstance(document, str):
        return document
    if pd.isna(document) is True:
        return ""
    raise BdlearnError(f"A document must be text, but one is {type(document).__name__}: {document!r:.60}")


@lru_cache(maxsize=4096)
def _plain(character: str) -> str:
    """One character at a time, as normalising a long run of accents at once takes quadratic time."""
    if character in LOOKALIKES:
        return LOOKALIKES[character]
    if unicodedata.category(character) in ("So", "No"):  # ™ and footnote marks would join their word
        return " "
    return "" if character == "\N{SOFT HYPHEN}" else strip_accents_unicode(character)


_stem = PorterStemmer().stem


@lru_cache(maxsize=200_000)
def _root(token: str, kind: str) -> str:
    if token in SPARED_WORDS or len(token) > LONGEST_WORD or not token.isalpha():
        return token
    return _stem(token) if kind == "stem" else simplemma.lemmatize(token, lang="en").lower()
