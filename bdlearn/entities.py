"""A named-entity tagger that looks names up in a list, and a way to score it against any other tagger.

A tagger is a function from a text to its entities, each `(start, end, label)` in characters. The labels are
ORG, LOC and PER, as in the CoNLL scheme that trained taggers use.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

import pandas as pd


class Entity(NamedTuple):
    start: int
    end: int
    label: str


GAZETTEER = {
    name: label
    for label, names in {
        "ORG": "Microsoft, Apple, Amazon, Disney, Netflix, Sony, Shell, Target, Siemens, Toyota, Barclays, "
        "Goldman Sachs, Bank of America, Bank of England, European Central Bank, Federal Reserve",
        "LOC": "Europe, Asia, America, England, Germany, France, Japan, China, Brazil, Jordan, London, "
        "Frankfurt, Tokyo, New York",
        "PER": "Warren Buffett, Christine Lagarde, Janet Yellen",
    }.items()
    for name in names.split(", ")
}

# Invented and model-labelled. Half are plain, and half were written to trouble a list, so a score on them
# shows kinds of error and is no estimate for real news.
MARKED_SENTENCES = [
    "[Microsoft|ORG] expects slower growth in [Europe|LOC] this year.",
    "[Bank of America|ORG] moved forty traders from [London|LOC] to [Frankfurt|LOC].",
    "[Christine Lagarde|PER] said that the [European Central Bank|ORG] would wait.",
    "[Toyota|ORG] sold fewer cars in [China|LOC] than in [Japan|LOC].",
    "[Netflix|ORG] and [Disney|ORG] both raised prices in [Brazil|LOC].",
    "[Warren Buffett|PER] was asked about [Apple|ORG] twice.",
    "Target prices were cut across the sector.",
    "Shell companies hid the loans from the auditor.",
    "[Maria Jordan|PER] will leave [Barclays|ORG] in the spring.",
    "[Norvale Pictures|ORG] has a studio near [Lisbon|LOC].",
    "The [Fed|ORG] surprised economists at [Goldman|ORG].",
    "[New York Life|ORG] bought the bonds from [Siemens|ORG].",
]


def tag_entities(text: str, gazetteer: Mapping[str, str] = GAZETTEER) -> list[Entity]:
    """The listed names in `text`, as whole words in the same case. At each place the longest name wins."""
    names = sorted(filter(None, gazetteer), key=len, reverse=True)
    if not names:
        return []
    pattern = rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)"
    return [Entity(*found.span(), gazetteer[found[0]]) for found in re.finditer(pattern, text)]


def read_marked(sentence: str) -> tuple[str, list[Entity]]:
    """Split "[Sony|ORG] fell." into the plain sentence and its entities."""
    before, *rest = re.split(r"\[([^\[\]|]+)\|(\w+)\]", sentence)
    text, entities = before, []
    for name, label, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        entities.append(Entity(len(text), len(text) + len(name), label))
        text += name + after
    return text, entities


def judge_tagger(
    tagger: Callable[[str], Iterable[tuple[int, int, str]]], sentences: Iterable[str] = MARKED_SENTENCES
) -> pd.DataFrame:
    """One row an entity. Its `outcome` is "found" (same span and label), "missed" or "spurious"."""
    rows = []
    for text, entities in map(read_marked, sentences):
        true, tagged = set(entities), {Entity(*entity) for entity in tagger(text)}
        for entity in sorted(true | tagged):
            if entity not in true:
                outcome = "spurious"
            elif entity in tagged:
                outcome = "found"
            else:
                outcome = "missed"
            rows.append((text[entity.start : entity.end], entity.label, outcome, text))
    return pd.DataFrame(rows, columns=["name", "label", "outcome", "sentence"])
