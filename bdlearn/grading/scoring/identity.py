"""Whose numbers a notebook is judged on, where they differ from student to student."""

import ast
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from bdlearn.checking.sheets.sheet import STUDENT_ID
from bdlearn.grading.running.names import tree_of
from bdlearn.grading.running.planning import Plan

MAX_ID = 200  # characters
UNKNOWN_ID = "not this student's id"
StudentId = str | int


def folded(student_id: object) -> str:
    return str(student_id).strip().casefold()


@dataclass(frozen=True)
class Identity:
    """It is read from the notebook's text, and so is settled before anything runs."""

    own: Sequence[str]  # every id by which the platform or the roster knows the student
    typed: dict[str, StudentId]  # for each personal exercise, the id typed above it

    @classmethod
    def of(cls, plan: Plan, personal: Collection[str], own: Sequence[str]) -> "Identity":
        if not personal:
            return cls((), {})
        typed_in = [(cell, typed) for cell in plan.cells for typed in _typed_ids(cell.code)]
        if not typed_in:
            return cls(own, {})
        in_force = typed_in[0][1]
        typed = dict.fromkeys(personal, in_force)
        for cell in plan.cells:
            in_force = dict(typed_in).get(cell, in_force)
            typed |= {name: in_force for name in personal if cell in plan.answers[name]}
        return cls(own, typed)

    @property
    def for_the_run(self) -> list[StudentId]:
        return list(dict.fromkeys(self.typed.values())) or [*self.own[:1]]

    def candidates(self, exercise_id: str) -> Sequence[StudentId | None]:
        """The typed id. Without one, any of the student's own may be the one that they worked from."""
        return [self.typed[exercise_id]] if exercise_id in self.typed else self.own or [None]

    def is_known(self, student_id: str) -> bool:
        return folded(student_id) in map(folded, [*self.own, *self.typed.values()])

    def flags(self, classmates: Sequence[str]) -> Iterator[str]:
        if not self.typed:
            yield "STUDENT_ID is not typed in. The answers were judged on this student's numbers."
        for typed in dict.fromkeys(self.typed.values()):
            if self.own and folded(typed) not in map(folded, self.own):
                whose = "a classmate's" if folded(typed) in map(folded, classmates) else UNKNOWN_ID
                yield f"STUDENT_ID is {typed!r:.80}, which is {whose}. The answers were judged on its numbers."


def _typed_ids(code: str) -> Iterator[StudentId]:
    for node in ast.walk(tree) if STUDENT_ID in code and (tree := tree_of(code)) else ():
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value) if (
                name == STUDENT_ID
            ):
                match value:
                    case ast.Constant(str() | int() as typed) | ast.Call(
                        ast.Name("str"), [ast.Constant(int(typed))]
                    ):
                        if 0 < len(folded(typed)) <= MAX_ID:
                            yield typed if isinstance(value, ast.Constant) else str(typed)
