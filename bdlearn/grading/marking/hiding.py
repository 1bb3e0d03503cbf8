"""Keep a student's identity off the page. What only a reader would recognise, such as a nickname, stays."""

import re
from collections.abc import Sequence

from bdlearn.grading.reports.gradebook import Row

BLANK = "▒▒▒"
WITHHELD = "This reason may name a student or a file. Show names to read it."
WORD = re.compile(r"[^\W_]+")


def _names(row: Row) -> list[str]:
    return [row.student.name, row.student.id, *row.student.other_ids, *row.sender_ids, row.file]


def without_own_name(text: str, row: Row) -> str:
    """Short ids stay, and so does `price` in Ann Price's answer: hiding those would spoil the answer."""
    spellings = [WORD.findall(name) for name in _names(row)]
    whole = [r"[\W_]{0,2}".join(words) for words in spellings if len("".join(words)) >= 4]
    words = [word for words in spellings[:2] for word in words if len(word) >= 2 and word.isalpha()]
    alone = [f"{word.title()}|{word[0].upper()}{word[1:]}|(?<=[/\\\\])(?i:{word})" for word in words]
    if not (names := [f"(?i:{name})" for name in sorted(whole, key=len, reverse=True)] + alone):
        return text
    pattern = rf"(data:image/\w+;base64,[\w+/=]*)|(?<![^\W_])(?:{'|'.join(names)})(?![^\W_])"
    return re.sub(pattern, lambda found: found[1] or BLANK, text)


def without_anyone(flags: Sequence[str], rows: Sequence[Row]) -> list[str]:
    """A flag can quote any classmate or file, so it is shown whole or not at all."""
    people = (name for row in rows for name in (row.student.name, row.student.id, *row.sender_ids))
    known = set(WORD.findall(" ".join(people).casefold()))
    return [
        WITHHELD if re.search(r"\w\.\w|[_/\d]", flag) or known & set(WORD.findall(flag.casefold())) else flag
        for flag in flags
    ]
