"""Find pairs whose own work matches beyond what the class shares. They are listed, and lose nothing."""

import builtins
import keyword
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations

from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.grading.reports.gradebook import Row, sheets_of
from bdlearn.grading.reports.result_store import ResultStore
from bdlearn.grading.reports.wording import counted
from bdlearn.grading.scoring.writing import FINDING, PICTURE

RUN = 6  # tokens in a row that make one phrase
LONGEST = 20_000  # characters of an answer that are compared
# The uncommon phrases that a pair must share: how many, and what part of all that one of them has.
ENOUGH = {"code": (40, 0.6), "words": (15, 0.6), "all code": (80, 0.8)}
LARGEST_RING = 20
SMALL_CLASS = 10  # too few to show what is commonplace
SMALL_RING = 5
TOKEN = re.compile(r"#.*|\.?[^\W\d]\w*(?:=(?!=))?|\"[^\"\n]*\"|'[^'\n]*'|\w+|\S")
LANGUAGE = {*keyword.kwlist, *dir(builtins)}

Phrases = frozenset[int]


def flag_copies(rows: Sequence[Row], store: ResultStore) -> Iterator[str]:
    """Yields a remark for the instructor, if there is a pair."""
    flagged = _flag_same_files(rows)
    for sheet in sheets_of(rows):
        hand_ins: dict[str, list[Row]] = defaultdict(list)  # the same file is compared once
        for row in rows:
            if row.sheet is sheet and row.result_key:
                hand_ins[row.file_digest].append(row)
        owners = list(hand_ins.values())
        for one, matches in _matches(sheet, [each[0] for each in owners], store).items():
            for other, exercises in list(matches.items())[:5]:
                for row in owners[one]:
                    flagged.add(row.student.id)
                    row.flags.append(
                        f"Closely matches the work of {owners[other][0].student.id} in {exercises}."
                    )
    if flagged:
        yield (
            f"The work of {counted(len(flagged), 'student')} closely matches a classmate's. That proves nothing "
            "and has cost no marks: compare their feedback pages."
        )


def _flag_same_files(rows: Sequence[Row]) -> set[str]:
    """The very same file from two students who are not a group."""
    flagged = set()
    senders: dict[str, dict[tuple[str, ...], str]] = defaultdict(dict)
    for row in rows:
        senders[row.file_digest].setdefault(row.sender_ids, row.student.id)
    for row in rows:
        if row.score and not row.is_group_work and (others := len(senders[row.file_digest]) - 1):
            first = next(name for ids, name in senders[row.file_digest].items() if ids != row.sender_ids)
            more = f" and {counted(others - 1, 'other')}" if others > 1 else ""
            row.flags.append(f"The very same file came from {first}{more}.")
            flagged.add(row.student.id)
    return flagged


def _matches(sheet: Sheet, rows: Sequence[Row], store: ResultStore) -> dict[int, dict[int, str]]:
    """For each row, by position: the rows that it matches, and in which exercises."""
    ours = {
        "code": _union(_code_phrases(cell.source) for cell in sheet.cells),  # prose may show code to copy
        "words": _union(_word_phrases(cell.source) for cell in sheet.cells),
    }
    work: dict[tuple[str, str], dict[int, Phrases]] = defaultdict(dict)
    all_code: dict[int, Phrases] = {}
    for position, row in enumerate(rows):
        for answer in store.load(row.result_key).answers:
            if sheet.cards[answer.exercise_id].written:
                own = f"{FINDING.sub('', answer.text)} {PICTURE.sub('', answer.markdown)}"
                kind, phrases = "words", _word_phrases(own)
            else:
                kind, phrases = "code", _code_phrases(answer.code)
                all_code[position] = all_code.get(position, frozenset()) | phrases
            work[kind, answer.exercise_id][position] = phrases
    found: dict[int, dict[int, str]] = defaultdict(dict)
    for (kind, exercise_id), by_row in work.items():
        for pair in _pairs(by_row, ours[kind], *ENOUGH[kind]):
            for one, other in (pair, pair[::-1]):
                found[one][other] = ", ".join(filter(None, [found[one].get(other), exercise_id]))
    for pair in _pairs(all_code, ours["code"], *ENOUGH["all code"]):
        for one, other in (pair, pair[::-1]):
            found[one].setdefault(other, "many short answers")
    return found


def _pairs(work: dict[int, Phrases], ours: Phrases, fewest: int, share: float) -> list[tuple[int, int]]:
    """Where the class is small, or the ring a large part of it, chance explains more, so more must match."""
    few = min(max(3 if len(work) > 5 else 2, len(work) // 10), LARGEST_RING)
    found = set(_sharing(work, ours, few, fewest * (1.5 if len(work) < SMALL_CLASS else 1), share))
    if len(work) >= SMALL_CLASS and few < SMALL_RING:
        found.update(_sharing(work, ours, SMALL_RING, 1.5 * fewest, 0.8))
    return sorted(found)


def _sharing(
    work: dict[int, Phrases], ours: Phrases, few: int, fewest: float, share: float
) -> Iterator[tuple[int, int]]:
    """What more than a `few` wrote, the class shares."""
    holders: dict[int, list[int]] = defaultdict(list)
    for position, phrases in work.items():
        for phrase in phrases - ours:
            holders[phrase].append(position)
    own: Counter[int] = Counter()
    shared: Counter[tuple[int, int]] = Counter()
    for ring, phrases_held in Counter(tuple(ring) for ring in holders.values() if len(ring) <= few).items():
        own.update(dict.fromkeys(ring, phrases_held))
        shared.update(dict.fromkeys(combinations(ring, 2), phrases_held))
    for (one, other), count in shared.items():
        if count >= max(fewest, share * min(own[one], own[other])):
            yield one, other


def _union(phrases: Iterable[Phrases]) -> Phrases:
    return frozenset().union(*phrases)


def _phrases(tokens: Sequence[str]) -> Phrases:
    return frozenset(hash(tuple(tokens[start : start + RUN])) for start in range(len(tokens) - RUN + 1))


def _word_phrases(text: str) -> Phrases:
    return _phrases(re.findall(r"\w+", text[:LONGEST].casefold()))


@lru_cache(maxsize=4096)  # a class repeats itself
def _code_phrases(code: str) -> Phrases:
    """Comments, spacing, quotation marks and the names of variables are the easy things to change."""
    tokens = [token.rstrip("=") or token for token in TOKEN.findall(code[:LONGEST]) if token[0] != "#"]
    names = {token for token in tokens if token.isidentifier()} - LANGUAGE
    return _phrases(["name" if token in names else token.replace("'", '"') for token in tokens])
