"""Each decision about a file, kept so that the buyer can see it and change it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from bdlearn.support.errors import BdlearnError


class Ambiguous(BdlearnError):
    """The file can be read in several ways. Read it again with `choices={topic: one of the options}`."""

    def __init__(self, message: str, topic: str, options: Sequence[str]) -> None:
        super().__init__(f"{message} Set the choice {topic!r} to one of {list(options)}.")
        self.topic, self.options = topic, list(options)


class Decision(NamedTuple):
    question: str
    options: list[str]
    answer: Any  # an option, a list of them, or None while the question is open


class Choices:
    def __init__(self, given: Mapping[str, Any]) -> None:
        self.given = given
        self.made: dict[str, Decision] = {}

    def pick(self, topic: str, question: str, options: Sequence[str], guess: Any = None) -> Any:
        """The buyer's answer, or else the guess. If there is neither, the buyer is asked."""
        answer = self.given.get(topic, guess)
        fits = set(answer) <= set(options) if isinstance(answer, list) else answer in options
        self.made[topic] = Decision(question, list(options), answer if fits else None)
        if not fits:
            raise Ambiguous(question, topic, options)
        return answer

    def summary(self) -> str:
        answers = (f"{topic}: {made.answer}" for topic, made in self.made.items() if topic != "totals")
        return f"Taken as {'; '.join(answers)}."
