"""Titles and prompts as the handout shows them, and small turns of phrase."""

import re

from bdlearn.checking.sheets.sheet import Card, Sheet

HEADING = re.compile(r"^#{1,4} +(.+)$", re.MULTILINE)


def counted(number: float, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{round(number, 4):,.10g} {noun}s"


def title_of(sheet: Sheet) -> str:
    opening = next((cell.source for cell in sheet.cells if cell.type == "markdown"), "")
    return match[1].strip() if (match := re.search(r"^# +(.+)$", opening, re.MULTILINE)) else sheet.id


def prompt_of(sheet: Sheet, card: Card) -> tuple[str, str]:
    """The exercise's heading, or else its id, and the text from there to its answer."""
    earlier = [other.checker_cell for other in sheet.cards.values() if other.checker_cell < card.answer_cell]
    cells = sheet.cells[max(earlier, default=0) : card.answer_cell]
    text = "\n\n".join(cell.source for cell in cells if cell.type == "markdown")
    if not (headings := [match for match in HEADING.finditer(text) if match[0].startswith("##")]):
        return card.id, HEADING.sub("", text).strip()
    is_shared = sum(other.answer_cell == card.answer_cell for other in sheet.cards.values()) > 1
    title = headings[-1][1].strip().replace("`", "")
    return f"{title}: {card.variable}" if is_shared else title, text[headings[-1].end() :].strip()
