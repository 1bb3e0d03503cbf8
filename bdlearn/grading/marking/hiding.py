"""Keep a student's identity off the page. What only a reader would recognise, such as a nickname, stays."""

import re
from collections.abc import Iterator, Sequence

from bdlearn.grading.intake.collecting import NEVER_SUBMITTED
from bdlearn.grading.reports.choosing import RULE
from bdlearn.grading.reports.gradebook import Row

BLANK = "▒▒▒"
WITHHELD = "This reason may name a student or a file. Show names to read it."
SHORTEST_ID = 4  # characters; a shorter one is more likely a number in the answer

WORD = re.compile(r"[^\W_]+")  # letters and digits, so that `ann_price` is two words
WORD_START = r"(?<![^\W_])"
WORD_END = r"(?![^\W_])"
BETWEEN_WORDS = r"[\W_]{0,2}"  # `AnnPrice`, `ann.price`, `Price, Ann`
AFTER_A_SLASH = r"(?<=[/\\])"
PICTURE_DATA = r"data:image/\w+;base64,[\w+/=]*"  # its letters can spell a name by chance

# A flag can quote anyone and any file, so one in other words than these is withheld whole.
# The first that fits is used. What stands at NAME is blanked, and what stands at KEPT is bdlearn's own text.
WHY_UNREADABLE = (
    "Its name in the zip, NAME, points outside the zip.",
    "The zip is damaged at this file (NAME).",
    "It is not a whole zip (NAME).",
    "The KEPT",
    "It KEPT",
)
WORDINGS = (
    "NAME may be this student's: see KEPT.",
    "Closely matches the work of NAME in KEPT.",
    "The very same file came from NAME.",
    'Matched to the roster by part of "NAME".',
    'The file is named for "NAME", who is not on the roster.',
    "STUDENT_ID is NAME, which is KEPT. The answers were judged on its numbers.",
    "STUDENT_ID is not typed in. KEPT",
    f"Graded NAME, and not NAME. {RULE}",
    *(f"Could not {verb} NAME. {reason}" for verb in ("grade", "read") for reason in WHY_UNREADABLE),
    "A later attempt holds no notebook of this assignment: NAME.",
    "There is no .ipynb file, only NAME.",
    "There is no .ipynb file.",
    "Left out of the run, as unreadable or over KEPT MB: NAME.",
    "KEPT is right only KEPT. It has its points.",
    "Cell NUMBER KEPT",
    "A cell from the handout KEPT",
    "No exercise is attempted. KEPT",
    "Few others handed in this assignment. KEPT",
    "The platform says KEPT",
    "The adjustment in KEPT",
    NEVER_SUBMITTED,
)


def _pattern_of(wording: str) -> re.Pattern[str]:
    pattern = re.escape(wording).replace("NAME", "(.+)").replace("KEPT", ".+?").replace("NUMBER", r"\d+")
    return re.compile(pattern, re.DOTALL)


PATTERNS = [_pattern_of(wording) for wording in WORDINGS]


def masked(flag: str) -> str | None:
    """The flag without its students and files, or None if there is no telling where they stand."""
    for pattern in PATTERNS:
        if found := pattern.fullmatch(flag):
            for group in range(pattern.groups, 0, -1):  # from the right, so that the other places hold
                flag = flag[: found.start(group)] + BLANK + flag[found.end(group) :]
            return flag
    return None


def _whole_names(row: Row) -> Iterator[str]:
    """Patterns for the name, each id and the file's name, in any letter case."""
    name = WORD.findall(row.student.name)
    orders = [name[start:] + name[:start] for start in range(len(name))]  # a roster may say `Price, Ann`
    others = (row.student.id, *row.student.other_ids, *row.sender_ids, row.file)
    for words in [*orders, *map(WORD.findall, others)]:
        if len("".join(words)) >= SHORTEST_ID:
            yield f"(?i:{BETWEEN_WORDS.join(words)})"


def _single_words(row: Row) -> Iterator[str]:
    """Patterns for one word of a name: with a capital, or in a path. `price` stays in Ann Price's answer."""
    for word in WORD.findall(f"{row.student.name} {row.student.id}"):
        if len(word) >= 2 and word.isalpha():
            yield word.title()
            yield word[0].upper() + word[1:]  # McAdam
            yield f"{AFTER_A_SLASH}(?i:{word})"


def without_names(text: str, authors: Sequence[Row]) -> str:
    longest_first = sorted((name for row in authors for name in _whole_names(row)), key=len, reverse=True)
    names = longest_first + [word for row in authors for word in _single_words(row)]
    if not names:
        return text
    any_name = f"{WORD_START}(?:{'|'.join(names)}){WORD_END}"
    return re.sub(f"(?P<picture>{PICTURE_DATA})|{any_name}", lambda found: found["picture"] or BLANK, text)
