"""The transformer that runs the stages of cleaning in order."""

from collections.abc import Collection, Iterable
from functools import cache, lru_cache
from typing import Any, Self

import numpy as np
import pandas as pd
import simplemma
from nltk.stem import PorterStemmer
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.utils import Tags

from bdlearn.support.errors import BdlearnError
from bdlearn.text.markup import strip_markup
from bdlearn.text.tokens import is_number, plain_characters, spell_out, tokenise

# Words on scikit-learn's stop list that can reverse or carry the meaning of a financial sentence.
NEGATION = "not no never nor neither none nothing nobody without except but against"
DIRECTION = "up down above below over under off out more less most least few top bottom before after too"
DOUBT = "may might could should must"
BUSINESS = "interest due amount bill call put per first third last next full mine mill fire serious us"
SPARED_WORDS = frozenset(f"{NEGATION} {DIRECTION} {DOUBT} {BUSINESS}".split())
FINANCE_STOP_WORDS = (ENGLISH_STOP_WORDS - SPARED_WORDS) | {"did", "does"}
LONGEST_WORD = 40  # anything longer is no English word, and can take a stemmer quadratic time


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

        @cache  # the last three stages treat each token alone, and most tokens come again and again
        def finished(token: str) -> str:
            token = self._annotate(token)
            return "" if token in stop_words else _root(token, self.roots)

        texts = (token_text(_as_text(document)) for document in _column(documents))
        return [" ".join(filter(None, map(finished, text.split()))) for text in texts]

    def stages(self, document: str | None) -> dict[str, str]:
        """The document after each stage, in order. The last is what `transform` gives."""
        self._check_options()
        stop_words = self._stop_set()
        stages = _early_stages(_as_text(document))
        tokens = list(filter(None, map(self._annotate, stages["tokens"].split())))
        stages["numbers"] = " ".join(tokens)
        tokens = [token for token in tokens if token not in stop_words]
        stages["stop words"] = " ".join(tokens)
        stages["roots"] = " ".join(_root(token, self.roots) for token in tokens)
        return stages

    def _annotate(self, token: str) -> str:
        """A number's annotation, which is empty if numbers are removed. Any other token stays as it is."""
        if not is_number(token):
            return token
        if self.numbers == "remove":
            return ""
        four_digits = len(token) == 4 and token.isdecimal()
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


def token_text(text: str) -> str:
    """The text's tokens joined by spaces. No option of the cleaner affects them."""
    return _early_stages(text)["tokens"]


def _early_stages(text: str) -> dict[str, str]:
    stages = {"raw": text, "html": strip_markup(text)}
    stages["characters"] = plain_characters(stages["html"])
    stages["short forms"] = spell_out(stages["characters"])
    stages["tokens"] = " ".join(tokenise(stages["short forms"]))
    return stages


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


_stem = PorterStemmer().stem


@lru_cache(maxsize=200_000)
def _root(token: str, kind: str | None) -> str:
    if not kind or token in SPARED_WORDS or len(token) > LONGEST_WORD or not token.isalpha():
        return token
    return _stem(token) if kind == "stem" else simplemma.lemmatize(token, lang="en").lower()
