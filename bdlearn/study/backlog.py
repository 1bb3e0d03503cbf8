"""What was missed, and when spaced repetition says that it is due."""

import math
import time
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

from fsrs import Card, Rating, Scheduler

from bdlearn.study import bank, links
from bdlearn.study.mastery import items
from bdlearn.study.records import Event


def due_times(events: Iterable[Event]) -> dict[str, float]:
    """When each question that was ever missed should come back, by replaying its answers from that miss."""
    scheduler = Scheduler(enable_fuzzing=False)  # with fuzz, each replay would give other dates
    cards: dict[str, Card] = {}
    for event in events:
        if event.kind == "question" and (event.item in cards or not event.score):
            cards[event.item], _ = scheduler.review_card(
                cards.get(event.item) or Card(card_id=0),
                Rating.Good if event.score else Rating.Again,
                datetime.fromtimestamp(event.at, UTC),
            )
    return {question: card.due.timestamp() for question, card in cards.items()}


def wait_in_words(seconds: float) -> str:
    minutes = math.ceil(seconds / 60)
    if minutes < 120:
        return "1 minute" if minutes == 1 else f"{minutes} minutes"
    return f"{round(minutes / 60)} hours" if minutes < 48 * 60 else f"{round(minutes / 60 / 24)} days"


@dataclass(frozen=True)
class Backlog:
    due: list[str]  # question ids, the longest overdue first
    next_in: str  # how long until another falls due; empty if none will
    exercises: list[links.Link]  # failed, and never passed

    @classmethod
    def of(cls, events: list[Event]) -> "Backlog":
        now, questions = time.time(), bank.all_questions()
        times = sorted((at, name) for name, at in due_times(events).items() if name in questions)
        return cls(
            due=[name for at, name in times if at <= now],
            next_in=next((wait_in_words(at - now) for at, _ in times if at > now), ""),
            exercises=[
                links.exercise(item.module, item.id)
                for item in items(events)
                if item.kind == "exercise" and item.state == "missed"
            ],
        )
