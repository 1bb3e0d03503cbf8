"""Find each sender on the roster. Where the evidence disagrees, the work is nobody's until a person says."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace

from bdlearn.grading.intake.clues import (
    WHOLE_WORD,
    Clue,
    Register,
    in_order,
    listed,
    spellings,
    squashed,
    words,
)
from bdlearn.grading.intake.platforms import Sender
from bdlearn.grading.intake.roster import Roster, Student, loose_id

# These platforms put a number of their own in the download, which may equal another student's number.
NUMBERING = ("Canvas", "Moodle", "Brightspace")
# The export of these has the very id that the download has.
SAME_IDS = ("Canvas", "Moodle", "Blackboard")
# In a file's name, these are nobody's name.
EVERYDAY = {
    *("hw", "homework", "assignment", "exercise", "exercises"),
    *("lab", "week", "module", "project", "notebook"),
    *("my", "final", "version", "copy", "of", "new", "last", "draft", "solution", "solutions", "answers"),
    *("submission", "untitled", "big", "data", "test", "done", "and", "the"),
}
NO_MATCH = "Matches nobody on the roster."


@dataclass(frozen=True)
class Work:
    """What one sender handed in."""

    names: tuple[str, ...]  # of the notebooks
    digests: Mapping[str, str]  # by assignment


@dataclass(frozen=True)
class Match:
    students: tuple[Student, ...] = ()  # several for a group; none while it is in doubt
    doubt: str = ""
    candidates: tuple[Student, ...] = ()  # whose it may be, if it is nobody's
    certain: bool = False  # found by the very id, and not by a likeness
    twice: bool = False  # found by both an id and a name


def match_all(
    roster: Roster, work: Mapping[Sender, Work], settled: Mapping[Sender, tuple[Student, ...]]
) -> dict[Sender, Match]:
    """`settled` is what the instructor has said, which nothing overrules."""
    matcher = _Matcher(roster, work)
    matches = {
        sender: Match(settled[sender], certain=True) if sender in settled else matcher.match(sender)
        for sender in work
    }
    claims: dict[tuple[Student, str], list[Sender]] = defaultdict(list)
    for sender, match in matches.items():
        for student in match.students:
            for assignment in work[sender].digests:
                claims[student, assignment].append(sender)
    contested: dict[Sender, Match] = {}
    for (student, assignment), senders in claims.items():
        if len({work[sender].digests[assignment] for sender in senders}) > 1:
            doubt = f"This may be {listed([student])}, but so may another submission."
            contested |= {s: _ask(doubt, [student]) for s in _in_doubt(senders, matches) if s not in settled}
    return matches | contested


def _in_doubt(senders: list[Sender], matches: Mapping[Sender, Match]) -> list[Sender]:
    """Which of these, who all come to one student with different work, may be someone else."""
    if len({sender.id for sender in senders}) == 1:
        two_people = len({sender.email.casefold() for sender in senders if sender.email}) > 1
        return [sender for sender in senders if two_people and not matches[sender].twice]
    # Files that have both the id and the name are one student's attempts, and a bare id is worth less.
    sure = [sender for sender in senders if matches[sender].twice and not sender.platform]
    return [s for s in senders if s not in sure and (not matches[s].certain or (sure and not s.platform))]


def _ask(doubt: str, candidates: Iterable[Student] = ()) -> Match:
    return Match(doubt=doubt, candidates=in_order(candidates)[:5])


def _best(likeness: Counter[Student]) -> list[Student]:
    most = max([WHOLE_WORD, *likeness.values()])
    return [student for student, score in likeness.items() if score == most]


def _shared_words(work: Mapping[Sender, Work], register: Register) -> set[str]:
    """Those that many people put in their files' names, such as a year or the assignment's title."""
    used_by: dict[object, set[str]] = defaultdict(set)
    for sender, each in work.items():
        person = frozenset(clue.students for clue in register.clues(sender.label)) or sender
        used_by[person].update(words(" ".join([*each.names, "" if sender.platform else sender.id])))
    counts = Counter(word for used in used_by.values() for word in used)
    titles = {word for each in work.values() for title in each.digests for word in words(title)}
    return EVERYDAY | titles | {word for word, count in counts.items() if count > max(2, len(used_by) / 2)}


class _Matcher:
    def __init__(self, roster: Roster, work: Mapping[Sender, Work]) -> None:
        self.roster, self.work = roster, work
        self.register = Register(roster.students)
        self.by_key = {student.id: student for student in roster.students}
        self.ignored = _shared_words(work, self.register)

    def match(self, sender: Sender) -> Match:
        group = self.register.by_group.get(squashed(sender.name or sender.id))
        if group and (sender.platform or sender.id not in self.by_key):
            return self._group(sender, group)
        if not sender.platform:
            return self._as_typed(sender)
        if sender.platform == self.roster.platform and sender.platform in SAME_IDS:
            match = self._in_own_export(sender)
        else:
            match = self._in_class_list(sender)
        # The platform knows who logged in, so a classmate's name on the file is worth a look and no more.
        if match.students and (other := self._other_name(match.students[0], self.work[sender].names)):
            return replace(match, doubt=f"{match.doubt} {other.doubt}".strip())
        return match

    def _group(self, sender: Sender, members: Collection[Student]) -> Match:
        uploader = self.by_key.get(sender.id)
        if sender.platform == self.roster.platform == "Canvas" and uploader and uploader not in members:
            doubt = f'{listed([uploader])} handed it in for "{sender.name}", but is not in that group.'
            return _ask(doubt, [uploader, *members])
        return Match(in_order(members), certain=True)

    def _as_typed(self, sender: Sender) -> Match:
        """The name of a file or a folder, which a person typed and may have mistyped."""
        label = sender.id.rpartition("/")[2]
        inside = [name for name in self.work[sender].names if name != label]
        clues = self.register.clues(label, self.ignored) or self.register.clues(label)
        if not clues:
            clues = [clue for name in inside for clue in self.register.clues(name, self.ignored)]
        match = self._agreed(clues, label)
        if not match.students:
            return match
        [student] = match.students
        if other := self._other_name(student, [label, *inside]):
            return replace(other, doubt=f'"{clues[0].text}" is {listed([student])}. {other.doubt}')
        if not match.doubt and (name := self._strange_name(student, label)):
            match = replace(match, doubt=f'The file is named for "{name}", who is not on the roster.')
        return replace(match, certain=sender.id == student.id)

    def _in_own_export(self, sender: Sender) -> Match:
        found = [self.by_key[sender.id]] if sender.id in self.by_key else []
        if not found and sender.platform == "Blackboard":
            found = list(self.register.with_id(sender.id))
        namesakes = self.register.with_name(sender.name)
        if len(found) != 1:  # the export has every id, so a namesake may be someone else
            return _ask(f"{NO_MATCH} The export has no {sender.id}.", [*found, *namesakes])
        [student] = found
        if self._may_be_called(student, sender.name):
            return Match((student,), certain=True)
        if namesakes:
            doubt = f'{sender.id} is {listed(found)}, but "{sender.name}" is {listed(namesakes)}.'
            return _ask(doubt, [student, *namesakes])
        if sender.platform == "Moodle":  # groups have numbers of their own
            doubt = f'{sender.id} is {listed(found)}, not "{sender.name}".'
            return _ask(f"{doubt} If that is a group, list its members.", found)
        doubt = f'The file is named for "{sender.name}". If that is a group, this member alone has the grade.'
        return Match((student,), doubt, certain=True)

    def _in_class_list(self, sender: Sender) -> Match:
        named = self.register.with_name(sender.name)
        clues = [Clue(sender.name, named, is_name=True)] if named else self.register.clues(sender.name)
        for text in filter(None, (sender.id, sender.email)):
            students = self.register.with_id(text)
            if sender.platform in NUMBERING and not clues:
                is_blind = sender.platform == "Moodle" and not sender.name
                students = frozenset(
                    s for s in students if self._may_be_called(s, sender.name) and not (is_blind and s.name)
                )
            if students:
                clues.append(Clue(text, students))
        match = self._agreed(clues, sender.name if sender.platform in NUMBERING else sender.label)
        if not match.students:
            return match
        [student] = match.students
        if other := self._other_name(student, [] if named else [sender.name]):
            return replace(other, doubt=f"{sender.id} is {listed([student])}. {other.doubt}")
        if not match.twice and not self._may_be_called(student, sender.name):
            return _ask(f'{clues[0]}, but this is from "{sender.name}".', [student])
        by_id = any(clue.text in (sender.id, sender.email) for clue in clues)
        return replace(match, doubt="" if named or by_id else match.doubt, certain=by_id)

    def _agreed(self, clues: list[Clue], text: str) -> Match:
        """The one student whom every clue fits."""
        if not clues:
            return _ask(NO_MATCH, _best(self.register.likeness(text, self.ignored)))
        fitting = frozenset.intersection(*(clue.students for clue in clues))
        if not fitting:
            doubt = f"{', but '.join(dict.fromkeys(map(str, clues[:4])))}."
            return _ask(doubt, (student for clue in clues for student in clue.students))
        if len(fitting) > 1:
            return _ask(f"This could be {listed(fitting)}.", fitting)
        [student] = fitting
        ids = [clue.text for clue in clues if not clue.is_name]
        if not ids and (number := self._mistyped_id(student, text)):
            return _ask(f"{clues[0]}, but {number} is not their id.", fitting)
        twice = 0 < len(ids) < len(clues)
        is_plain = twice or clues[0].text == text or any(re.search(r"\d{4}|@", each) for each in ids)
        doubt = "" if is_plain and clues[0].text in text else f'Matched to the roster by part of "{text}".'
        return Match((student,), doubt, twice=twice)

    def _other_name(self, student: Student, texts: Iterable[str]) -> Match | None:
        """Whether any of these names a classmate, or is more like a classmate's name than the student's own."""
        for text in texts:
            clues = self.register.clues(text, self.ignored)
            others = {other for clue in clues if student not in clue.students for other in clue.students}
            rest = text
            for own_id in (clue.text for clue in clues if not clue.is_name):
                rest = rest.replace(own_id, " ")
            likeness = self.register.likeness(rest, self.ignored)
            if not any(clue.is_name and student in clue.students for clue in clues):
                others |= {other for other in _best(likeness) if likeness[other] > likeness[student]}
            if others:
                return _ask(f'The name "{text}" points to {listed(others)}.', [student, *others])
        return None

    def _mistyped_id(self, student: Student, text: str) -> str:
        """A number in it that is about as long as the student's own, and is neither that nor a date."""
        own: list[str] = re.findall(r"\d{3,}", " ".join([student.id, *student.other_ids]))
        for number in re.findall(r"\d{3,}", text):
            if number in self.ignored or loose_id(number) in map(loose_id, own):
                continue
            for theirs in own:
                is_date = re.match(r"20[2-4]\d", number) and not theirs.startswith("20")
                if not is_date and abs(len(number) - len(theirs)) <= 1:
                    return str(number)
        return ""

    def _strange_name(self, student: Student, text: str) -> str:
        """Two capitalised words in a row, where there is nothing of the student's own name."""
        if not student.name or self.register.likeness(text)[student] or self.register.with_id(text):
            return ""
        for pair in re.finditer(r"(?<![^\W\d_])(?=([^\W\d_]{2,})[ _,.-]+([^\W\d_]{2,}))", text):
            if all(word.istitle() and squashed(word) not in self.ignored for word in pair.groups()):
                return " ".join(pair.groups())
        return ""

    def _may_be_called(self, student: Student, name: str) -> bool:
        if not squashed(name) or not student.name or squashed(name) == self._participant(student):
            return True
        # Older Moodle sites put the group's name first, and people gain or drop a middle name.
        if squashed(name).endswith(tuple(spellings(student.name))):
            return True
        likeness = self.register.likeness(name)
        return student in _best(likeness)

    def _participant(self, student: Student) -> str:
        """The worksheet's word for one, which stands for every name in a blind download."""
        if not self.roster.worksheet or not student.row:
            return ""
        identifier = self.roster.table.rows[student.row][self.roster.worksheet.identifier]
        return squashed(re.sub(r"\d.*", "", identifier))
