"""NACE Rev. 2, the European Union's classification of economic activities, cut into labelled descriptions."""

import re
from collections.abc import Iterator

import pandas as pd

from bdlearn.data.packaged import r_dataset

NOTES = ["This_item_includes", "This_item_also_includes", "Rulings"]
CROSS_REFERENCE = re.compile(
    r"\b(?:see|class(?:es)?|groups?|divisions?|in) \d\d\b"
)  # it can spell out the label


def load_nace_titles() -> pd.Series:
    """The title of every code: 21 sections ("K"), 88 divisions ("64"), 272 groups and 615 classes ("64.91")."""
    return (
        r_dataset("validate", "nace_rev2")
        .set_index("Code")["Description"]
        .rename_axis("code")
        .rename("title")
    )


def load_nace() -> pd.DataFrame:
    """Activities named in the titles and notes of the 615 classes, one a row.

    The columns are `description`, its `section`, `division` and `nace_class`, and `entry`. A note such as
    "growing of: coffee, tea" gives a row for each item, and those rows share an `entry`.
    """
    nace = r_dataset("validate", "nace_rev2")
    section_of = nace.set_index("Code")["Parent"]
    rows = []
    for _, row in nace[nace["Level"] == 4].iterrows():
        code = row["Code"]
        entries = [[row["Description"]], *(entry for note in row[NOTES].dropna() for entry in _entries(note))]
        for number, entry in enumerate(entries):
            rows += [(text, section_of[code[:2]], code[:2], code, f"{code}/{number}") for text in entry]
    table = pd.DataFrame(rows, columns=["description", "section", "division", "nace_class", "entry"])
    return table[~table["description"].str.contains(CROSS_REFERENCE)].reset_index(drop=True)


def _entries(note: str) -> Iterator[list[str]]:
    """Each dashed bullet and each "This class includes" sentence. Other prose is commentary, and is left out."""
    opening = ""
    for block in re.split(r"\n(?!\s+\.)", note):
        stem, *items = (" ".join(part.split()) for part in re.split(r"\n\s+\.", block))
        if stem.startswith("-"):
            stem = f"{opening} {stem.strip('-: ')}".strip()
            yield [f"{stem} {item}" for item in items] or [stem]
        elif stem.endswith(":"):
            # After "This class includes repair of:", the bullet "bicycles" means little by itself.
            opening = stem[:-1] if re.search(r" (of|by|for):$", stem) and len(stem) < 100 else ""
        elif re.match(r"This class (also )?includes \w", stem):
            yield [re.split(r"(?<!\be\.g)(?<!\bi\.e)\. (?=[A-Z])", stem)[0]]
