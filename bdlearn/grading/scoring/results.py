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


@dataclass(frozen=True)
class NotebookResult:
    assignment: str  # the id of the sheet
    answers: tuple[AnswerResult, ...]  # one for every exercise of the sheet, in its order
    notes: tuple[str, ...] = ()  # for the student: a cell that timed out or crashed, by number
    flags: tuple[str, ...] = ()  # for the instructor: reasons to take a look
    typed_student_id: str | None = None  # STUDENT_ID as the notebook set it, where numbers are personal
