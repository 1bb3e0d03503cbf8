import html
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.stem import PorterStemmer
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from bdlearn.support.errors import BdlearnError
from bdlearn.text import TextCleaner
from bdlearn.text.cleaner import SPARED_WORDS
from bdlearn.text.tokens import SIGNS

PIECES = [*"<>&;/-.,'’%$? \n", "<b>", "<!--", "&amp;", "é", "not", "n't", "The", "rates", "1999", "2.5"]
documents = st.one_of(st.text(), st.lists(st.sampled_from(PIECES)).map("".join))
words = st.lists(st.text("abcdefgh", min_size=1, max_size=8), max_size=8)
cleaners = st.builds(
    TextCleaner,
    numbers=st.sampled_from(["annotate", "length", "remove"]),
    roots=st.sampled_from([None, "stem", "lemma"]),
)


def clean(document, **options):
    return TextCleaner(**{"stop_words": None} | options).transform([document])[0]


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ("<p class='a b'>Sales<br/>rose<BR />again</p>", "sales rose again"),
        ('<a href="/x?y=1">link</a>', "link"),
        ("<!DOCTYPE html><style>p {top: 0}</style>a<!-- <b> -->b<script>if (x<y) z</script>", "a b"),
        ("EPS < 2 and debt > 5", "eps /lessThan/ /numberX/ and debt /greaterThan/ /numberX/"),
        ("sales <plan and costs> budget", "sales /lessThan/ plan and costs /greaterThan/ budget"),
        ("Soci&eacute;t&#233;&nbsp;Générale &lt;b&gt;", "societe generale b"),
        ("Nestle\u0301’s “proﬁt”¹ is guar\xadanteed™", "nestle profit is guaranteed"),
        ("We don’t, can't and WON`T", "we do not can not and will not"),
        ("Up 5%? $1,250.75!", "up /numberX/ /percentSign/ /questionMark/ /dollarSign/ /numberX/"),
        ("−£3bn in 2023-24", "/minusSign/ /poundSign/ /numberX/ bn in /numberX/ /numberX/"),
        ("U.S. R&D in Q3.It fell", "u_s r_and_d in q3 it fell"),
        ("profit&notes", "profit notes"),
        (" \t\n", ""),
    ],
)
def test_cleansing(document, expected):
    assert clean(document) == expected


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ("BBB+, BBB- or BBB–/A-3", "bbb_plus bbb_minus or bbb_minus a_3"),
        ("A BBB-rated bond, a B--rated one", "a bbb rated bond a b_minus rated one"),
        ("A cut to A from 'A+'. A blow", "a cut to letter_a from a_plus a blow"),
        ("Form 10-K/A, 8‑K, S-1, 13F and 401(k)", "form 10_k_a 8_k s_1 13f and 401_k"),
        ("Chapter 11, a level 5% up", "chapter_11 a level /numberX/ /percentSign/ up"),
        ("(4.2)m", "/minusSign/ /numberX/ unit_m"),
        ("up (12%)", "up /inBrackets/ /numberX/ /percentSign/"),
        ("P/E<ratio then x=3 and y>2", "p_e /lessThan/ ratio then x /numberX/ and y /greaterThan/ /numberX/"),
        ("<TD NOWRAP>a<ix:fact n=1>b</ix:fact><font face=Times New Roman>c</font><x y='1' z>", "a b c"),
        ('<img alt="a > b">Acme <ACME> in 3Q24', "acme acme in q3 /numberX/"),
    ],
)
def test_finance(document, expected):
    assert clean(document) == expected


@pytest.mark.parametrize("roots", [None, "stem", "lemma"])
@pytest.mark.parametrize(
    "variants",
    [
        "AAA|AA+|AA|AA-|A+|A|A-|BBB+|BBB|BBB-|BB+|BB|BB-|B+|B|B-|CCC+|CCC|CC|C|D|Baa1|Baa3|A-1+|A-1|A-2|",
        "4.2m|(4.2)m|(4.2m)|4.2bn|4.2k|4.2x|+4.2m|±4.2m|$4.2m|($4.2m)|$(4.2)m|¥4.2m|45|(45)",
        "> 4.5x|< 4.5x|≥ 4.5x|≤ 4.5x|≠ 4.5x|4.5x|▲4.5x|▼4.5x|< -4.5x|<-4.5",
        "10-K|10-Q|8-K|20-F|6-K|10-K/A|S-1|S-4|13D|13G|Form 8K|Form 10K|10Q|Form 3|Form 4|Item 2.02|Item 4.02",
        "Chapter 7|Chapter 11|Tier 1|Tier 2|Class A|Class B|P/E|P/B|T+1|T+2|1Q24|2Q24|hasnt paid|has paid",
    ],
)
def test_a_default_vectoriser_tells_different_meanings_apart(variants, roots):
    documents = [f"Acme moves to {variant} today" for variant in variants.split("|")]
    counts = make_pipeline(TextCleaner(roots=roots), CountVectorizer()).fit_transform(documents)
    assert len(np.unique(counts.toarray(), axis=0)) == len(documents)


@pytest.mark.parametrize(
    "spellings",
    [
        "-5%|–5%|−5%|− 5%|—5%|‑5%|－5%|&minus;5%|&#150;5%|(5)%|(5.0)%|-.5%|=-5%|'-5%'",
        "-$4.2m|$-4.2m|$(4.2)m|$ (4.2)m|–$4.2m|$(4)m",
        "BBB-|BBB–|BBB−|bbb-|'BBB-'|(BBB-)",
        ">=2|≥2|&ge; 2|&gt;= 2",
    ],
)
def test_spellings_of_one_meaning_agree(spellings):
    assert len({clean(f"now {spelling} again") for spelling in spellings.split("|")}) == 1


@pytest.mark.parametrize(
    "document",
    [
        "5%-7%",
        "5–7",
        "5 – 7",
        "fell—5 times",
        "Up (2009)",
        "(1) cash",
        "(212) 555-0100",
        "a -> b",
        "--5",
        "C++",
    ],
)
def test_no_sign_is_invented(document):
    assert not re.search("minus|plus|than", clean(document).lower())


def test_numbers():
    document = "In 1969: 12.5, 1,969 and 19690"
    assert clean(document, numbers="length") == "in /number4/ /numberX/ /numberX/ and /numberX/"
    assert clean(document, numbers="remove") == "in and"


def test_default_stop_words_spare_finance():
    assert SPARED_WORDS < ENGLISH_STOP_WORDS
    assert TextCleaner().transform(["The interest is not up, and no fee is down"]) == [
        "interest not up no fee down"
    ]
    assert clean("the bank", stop_words=np.array(["Bank", "loan"])) == "the"


def test_roots():
    assert clean("integrate integration integrating", roots="stem") == "integr integr integr"
    assert clean("European shares fell in the US", roots="lemma") == "european share fall in the us"


def test_missing_documents_keep_their_rows():
    assert TextCleaner().transform([None, np.nan, pd.NA, "", "Debt"]) == ["", "", "", "", "debt"]
    assert TextCleaner().transform([]) == []


@pytest.mark.parametrize("container", [list, iter, np.array, pd.Series, pd.DataFrame])
def test_any_single_column_will_do(container):
    assert TextCleaner().fit_transform(container(["Debt", "Cash"])) == ["debt", "cash"]


@pytest.mark.parametrize(
    ("options", "given_documents", "cause"),
    [
        ({}, "one document", "single one"),
        ({}, None, "list or a column"),
        ({}, pd.DataFrame({"a": ["x"], "b": ["y"]}), "one column"),
        ({}, [b"debt"], "bytes"),
        ({}, [["debt"]], "list"),
        ({"numbers": "drop"}, [], "numbers"),
        ({"roots": True}, [], "roots"),
        ({"stop_words": "english"}, [], "stop_words"),
    ],
)
def test_bad_input_names_its_cause(options, given_documents, cause):
    with pytest.raises(BdlearnError, match=cause):
        TextCleaner(**options).transform(given_documents)


def test_signs_survive_a_default_vectoriser():
    counter = make_pipeline(TextCleaner(), CountVectorizer()).fit(["% $ ? 7 number"])
    assert set(counter[-1].vocabulary_) == {"percentsign", "dollarsign", "questionmark", "numberx", "number"}


def test_a_pipeline_can_be_cloned_tuned_and_pickled():
    table = pd.DataFrame({"news": ["profits are up", "profits are down", None]})
    features = make_column_transformer((make_pipeline(TextCleaner(), CountVectorizer()), "news"))
    model = clone(make_pipeline(features, LogisticRegression(C=100)))
    model.set_params(columntransformer__pipeline__textcleaner__roots="stem").fit(table, [1, 0, 0])
    assert pickle.loads(pickle.dumps(model)).predict(table).tolist() == [1, 0, 0]


@pytest.mark.parametrize(
    "unit", ["y", "<a ", "<!--", "&#9", "9", "1,", "a.", "(1", '<a b="', "-", "\u0301\u0323"]
)
def test_long_malformed_documents_lose_nothing_before_them(unit):
    assert clean("debt &#" + unit * 6000 + ";", roots="stem").startswith("debt")


@given(cleaners, documents)
def test_the_last_stage_is_the_result(cleaner, document):
    first, *_, last = cleaner.stages(document).values()
    assert (first, [last]) == (document, cleaner.transform([document]))


@given(cleaners, st.lists(documents, max_size=4))
def test_a_document_does_not_depend_on_its_neighbours(cleaner, corpus):
    assert cleaner.fit_transform(corpus) == [clone(cleaner).transform([one])[0] for one in corpus]


@given(documents)
def test_only_words_and_annotations_are_left(document):
    for token in clean(document).split():
        is_word = token.replace("_", "").isalnum() and token == token.lower() and not token.isdecimal()
        assert is_word or token in {*SIGNS.values(), "/numberX/"}


@given(words, st.sampled_from([" ", "<br />", "&nbsp;", "\n\t", " -> ", " - ", ", ", "—", "</td><td id=a>"]))
def test_separators_never_lose_or_join_words(parts, separator):
    assert clean(separator.join(parts)).split() == parts


@given(st.text("ab <>'\"%é"))
def test_escaped_text_comes_back_whole(text):
    assert TextCleaner().stages(html.escape(text))["html"] == text


@given(words)
def test_stems_are_porters(parts):
    assert clean(" ".join(parts), roots="stem").split() == [PorterStemmer().stem(part) for part in parts]
