"""What a piece of text, such as a file's name, says about who on the roster it belongs to."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from bdlearn.grading.intake.roster import Student, loose_id

# A long number is a word of its own, even in `AnnBell4101`.
WORD = re.compile(r"\d{4,}|(?:(?!\d{4})[^\W_])+")
MAX_WORDS = 20  # of one name
WHOLE_WORD, NEAR_WORD = 2, 1  # how much a word counts towards a likeness


@dataclass(frozen=True)
class Clue:
    text: str
    students: frozenset[Student]  # several if they share it
    is_name: bool = False  # otherwise an id or an email address

    def __str__(self) -> str:
        return f'"{self.text}" is {listed(self.students)}'


def in_order(students: Iterable[Student]) -> tuple[Student, ...]:
    return tuple(sorted(set(students), key=lambda student: student.id))


def described(student: Student) -> str:
    return f"{student.id} ({student.name})" if student.name not in ("", student.id) else student.id


def listed(students: Iterable[Student]) -> str:
    return " or ".join(map(described, in_order(students)[:5]))


def words(text: str) -> list[str]:
    unaccented = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return WORD.findall(unaccented.casefold())


def squashed(text: str) -> str:
    return "".join(words(text))


def spellings(name: str) -> set[str]:
    """`Pia van Tol` is also `van Tol, Pia`, and Canvas's `vantolpia`."""
    parts = words(name)[:MAX_WORDS]
    return {"".join(parts[start:] + parts[:start]) for start in range(len(parts))}


def _typos(word: str) -> set[str]:
    """Two words that are one slip apart have one of these in common."""
    return {word} | {word[:at] + word[at + 1 :] for at in range(len(word)) if 3 < len(word) < 40}


class Register:
    """The roster, indexed by all that a student can be known by."""

    def __init__(self, students: Iterable[Student]) -> None:
        self.by_id: dict[str, set[Student]] = defaultdict(set)
        self.by_group: dict[str, set[Student]] = defaultdict(set)
        self._by_loose_id: dict[str, set[Student]] = defaultdict(set)
        self._by_name: dict[str, set[Student]] = defaultdict(set)
        self._by_typo: dict[str, set[tuple[Student, str]]] = defaultdict(set)
        for student in students:
            ids = [student.id, *student.other_ids]
            usernames = [text.partition("@")[0] for text in ids]
            for text in ids:
                self.by_id[text].add(student)
            for text in ids + usernames:
                self._by_loose_id[loose_id(text)].add(student)
            for name in [student.name] if student.name else usernames:  # such as mara.quill
                for spelling in spellings(name):
                    self._by_name[spelling].add(student)
                for word in filter(str.isalpha, words(name)):
                    for typo in _typos(word):
                        self._by_typo[typo].add((student, word))
            if squashed(student.group):
                self.by_group[squashed(student.group)].add(student)

    def with_id(self, text: str) -> frozenset[Student]:
        return frozenset(self.by_id.get(text) or self._by_loose_id.get(loose_id(text)) or ())

    def with_name(self, text: str) -> frozenset[Student]:
        return frozenset(self._by_name.get(squashed(text), ()))

    def clues(self, text: str, ignored: Collection[str] = ()) -> list[Clue]:
        """The ids and full names in it. The longest reading wins: `hw1-n.otera` holds `n.otera`, not `otera`."""
        if students := self.with_id(text):
            return [Clue(text, students)]
        found = list(WORD.finditer(text))[:MAX_WORDS]
        clues: list[Clue] = []
        reached = 0
        for start, first in enumerate(found):
            for last in reversed(found[max(start, reached) :]):
                run = text[first.start() : last.end()]
                if clue := self._clue(run, is_whole=run == text, ignored=ignored):
                    clues.append(clue)
                    reached = found.index(last) + 1
                    break
        return clues

    def _clue(self, run: str, *, is_whole: bool, ignored: Collection[str]) -> Clue | None:
        if run.casefold() in ignored:
            return None
        if len(run) > 2 and (students := self.with_id(run)):  # a shorter one may number the week
            return Clue(run, students)
        students = frozenset(s for s in self.with_name(run) if is_whole or len(words(s.name or run)) > 1)
        return Clue(run, students, is_name=True) if students else None

    def likeness(self, text: str, ignored: Collection[str] = ()) -> Counter[Student]:
        """How much of each student's name is in it, allowing for slips."""
        apart = re.sub(r"(?<=[a-z])(?=[A-Z])|\d+", " ", text)
        best: dict[tuple[Student, str], int] = {}
        for word in {*words(text)[:MAX_WORDS], *words(apart)[:MAX_WORDS]}.difference(ignored):
            for typo in _typos(word):
                for student, theirs in self._by_typo.get(typo, ()):
                    worth = WHOLE_WORD if word == theirs and len(word) > 2 else NEAR_WORD
                    best[student, theirs] = max(worth, best.get((student, theirs), 0))
        scores: Counter[Student] = Counter()
        for (student, _), worth in best.items():
            scores[student] += worth
        return scores
