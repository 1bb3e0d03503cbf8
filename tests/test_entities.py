import pytest
from hypothesis import given
from hypothesis import strategies as st

from bdlearn.entities import GAZETTEER, MARKED_SENTENCES, judge_tagger, read_marked, tag_entities


def names(text, *gazetteer):
    return [(text[start:end], label) for start, end, label in tag_entities(text, *gazetteer)]


def test_the_longest_name_wins():
    assert names("Bank of America left America.") == [("Bank of America", "ORG"), ("America", "LOC")]
    assert names("New York Life", {"New York": "LOC", "New York Life": "ORG"}) == [("New York Life", "ORG")]


def test_only_whole_words_in_the_same_case_match():
    assert names("An apple, European debt and Sony's loss") == [("Sony", "ORG")]


def test_names_are_text_and_not_patterns():
    assert names("AxB and A.B (UK)", {"A.B (UK)": "ORG", "A.B": "PER"}) == [("A.B (UK)", "ORG")]


def test_an_empty_list_finds_nothing():
    assert names("Sony - ", {}) == names("Sony - ", {"": "ORG"}) == []


@pytest.mark.slow
@given(st.lists(st.sampled_from(sorted(GAZETTEER))))
def test_every_listed_name_is_found_where_it_was_marked(listed):
    text, entities = read_marked(" and ".join(f"[{name}|{GAZETTEER[name]}]" for name in listed))
    assert text == " and ".join(listed)
    assert tag_entities(text) == entities


def test_a_wrong_label_is_both_missed_and_spurious():
    table = judge_tagger(lambda text: [(0, 4, "ORG"), (10, 15, "PER")], ["[Sony|ORG] left [Japan|LOC]."])
    assert table[["name", "label", "outcome"]].to_numpy().tolist() == [
        ["Sony", "ORG", "found"],
        ["Japan", "LOC", "missed"],
        ["Japan", "PER", "spurious"],
    ]


def test_any_tagger_can_be_judged():
    assert set(judge_tagger(dict(map(read_marked, MARKED_SENTENCES)).get)["outcome"]) == {"found"}
    assert set(judge_tagger(lambda text: [])["outcome"]) == {"missed"}
