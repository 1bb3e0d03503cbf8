"""What is kept of a learner's work: events, and exam papers with their answers."""

import json
from dataclasses import asdict, dataclass, field
from typing import Literal, NamedTuple

from bdlearn.study.questions import Option, Posed

PASS_PERCENT = 70


class Event(NamedTuple):
    at: float
    kind: Literal["exercise", "question", "exam"]
    item: str
    score: float
    paper: str = ""


class Answer(NamedTuple):
    at: float
    position: int  # of the question
    option: int


@dataclass
class Paper:
    """It holds its questions as they were posed, so it reads the same after the question files change."""

    id: str
    call: str  # the call of `exam` that set it, which also resumes it
    questions: list[Posed]
    deadline: float
    outcomes: str = ""  # the letters of the learning outcomes that it is reported by
    answers: list[Answer] = field(default_factory=list)  # every choice made, changed ones too
    handed_in: float | None = None

    @property
    def ends(self) -> float:
        return self.handed_in or self.deadline

    @property
    def final_answers(self) -> dict[int, Answer]:
        return {answer.position: answer for answer in self.answers if answer.at <= self.ends}

    @property
    def unfinished(self) -> bool:
        """Never handed in, and with too few answers to pass even if all were right."""
        return not self.handed_in and 100 * len(self.final_answers) < PASS_PERCENT * len(self.questions)

    def events(self) -> list[Event]:
        """Each dates from when the learner acted. A question left blank says nothing of what they know."""
        events = []
        for at, position, option in self.final_answers.values():
            question = self.questions[position]
            events.append(Event(at, "question", question.id, option == question.key, self.id))
        if events and not self.unfinished:
            share = sum(event.score for event in events) / len(self.questions)
            at = self.handed_in or max(event.at for event in events)
            events.append(Event(at, "exam", str(len(self.questions)), share, self.id))
        return events

    def catch_up_with(self, stored: "Paper") -> None:
        """Take in what another notebook has done on the same paper."""
        self.answers = list(dict.fromkeys(stored.answers + self.answers))
        self.handed_in = stored.handed_in or self.handed_in

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Paper":
        fields = json.loads(text)
        for posed in fields["questions"]:
            posed["topics"] = tuple(posed["topics"])
            posed["options"] = tuple(Option(**option) for option in posed["options"])
        fields["questions"] = [Posed(**posed) for posed in fields["questions"]]
        fields["answers"] = [Answer(*answer) for answer in fields["answers"]]
        return cls(**fields)
