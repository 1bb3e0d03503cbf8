"""The exam's learning outcomes, each with its lesson sections, its questions and how the learner stands."""

from typing import NamedTuple

from bdlearn.study import bank, links, mastery, store
from bdlearn.study.pages import Page
from bdlearn.support import course


class Tally(NamedTuple):
    right: int
    questions: int


class TopicRow(NamedTuple):
    title: str
    section: links.Link
    tally: Tally


class OutcomeRows(NamedTuple):
    outcome: course.LearningOutcome
    tally: Tally
    topics: list[TopicRow]


def show() -> Page:
    try:
        events = store.history()
    except store.StoreError:  # the map is of use without them, and `progress` says what is wrong
        events = []
    known = mastery.known_questions(events)
    titles = {topic: title for module in course.modules().values() for topic, title in module.topics.items()}
    rows = []
    for outcome in course.outcomes().values():
        questions = bank.outcome_questions(outcome.letter)
        topics = []
        for topic in outcome.topics:
            ids = {question.id for question in questions if topic in question.topics}
            topics.append(TopicRow(titles[topic], links.section(topic), Tally(len(ids & known), len(ids))))
        ids = {question.id for question in questions}
        rows.append(OutcomeRows(outcome, Tally(len(ids & known), len(ids)), topics))
    return Page("outcomes", rows)
