"""Find each sender on the roster. Where that is in doubt, they stay apart and a person is asked to look."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from bdlearn.grading.intake.platforms import Sender
from bdlearn.grading.intake.roster import Roster, Student, loose_id

# These platforms put a number of their own in the download, which may equal another student's number.
NUMBERING = ("Canvas", "Moodle", "Brightspace")


@dataclass(frozen=True)
class Match:
    students: tuple[Student, ...] = ()  # several for a group
    certain: bool = False  # found by the very id, and not by a likeness
    doubt: str = ""


def match_all(roster: Roster, assignments: Mapping[Sender, set[str]]) -> dict[Sender, Match]:
    """`assignments` are what each sender handed in. A likeness never joins two people's work on one of them."""
    index = _Index(roster)
    matches = {sender: index.match(sender) for sender in assignments}
    claims = Counter(
        (student.id, assignment)
        for sender, match in matches.items()
        for student in match.students
        for assignment in assignments[sender]
    )
    for sender, match in matches.items():
        if not match.certain and any(
            claims[student.id, assignment] > 1
            for student in match.students
            for assignment in assignments[sender]
        ):
            doubt = f"This may be {match.students[0].id} on the roster, but so may another submission."
            matches[sender] = Match(doubt=doubt)
    return matches


def _words(name: str) -> list[str]:
    unaccented = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", unaccented.casefold())


def _squashed(name: str) -> str:
    return "".join(_words(name))


def _spellings(name: str) -> set[str]:
    """`Pia van Tol` is also `van Tol, Pia`, and Canvas's `vantolpia`."""
    words = _words(name)
    return {"".join(words[start:] + words[:start]) for start in range(len(words))}


def _parts(text: str) -> set[str]:
    """Every run of whole words: `hw1-n.otera` holds `n.otera`, and also `otera`."""
    words = list(re.finditer(r"[^\W_]+", text))[:20]
    return {text[first.start() : last.end()] for i, first in enumerate(words) for last in words[i:]}


class _Index:
    def __init__(self, roster: Roster) -> None:
        self.platform = roster.platform
        self.by_key = {student.id: student for student in roster.students}
        self.by_id: dict[str, list[Student]] = defaultdict(list)
        self.by_name: dict[str, list[Student]] = defaultdict(list)
        self.by_group: dict[str, list[Student]] = defaultdict(list)
        for student in roster.students:
            ids = [student.id, *student.other_ids]
            for key in {loose_id(text) for whole in ids for text in (whole, whole.partition("@")[0])}:
                self.by_id[key].append(student)
            for spelling in _spellings(student.name or student.id):
                self.by_name[spelling].append(student)
            if _squashed(student.group):
                self.by_group[_squashed(student.group)].append(student)

    def match(self, sender: Sender) -> Match:
        name = _squashed(sender.name or sender.id)
        exact = self.by_key.get(sender.id)
        if name in self.by_group and (sender.platform or not exact):
            return Match(tuple(self.by_group[name]), certain=True)
        if exact and (sender.platform not in NUMBERING or _may_be_called(exact, sender.name)):
            return Match((exact,), certain=True)
        if exact and sender.platform == self.platform == "Canvas":
            doubt = (
                f'The file is named for "{sender.name}". If that is a group, Canvas lists this member alone.'
            )
            return Match((exact,), certain=True, doubt=doubt)
        if sender.platform == self.platform and self.platform in ("Canvas", "Moodle"):
            return Match()  # the export has every id, so a namesake is someone else
        return self._likeness(sender, name)

    def _likeness(self, sender: Sender, name: str) -> Match:
        by_id = self._with_ids([sender.id, sender.email])
        if sender.platform in NUMBERING:
            by_id = [student for student in by_id if _may_be_called(student, sender.name)]
        # Some sites put the student number in the name, and students put it in the file's name.
        parts = _parts(sender.name if sender.platform else sender.id)
        by_part = self._with_ids(part for part in parts if len(part) > 2)
        names = [_squashed(part) for part in sorted(parts) if len(_words(part)) > 1 and not sender.platform]
        by_full_name = list({s.id: s for part in names for s in self.by_name.get(part, [])}.values())
        for found in (by_id, self.by_name.get(name, []), by_part, by_full_name):
            if len(found) == 1:
                numbered = re.search(r"\d{4}", " ".join([found[0].id, sender.name]))
                by_word = found is by_full_name or (found is by_part and not numbered)
                doubt = f'Matched to the roster by part of "{sender.name or sender.id}".'
                return Match((found[0],), doubt=doubt if by_word else "")
            if found:
                return Match(doubt=f"This could be {' or '.join(s.id for s in found[:5])} on the roster.")
        return Match()

    def _with_ids(self, ids: Iterable[str]) -> list[Student]:
        found = {student.id: student for text in ids for student in self.by_id.get(loose_id(text), [])}
        return [found[key] for key in sorted(found)]


def _may_be_called(student: Student, name: str) -> bool:
    spellings = _spellings(student.name)
    # Older Moodle sites put the group's name first.
    return not spellings or not _squashed(name) or _squashed(name).endswith(tuple(spellings))
