from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity

from bdlearn.data import load_nace, load_nace_titles
from bdlearn.industry import descriptions
from bdlearn.industry.descriptions import clean_description, near_duplicate_groups


@pytest.mark.parametrize(
    ("typed", "cleaned"),
    [
        ("Our company is engaged in MFG. of 3D printers", "manufacturing of 3d printers"),
        ("Bakery. jo24@rye.example, www.rye.example/shop, rye-bread.com, 020 7946 0000", "bakery"),
        ("This class also includes the repair of boats.", "repair of boats"),
        ("The principal activity of the company is theatre", "theatre"),
        ("R&D  on\nfuels n.e.c.", "research and development on fuels not elsewhere classified"),
        ("inclusive B2B travel, not hotels", "inclusive b2b travel, not hotels"),
        ("www.rye.example 2014", ""),
    ],
)
def test_cleaning(typed, cleaned):
    assert clean_description(typed) == cleaned


@given(st.text(st.characters(codec="ascii")))
def test_case_and_spacing_do_not_matter(text):
    assert clean_description(f"  {text.upper().replace(' ', '   ')}\n") == clean_description(text)


phrases = st.lists(st.sampled_from(["sale", "of", "cars", "boats", "repair", "fish"]), min_size=1, max_size=4)


@given(st.lists(st.tuples(phrases.map(" ".join), st.integers(0, 30)), min_size=1, max_size=14))
def test_groups_are_the_chains_of_links(rows):
    texts, labels = zip(*rows, strict=True)
    linked = (cosine_similarity(TfidfVectorizer().fit_transform(texts)) >= 0.83) | np.equal.outer(
        labels, labels
    )
    for _ in texts:
        linked = linked @ linked
    with patch.object(descriptions, "BLOCK", 3):
        groups = near_duplicate_groups(texts, 0.83, together=labels)
    assert (np.equal.outer(groups, groups) == linked).all()


def test_equal_texts_without_words_are_one_group():
    assert near_duplicate_groups(["x", "y", "x"]).tolist() == [0, 1, 0]


def test_nace_has_every_class_and_no_label_in_its_text():
    nace, titles = load_nace(), load_nace_titles()
    assert nace[["section", "division", "nace_class"]].nunique().tolist() == [21, 88, 615]
    assert titles["01.12"] == "Growing of rice"
    assert not nace["description"].str.contains(r"\b\d\d\.\d\d?\b").any()
    drinks = nace[nace["description"].str.startswith("growing of beverage crops ")]
    assert len(drinks) == 5 and drinks["entry"].nunique() == 1 and set(drinks["division"]) == {"01"}
