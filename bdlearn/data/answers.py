"""Real customers' words as answers to made-up questions, marked on 30 qualities by simulated raters.

The whole recipe:
1. An answer is as many of a food review's opening sentences as fit into 32 words. Those under 8 words, and
   repeats, are dropped.
2. It gets one of 24 questions on six topics. Half of the time the topic is one that the answer mentions, if it
   mentions any. Otherwise it is any of the six.
3. `_measure` counts things in the pair. Each measure is standardised, and `RECIPE` combines them into a quality.
4. With z the standardised quality, a rater votes yes with chance expit(offset + strength * z). The offset is
   drawn once for each quality, between -1.5 and 1.5. The strength is 1.5, or 0.25 in the "noise" family.
5. The rating is the share of yes votes among three independent raters.
"""

import html
import re
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from bdlearn.data.real import load_food_reviews

RATERS, FEWEST_WORDS, MOST_WORDS = 3, 8, 32
QUESTIONS = {
    "price": [
        "Is it worth the money?",
        "Isn't it overpriced?",
        "Is this a good deal?",
        "Can I get it cheaper?",
    ],
    "taste": ["How does it taste?", "What's the flavor like?", "Isn't it too sweet?", "Is it tasty?"],
    "delivery": [
        "Did it arrive on time?",
        "How's the shipping?",
        "Was it well packed?",
        "Won't it come broken?",
    ],
    "health": ["Is it healthy?", "What's in it?", "Will it suit my diet?", "Are the ingredients natural?"],
    "use": ["How do you use it?", "What can I cook with it?", "Isn't it hard to make?", "How is it served?"],
    "family": [
        "Who's it for?",
        "Will my kids like it?",
        "Would it do as a gift?",
        "Does your family eat it?",
    ],
}
WORDS = {
    "price": "price prices priced expensive cheap cheaper money cost costs deal value worth pricey bargain pay paid",
    "taste": "taste tastes tasted tasting tasty flavor flavors delicious sweet bitter spicy salty yummy bland smooth",
    "delivery": "arrived shipping shipped delivery delivered received order ordered package packaged packaging box",
    "health": "healthy organic natural sugar fat calories gluten diet protein ingredients sodium fiber health",
    "use": "use used using make makes making mix add added cook cooking recipe recipes easy bake baking",
    "family": "family kids son daughter husband wife baby mom friend friends gift dog dogs cat cats children",
    "praise": "good great love loves loved like best excellent perfect wonderful nice favorite happy awesome amazing",
    "complaint": "bad disappointed disappointing awful terrible horrible worst stale waste unfortunately hard too",
    "negation": "not no never don't didn't doesn't can't won't isn't wasn't couldn't wouldn't cannot",
    "personal": "i i'm i've me my we our",
    "hedge": "think maybe probably might may seems guess bit little pretty somewhat would could",
    "contrast": "but however though although",
}
# The names are labels for formulas. Nobody judged whether an answer really is "sincere".
RECIPE = {
    "topic": {f"covers_{topic}": topic for topic in QUESTIONS},
    "style": {
        "detailed": "length + figures",
        "personal": "personal",
        "cautious": "hedge + contrast",
        "enthusiastic": "praise + exclamations",
        "critical": "complaint + negation - five_stars",
        "satisfied": "five_stars",
    },
    "order": {
        "opens_warmly": "early_praise",
        "ends_warmly": "late_praise",
        "warms_up": "late_praise - early_praise",
        "gets_to_the_point": "-preamble",
        "means_its_praise": "praise - 2 * negated_praise",
        "leads_with_self": "early_personal - late_personal",
    },
    "match": {
        "relevant": "on_topic",
        "thorough": "2 * topic_words + length",
        "focused": "topic_words - other_topics",
        "direct": "on_topic + early_topic",
        "helpful": "2 * on_topic + five_stars",
        "evasive": "other_topics - 2 * on_topic",
    },
    "noise": {
        "sincere": "personal",
        "expert": "figures",
        "original": "length",
        "polite": "praise",
        "witty": "exclamations",
        "fair": "contrast",
    },
}


class RatedAnswers(NamedTuple):
    pairs: pd.DataFrame  # `question` and `answer`
    ratings: pd.DataFrame  # a column for each quality: 0, 1/3, 2/3 or 1
    chances: pd.DataFrame  # the truth behind each rating: the chance that a rater votes yes
    recipe: pd.DataFrame  # each quality's `family` and `formula`


def simulate_answer_ratings(seed: int = 0) -> RatedAnswers:
    """The answers are always the same. The seed draws their questions, the offsets and the votes."""
    rng = np.random.default_rng(seed)
    reviews, tokens = _answers()
    mentions = _hits(tokens, *QUESTIONS).groupby(level=0).any().to_numpy()
    steered = rng.random((len(reviews), 1)) < 0.5
    topic = (rng.random(mentions.shape) + steered * mentions).argmax(axis=1)
    question = np.array(list(QUESTIONS.values()))[topic, rng.integers(4, size=len(topic))]

    rows = [(name, family, formula) for family, part in RECIPE.items() for name, formula in part.items()]
    recipe = pd.DataFrame(rows, columns=["quality", "family", "formula"]).set_index("quality")
    measures = _standardised(_measure(reviews, tokens, topic))
    qualities = pd.DataFrame({name: measures.eval(formula) for name, formula in recipe["formula"].items()})
    strength = np.where(recipe["family"] == "noise", 0.25, 1.5)
    chances = expit(rng.uniform(-1.5, 1.5, len(recipe)) + strength * _standardised(qualities))
    ratings = pd.DataFrame(rng.binomial(RATERS, chances) / RATERS, columns=chances.columns)
    return RatedAnswers(
        pd.DataFrame({"question": question, "answer": reviews["answer"]}), ratings, chances, recipe
    )


@cache
def _answers() -> tuple[pd.DataFrame, pd.Series]:
    """The answers, and all their words in one column, indexed by the answer's row."""
    reviews = load_food_reviews()
    reviews["answer"] = reviews["review"].map(_opening)
    words = reviews["answer"].str.lower().str.findall(r"[a-z']+|\d+")
    keep = (words.str.len() >= FEWEST_WORDS) & ~words.str.join(" ").duplicated()
    return reviews[keep].reset_index(drop=True), words[keep].reset_index(drop=True).explode()


def _opening(review: str) -> str:
    words = html.unescape(re.sub(r"<[^<>]*>", " ", review)).split()
    if len(words) <= MOST_WORDS:
        return " ".join(words)
    ends = [count for count, word in enumerate(words[:MOST_WORDS], start=1) if word[-1] in ".!?"]
    return " ".join(words[: max(ends, default=0)])


def _hits(tokens: pd.Series, *lists: str) -> pd.DataFrame:
    return pd.DataFrame({name: tokens.isin(WORDS[name].split()) for name in lists})


def _measure(reviews: pd.DataFrame, tokens: pd.Series, topic: np.ndarray) -> pd.DataFrame:
    """Mostly log(1 + count) of words from a list. "Early" is an answer's first third, and "late" its last."""
    hits, by_answer = _hits(tokens, *WORDS), tokens.groupby(level=0)
    place = by_answer.cumcount() / by_answer.transform("size")
    early, late = place < 1 / 3, place >= 2 / 3
    any_topic = hits[list(QUESTIONS)].any(axis=1)
    asked = hits[list(QUESTIONS)].to_numpy()[np.arange(len(hits)), topic[hits.index]]
    negations = hits["negation"].groupby(level=0)
    negated = sum(negations.shift(gap, fill_value=False).astype(int) for gap in (1, 2, 3)) > 0
    hits = hits.assign(
        length=True,
        figures=tokens.str.isdigit(),
        early_praise=hits["praise"] & early,
        late_praise=hits["praise"] & late,
        early_personal=hits["personal"] & early,
        late_personal=hits["personal"] & late,
        negated_praise=hits["praise"] & negated,  # a negation among the three words before
        preamble=any_topic.groupby(level=0).cumsum() == 0,  # the words before the first topic word
        topic_words=asked,
        early_topic=early & asked,
        other_topics=any_topic & ~asked,
    )
    counts = hits.groupby(level=0).sum().assign(exclamations=reviews["answer"].str.count("!"))
    return np.log1p(counts.astype(float)).assign(
        on_topic=counts["topic_words"] > 0, five_stars=reviews["great"]
    )


def _standardised(table: pd.DataFrame) -> pd.DataFrame:
    table = table.astype(float)
    return (table - table.mean()) / table.std()
