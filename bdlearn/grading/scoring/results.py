"""What grading one notebook produces."""

from dataclasses import dataclass

from bdlearn.checking.verdict import Verdict


@dataclass(frozen=True)
class AnswerResult:
    exercise_id: str
    verdict: Verdict
    points: float  # automatic points earned; always 0 for a written answer
    code: str = ""  # the student's cell that gave the answer
    text: str = ""  # a written answer, for a person to mark
    notes: tuple[str, ...] = ()  # for the student: why a saved output differs, which copy counted
    markdown: str = ""  # the part of a written answer that is in text cells
    doubt: str = ""  # for the instructor: why an answer that earned nothing may yet be right


@dataclass(frozen=True)
class NotebookResult:
    assignment: str  # the id of the sheet
    answers: tuple[AnswerResult, ...]  # one for every exercise of the sheet, in its order
    notes: tuple[str, ...] = ()  # for the student: a cell that timed out or crashed, by number
    flags: tuple[str, ...] = ()  # for the instructor: reasons to take a look
    reusable: bool = True  # False if the machine may have had a part in it
    outside_files: tuple[str, ...] = ()  # what it read from the student's own machine, in `bdlearn check`
