"""A quiz of the missed questions that are due."""

from bdlearn.study import bank, choosing, store
from bdlearn.study.backlog import Backlog
from bdlearn.study.pages import Page
from bdlearn.study.quiz import Quiz

MAX_QUESTIONS = 20  # in one review, so that a month away does not end in a wall of them


def start() -> Quiz | Page:
    try:
        backlog = Backlog.of(store.history())
    except store.StoreError as error:
        return Page("notice", str(error))
    if not backlog.due:
        return Page("nothing_due", backlog)
    now = backlog.due[:MAX_QUESTIONS]
    questions = [question for question in bank.all_questions().values() if question.id in now]
    title = "Review" if now == backlog.due else f"Review: {len(now)} of the {len(backlog.due)} that are due"
    return Quiz(title, choosing.draw(questions, len(questions), seed=None), backlog)
