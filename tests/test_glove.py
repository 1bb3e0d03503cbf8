import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from sklearn.metrics.pairwise import cosine_similarity

from bdlearn import glove
from bdlearn.glove import cooccurrences, fit_glove, glove_loss, read_glove
from bdlearn.support.errors import BdlearnError

corpora = st.lists(st.lists(st.sampled_from("abcde"), max_size=9), max_size=6)
CLEAN = "bank 0.5 -1 2e-1\nloan 1 2 3\n"


@given(corpora, st.integers(1, 12))
def test_counts_agree_with_a_plain_loop(documents, window):
    words, counts = cooccurrences(documents, window)
    expected = np.zeros((len(words), len(words)))
    for document in documents:
        for i, word in enumerate(document):
            for j, other in enumerate(document):
                if 0 < abs(i - j) <= window:
                    expected[words.get_loc(word), words.get_loc(other)] += 1 / abs(i - j)
    np.testing.assert_allclose(counts.toarray(), expected)


def test_the_loss_is_the_papers_and_the_gradient_is_its_slope(monkeypatch):
    monkeypatch.setattr(glove, "CHUNK", 3)
    _, counts = cooccurrences([["a", "b", "a", "b", "a", "c"], ["c", "d", "a"]], window=2)
    parameters = np.random.default_rng(0).normal(size=(2, 4, 3))
    expected = sum(
        min(1, x / 2) ** 0.75 * (word[:2] @ context[:2] + word[2] + context[2] - np.log(x)) ** 2
        for word, row in zip(parameters[0], counts.toarray(), strict=True)
        for context, x in zip(parameters[1], row, strict=True)
        if x
    )
    loss, gradient = glove_loss(counts, parameters, cap=2)
    slope = approx_fprime(parameters.ravel(), lambda flat: glove_loss(counts, flat.reshape(2, 4, 3), 2)[0])
    assert loss == pytest.approx(expected)
    np.testing.assert_allclose(gradient.ravel(), slope, atol=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_words_that_never_meet_but_share_neighbours_end_up_closest(seed):
    rng = np.random.default_rng(seed)
    groups = {"pqrs": ["loan", "credit"], "tuvw": ["share", "stock"], "ptxy": ["euro", "yen"]}
    documents = [
        [*rng.choice(list(context), 2), word, *rng.choice(list(context), 2)]
        for context, twins in groups.items()
        for word in twins * 100
    ]
    vectors = fit_glove(documents, dimensions=8, seed=seed)
    pd.testing.assert_frame_equal(vectors, fit_glove(documents, dimensions=8, seed=seed))
    likeness = cosine_similarity(vectors.loc[sum(groups.values(), [])]) - 2 * np.eye(6)
    assert likeness.argmax(axis=1).tolist() == [1, 0, 3, 2, 5, 4]


@pytest.mark.parametrize(
    ("documents", "settings", "message"),
    [
        (["a whole sentence"], {}, "list of tokens"),
        ([], {}, "two or more"),
        ([["alone"], []], {}, "two or more"),
        ([["a", "b"]], {"window": 0}, "window"),
        ([["a", "b"]], {"dimensions": 0}, "dimensions"),
    ],
)
def test_fitting_refuses_bad_input(documents, settings, message):
    with pytest.raises(BdlearnError, match=message):
        fit_glove(documents, **settings)


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "vectors.txt").write_bytes(text.encode(encoding))
        return tmp_path / "vectors.txt"

    return save


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.strip(),
        "\ufeff" + CLEAN.replace("\n", " \r\n\r\n"),
        CLEAN.replace(" ", "\t"),
        "2 3\n" + CLEAN,
        CLEAN + "bank 9 9 9\n",
    ],
)
def test_files_as_people_save_them_read_alike(saved, text):
    assert read_glove(saved(text)).T.to_dict("list") == {"bank": [0.5, -1, 0.2], "loan": [1, 2, 3]}


def test_odd_words_stay_words(saved):
    words = ["the", "nan", "null", '"', "#", "2008", ". . .", "\x85", "a\xa0b", "café"]
    assert read_glove(saved("".join(f"{word} 1 2\n" for word in words))).index.tolist() == words


def test_only_the_words_asked_for_are_kept(saved):
    assert read_glove(saved(CLEAN), ["loan", "absent"]).T.to_dict("list") == {"loan": [1, 2, 3]}
    with pytest.raises(BdlearnError, match="none of the words"):
        read_glove(saved(CLEAN), ["absent"])


def test_fitted_vectors_survive_a_round_trip(tmp_path):
    vectors = fit_glove([["the", "bank", "cut", "the", "rate"]], dimensions=3)
    vectors.to_csv(tmp_path / "own.txt", sep=" ", header=False)
    pd.testing.assert_frame_equal(read_glove(tmp_path / "own.txt"), vectors, check_index_type=False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no vectors"),
        (CLEAN + "rate 1 2", "Line 3 .* 2 numbers and earlier lines have 3"),
        (CLEAN + "rate 1 2 3 -4.5", "Line 3 .* 4 numbers and earlier lines have 3"),
        (CLEAN + "rate 1 two 3", "Line 3 .*two"),
        (CLEAN + "rate 1 nan 3", "Line 3 .* missing or infinite"),
        (CLEAN.replace(" ", ","), "Line 1 .* no numbers after a space"),
    ],
)
def test_a_damaged_file_is_refused_at_its_line(saved, text, message):
    with pytest.raises(BdlearnError, match=message):
        read_glove(saved(text))


def test_the_wrong_kind_of_file_is_named(saved, tmp_path):
    with pytest.raises(BdlearnError, match="Could not open .*absent"):
        read_glove(tmp_path / "absent.txt")
    with pytest.raises(BdlearnError, match="UTF-8"):
        read_glove(saved(CLEAN, "utf-16"))
    with zipfile.ZipFile(tmp_path / "glove.zip", "w") as archive:
        archive.writestr(zipfile.ZipInfo("vectors.txt"), CLEAN)
    with pytest.raises(BdlearnError, match="unpack"):
        read_glove(tmp_path / "glove.zip")
