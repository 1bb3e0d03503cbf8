import numpy as np
import pandas as pd
import pytest

from bdlearn.data import answers, load_food_reviews, simulate_answer_ratings


@pytest.fixture(scope="module")
def rated():
    return simulate_answer_ratings()


def test_thirty_qualities_take_four_values(rated):
    assert rated.ratings.shape == rated.chances.shape == (len(rated.pairs), 30)
    assert rated.ratings.columns.tolist() == rated.recipe.index.tolist()
    np.testing.assert_allclose(np.unique(rated.ratings), [0, 1 / 3, 2 / 3, 1])


def test_the_answers_are_distinct_openings_of_real_reviews(rated):
    text = rated.pairs["answer"]
    assert text.is_unique and text.str.split().str.len().max() == 32 and not text.str.contains("<br").any()
    assert text.str[:12].isin(load_food_reviews()["review"].str[:12]).mean() > 0.95


@pytest.mark.slow
def test_the_seed_draws_everything_but_the_answers(rated):
    pd.testing.assert_frame_equal(rated.ratings, simulate_answer_ratings().ratings)
    same = (rated.pairs == simulate_answer_ratings(1).pairs).mean()
    assert same["answer"] == 1 and same["question"] < 0.2


def test_ratings_are_three_independent_votes_at_the_true_chance(rated):
    errors = rated.ratings - rated.chances
    assert errors.mean().abs().max() < 0.015
    np.testing.assert_allclose(errors.var(), (rated.chances * (1 - rated.chances) / 3).mean(), rtol=0.12)


def test_only_the_noise_family_is_out_of_an_oracles_reach(rated):
    ceiling = rated.ratings.rank().corrwith(rated.chances.rank())
    is_noise = rated.recipe["family"] == "noise"
    assert ceiling[is_noise].max() < 0.3 < ceiling[~is_noise].min() and ceiling.max() < 0.9


def measures(texts, topic):
    reviews = pd.DataFrame({"answer": texts, "great": 1})
    topics = np.full(len(texts), list(answers.QUESTIONS).index(topic))
    return answers._measure(reviews, reviews["answer"].str.split().explode(), topics)


def test_word_order_moves_the_order_measures_alone():
    first, second = (
        measures(["not good at that price i", "i price at that good not"], "price").T.to_dict().values()
    )
    moved = {name for name in first if first[name] != second[name]}
    assert moved == {
        *("early_praise", "late_praise", "early_personal", "late_personal"),
        *("negated_praise", "preamble", "early_topic"),
    }


def test_a_negation_does_not_reach_into_the_next_answer():
    assert measures(["i think not", "good stuff", "not very good"], "price")["negated_praise"].gt(
        0
    ).tolist() == [
        False,
        False,
        True,
    ]


def test_an_answer_is_on_topic_only_for_the_right_question():
    texts = ["very cheap", "arrived late"]
    assert measures(texts, "price")["on_topic"].tolist() == [True, False]
    assert measures(texts, "delivery")["on_topic"].tolist() == [False, True]
