"""GloVe word vectors (Pennington, Socher and Manning, 2014): fit small ones, or read a pre-trained file."""

import codecs
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from bdlearn.support.errors import BdlearnError

CHUNK = 2048  # pairs of words handled at once, so that their vectors stay in the processor's cache
NUMBER = re.compile(rb"[-+]?(?:\d*+\.)?\d++(?:[eE][-+]?\d+)?")


def cooccurrences(documents: Iterable[Sequence[str]], window: int = 5) -> tuple[pd.Index, sparse.csr_array]:
    """The sorted words, and a symmetric table of how often each two meet. A meeting d words apart counts 1/d."""
    documents = list(documents)
    if any(isinstance(document, str) for document in documents):
        raise BdlearnError("Give each document as a list of tokens, as `text.split()` makes it.")
    if window < 1:
        raise BdlearnError(f"`window` must be at least 1, not {window}.")
    ids, words = pd.factorize(pd.Index(list(chain.from_iterable(documents)), dtype=object), sort=True)
    owner = np.repeat(np.arange(len(documents)), [len(document) for document in documents])
    counts = sparse.csr_array((len(words), len(words)))
    for gap in range(1, window + 1):
        together = owner[:-gap] == owner[gap:]
        pairs = ids[:-gap][together], ids[gap:][together]
        counts += sparse.csr_array((np.full(together.sum(), 1 / gap), pairs), shape=counts.shape)
    return pd.Index(words, name="word"), (counts + counts.T).tocsr()


def glove_loss(counts: sparse.csr_array, parameters: np.ndarray, cap: float) -> tuple[float, np.ndarray]:
    """GloVe's weighted squared error over the pairs that met, and its gradient.

    `parameters[0]` has a row for each word and `parameters[1]` one for each word as context: a vector, then a bias.
    """
    vectors, biases = parameters[..., :-1], parameters[..., -1]
    word, context = counts.tocoo().coords
    errors = biases[0, word] + biases[1, context] - np.log(counts.data)
    for start in range(0, counts.nnz, CHUNK):
        part = slice(start, start + CHUNK)
        errors[part] += np.einsum("ij,ij->i", vectors[0, word[part]], vectors[1, context[part]])
    weights = np.minimum(counts.data / cap, 1) ** 0.75
    slopes = sparse.csr_array((2 * weights * errors, counts.indices, counts.indptr), shape=counts.shape)
    partners = parameters.copy()
    partners[..., -1] = 1  # a bias is a weight on the constant 1
    return float(weights @ errors**2), np.stack([slopes @ partners[1], slopes.T @ partners[0]])


def fit_glove(
    documents: Iterable[Sequence[str]],
    dimensions: int = 50,
    window: int = 5,
    cap: float = 10,
    steps: int = 60,
    seed: int = 0,
) -> pd.DataFrame:
    """A vector for every word in the tokenised documents, one a row.

    Pairs that met `cap` times or more get full weight. The paper's 100 suits billions of words, and 10 a small corpus.
    """
    if min(dimensions, steps) < 1 or cap <= 0:
        raise BdlearnError("`dimensions` and `steps` must be at least 1, and `cap` above 0.")
    words, counts = cooccurrences(documents, window)
    if not counts.nnz:
        raise BdlearnError("GloVe learns from neighbours, and no document has two or more tokens.")
    parameters = np.random.default_rng(seed).uniform(-0.5, 0.5, (2, len(words), dimensions + 1)) / dimensions
    squares = np.full_like(parameters, 1.0)
    # AdaGrad, as in the paper: rare words have small gradients, and get longer strides.
    for _ in range(steps):
        _, gradient = glove_loss(counts, parameters, cap)
        squares += gradient**2
        parameters -= 0.15 * gradient / np.sqrt(squares)
    return pd.DataFrame(parameters[..., :-1].sum(axis=0), index=words)


def read_glove(path: str | Path, words: Collection[str] | None = None) -> pd.DataFrame:
    """The vectors of a UTF-8 text file in which each line is a word and then its numbers, between spaces or tabs.

    Give `words` to keep only those, which spares most of the memory. A repeated word keeps its first vector.
    """
    wanted = None if words is None else {word.encode() for word in words}
    vectors: dict[str, np.ndarray] = {}
    width = 0
    for number, fields in _lines(Path(path).expanduser()):
        if not width and len(fields) == 2 and all(field.isdigit() for field in fields):
            continue  # word2vec and fastText open with the table's size
        try:
            word, numbers = _split(fields, width or len(fields) - 1)
            if wanted is None or word in wanted:
                vectors.setdefault(word.decode(), _vector(numbers))
            width = width or len(_vector(numbers))
        except ValueError as error:
            raise BdlearnError(
                f"Line {number} of {path} is not in GloVe's text format: {str(error):.80}. Each line needs a word "
                "and then its numbers, between spaces, in UTF-8. If the file is an archive, unpack it first."
            ) from error
    if not vectors:
        raise BdlearnError(
            f"{path} has none of the words asked for." if width else f"{path} holds no vectors."
        )
    return pd.DataFrame(np.stack(list(vectors.values())), index=pd.Index(list(vectors), name="word"))


def _lines(path: Path) -> Iterator[tuple[int, list[bytes]]]:
    """Each line's number and fields, blank lines left out. As bytes, since some "words" are Unicode spaces."""
    try:
        with path.open("rb") as file:
            for number, line in enumerate(file, start=1):
                if fields := line.removeprefix(codecs.BOM_UTF8).split():
                    yield number, fields
    except OSError as error:
        raise BdlearnError(f"Could not open {path}: {error.strerror}.") from error


def _split(fields: list[bytes], width: int) -> tuple[bytes, list[bytes]]:
    """Counts from the right, because the published files have a few words with spaces in them, such as ". . ."."""
    if not width:
        raise ValueError("it has no numbers after a space")
    extra_number = len(fields) > width + 1 and NUMBER.fullmatch(fields[-width - 1])
    if len(fields) <= width or extra_number:
        raise ValueError(f"it has {len(fields) - 1} numbers and earlier lines have {width}")
    return b" ".join(fields[:-width]), fields[-width:]


def _vector(numbers: list[bytes]) -> np.ndarray:
    vector = np.array([float(number) for number in numbers])
    if not np.isfinite(vector).all():
        raise ValueError("a number is missing or infinite")
    return vector
