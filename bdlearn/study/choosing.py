"""Choose the questions of a quiz or an exam."""

import random
from collections import Counter
from collections.abc import Collection, Iterable
from statistics import fmean

from bdlearn.study.questions import Posed, Question
from bdlearn.support.errors import BdlearnError


def item_sets(questions: Iterable[Question]) -> list[list[Question]]:
    """Questions that share a vignette form one set. Any other is a set of its own."""
    sets: dict[str, list[Question]] = {}
    for question in questions:
        sets.setdefault(question.vignette or question.id, []).append(question)
    return list(sets.values())


def draw(
    questions: Iterable[Question], count: int, seed: int | str | None, known: Collection[str] = ()
) -> list[Posed]:
    """Up to `count` questions, spread over topics and then modules. Those in `known` are the last choice."""
    if not isinstance(count, int) or count < 1:
        raise BdlearnError(f"The number of questions must be a whole number, 1 or more, not {count!r}.")
    rng = random.Random(None if seed is None else str(seed))
    left = item_sets(questions)
    rng.shuffle(left)
    asked: Counter[str] = Counter()  # by topic and by module
    chosen = []

    def cost(item_set: list[Question]) -> tuple[float, ...]:
        return (
            len(item_set) > count,  # a set is cut short only when nothing else is left
            all(question.id in known for question in item_set),
            fmean(asked[topic] for question in item_set for topic in question.topics),
            asked[item_set[0].module],
        )

    while left and count:
        left.remove(best := min(left, key=cost))
        chosen.append(best[:count])
        count -= len(chosen[-1])
        asked.update(name for question in chosen[-1] for name in (question.module, *question.topics))
    rng.shuffle(chosen)
    return [question.pose(rng.getrandbits(64)) for item_set in chosen for question in item_set]
