"""What the class's answers say about an assignment. All of it is of graded notebooks alone."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bdlearn.checking.sheets.sheet import Card, Sheet
from bdlearn.grading.reports.gradebook import TOTAL, Row, figure

FEWEST_TO_CORRELATE = 5
MOST_BARS = 21


@dataclass(frozen=True)
class ExerciseFigures:
    card: Card
    difficulty: float | None  # the share of the points that the class earned, so higher is easier
    discrimination: float | None  # Pearson's r between these points and the rest of the score
    not_attempted: int
    unmarked: int


@dataclass(frozen=True)
class Analysis:
    scores: list[float]
    bars: list[tuple[str, int]]
    items: list[ExerciseFigures]
    mistakes: list[tuple[str, str, int]]  # exercise, message, students; commonest first
    topics: list[tuple[str, float]]  # title, share of the points earned; weakest first

    @property
    def mean(self) -> float:
        return statistics.fmean(self.scores)

    @property
    def median(self) -> float:
        return statistics.median(self.scores)


def analyse(sheet: Sheet, rows: Sequence[Row], topic_titles: Mapping[str, str]) -> Analysis:
    rows = [row for row in rows if row.sheet is sheet and row.status == "graded"]
    scores = [row.score or 0 for row in rows]
    items = [_item(card, rows, scores) for card in (rows[0].cards if rows else sheet.cards.values())]
    named = Counter((name, outcome.mistake) for row in rows for name, outcome in row.outcomes.items())
    mistakes = [(name, message, students) for (name, message), students in named.most_common() if message]
    weighed = defaultdict(list)
    for item in items:
        if item.difficulty is not None and not item.unmarked:
            for topic in item.card.topics:
                weighed[topic_titles.get(topic, topic)].append((item.difficulty, item.card.points))
    topics = [(title, statistics.fmean(*zip(*pairs, strict=True))) for title, pairs in weighed.items()]
    bars = _bars(scores, rows[0].max_score or 0) if rows else []
    return Analysis(scores, bars, items, mistakes, sorted(topics, key=lambda topic: topic[1]))


def _item(card: Card, rows: Sequence[Row], scores: Sequence[float]) -> ExerciseFigures:
    earned, rest = [], []
    for row, score in zip(rows, scores, strict=True):
        if (points := row.points(card.id)) is not None:
            earned.append(points)
            # Left in, an exercise's own points would make it agree with the score by construction.
            rest.append(round(score if card.written else score - points, 9))
    unmarked = sum(row.points(card.id) is None and TOTAL not in row.marks for row in rows)
    # Until marking is done, the written answers with points are mostly the blank ones.
    complete = bool(earned) and not unmarked
    varies = len(earned) >= FEWEST_TO_CORRELATE and len(set(earned)) > 1 and len(set(rest)) > 1
    return ExerciseFigures(
        card,
        difficulty=statistics.fmean(earned) / card.points if complete and card.points else None,
        discrimination=statistics.correlation(earned, rest) if complete and varies else None,
        not_attempted=sum(row.outcomes[card.id].status == "not attempted" for row in rows),
        unmarked=unmarked,
    )


def _bars(scores: Sequence[float], most: float) -> list[tuple[str, int]]:
    """A bar for each whole score where that fits. Otherwise tenths, with full marks on their own."""
    if most < MOST_BARS and all(score == int(score) for score in [*scores, most]):
        counts = Counter(map(int, scores))
        return [(str(score), counts[score]) for score in range(int(most) + 1)]
    counts = Counter(int(round(10 * score / most, 9)) for score in scores)
    labels = [f"{figure(round(most * tenth / 10, 1))}+" for tenth in range(10)] + [figure(round(most, 1))]
    return [(label, counts[tenth]) for tenth, label in enumerate(labels)]
