"""Read a user's table of descriptions and codes."""

import re
from dataclasses import dataclass

import pandas as pd

from bdlearn.industry.descriptions import clean_description
from bdlearn.support.errors import BdlearnError
from bdlearn.support.tabular import Table, heading, parse_table

MAX_ROWS, MAX_CODES, MAX_CHARACTERS = 20_000, 2_000, 2_000
STANDARD = r"(?:industry|(?:s|i|anz|uk)?sic|naics|nace)(?:\d{4}|rev\d+)?"
HEADINGS = {
    "description": re.compile(r"(?:business|company|firm|activity)?(?:descriptions?|activity|text)"),
    "code": re.compile(rf"(?:{STANDARD}|activity)?codes?|{STANDARD}(?<!industry)"),
    "title": re.compile(rf"(?:{STANDARD}|code)?titles?|{STANDARD}(?:name|description)"),
}


@dataclass(frozen=True)
class Examples:
    rows: pd.DataFrame  # `text`, cleaned, and `code`
    titles: dict[str, str]  # for every code, in order; empty text where the file gives none
    skipped: list[int]  # the numbers of the rows that lack a description or a code


def read_examples(content: bytes, name: str) -> Examples:
    table = parse_table(content, name, lambda cell: any(known.fullmatch(cell) for known in HEADINGS.values()))
    text_at, code_at, title_at = (_column(table, role) for role in HEADINGS)
    if text_at is None or code_at is None:
        missing = "description" if text_at is None else "code"
        raise BdlearnError(
            f'{name} has no "{missing}" column. It needs the headings "description" and "code".'
        )
    if len(table.rows) > MAX_ROWS:
        raise BdlearnError(f"{name} has {len(table.rows):,} rows, and the limit is {MAX_ROWS:,}.")
    rows, skipped = [], []
    titles: dict[str, str] = {}
    for number, cells in table.rows.items():
        text, code = clean_description(cells[text_at][:MAX_CHARACTERS]), _code(cells[code_at])
        if not (text and code):
            skipped.append(number)
            continue
        rows.append((text, code))
        titles[code] = titles.get(code) or ("" if title_at is None else " ".join(cells[title_at].split()))
    if not 2 <= len(titles) <= MAX_CODES:
        raise BdlearnError(
            f"A model needs 2 to {MAX_CODES:,} different codes with descriptions. {name} has {len(titles):,}."
        )
    _refuse_two_spellings(list(titles), name)
    return Examples(pd.DataFrame(rows, columns=["text", "code"]), dict(sorted(titles.items())), skipped)


def _column(table: Table, role: str) -> int | None:
    found = [index for index, cell in enumerate(table.header) if HEADINGS[role].fullmatch(heading(cell))]
    found = table.columns(role) or found
    if len(found) > 1:
        names = " and ".join(f'"{table.header[index]}"' for index in found)
        raise BdlearnError(
            f'In {table.name}, {names} could each be the {role}. Call just one of them "{role}".'
        )
    return found[0] if found else None


def _code(cell: str) -> str:
    """A code is text. People guard its leading zeros from a spreadsheet by writing '0111 or ="0111"."""
    code = re.sub(r"""^'|^="(.*)"$""", r"\1", cell.strip()).strip().upper()
    return "" if code in {"N/A", "#N/A", "NA", "NAN", "NULL", "NONE", "-", "?"} else code


def _refuse_two_spellings(codes: list[str], name: str) -> None:
    spellings: dict[str, str] = {}
    for code in codes:
        bare = re.sub(r"^0+(?=\d)|\.0+$", "", code.replace(",", "."))
        if (other := spellings.setdefault(bare, code)) != code:
            raise BdlearnError(
                f"{name} has both the codes {other} and {code}. A spreadsheet may have read some codes as numbers. "
                "Format the column as text, and write each code one way."
            )
