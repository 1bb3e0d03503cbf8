"""The HTML pages. Each stands alone: no script, and nothing fetched from anywhere."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from bdlearn.checking.sheets.sheet import Card
from bdlearn.grading.reports.analysis import analyse
from bdlearn.grading.reports.gradebook import TOTAL, Row, figure, sheets_of
from bdlearn.grading.reports.result_store import ResultStore
from bdlearn.grading.reports.wording import counted, prompt_of, title_of
from bdlearn.grading.scoring.results import AnswerResult
from bdlearn.support import course
from bdlearn.support.files import digest
from bdlearn.support.markdown import markdown, typeset

WINDOWS_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")


def name_pages(rows: Sequence[Row]) -> None:
    """Give each student a file name that is theirs alone, on a file system that ignores letter case too."""
    stems = {row.student.id: re.sub(r"[^\w.@() -]", "_", row.student.id)[:50].strip(". ") for row in rows}
    taken = Counter(stem.casefold() for stem in stems.values())
    for row in rows:
        stem = stems[row.student.id]
        if stem != row.student.id or taken[stem.casefold()] > 1 or WINDOWS_DEVICE.match(stem):
            stem = f"{stem.replace('.', '_')}~{digest(row.student.id.encode())[:8]}"
        row.page = f"feedback/{stem}.html"


class Pages:
    def __init__(self, rows: Sequence[Row], store: ResultStore) -> None:
        self.rows, self.store, self.sheets = rows, store, sheets_of(rows)
        self._templates = Environment(
            loader=PackageLoader("bdlearn.grading.reports"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        cached = lru_cache(maxsize=512)(markdown)  # a class repeats itself
        self._templates.filters |= {
            "figure": figure,
            "counted": counted,
            "markdown": cached,
            "typeset": typeset,
        }
        self._templates.globals |= {
            "TOTAL": TOTAL,
            "titles": {sheet.id: title_of(sheet) for sheet in self.sheets},
            "prompts": {
                s.id: {card.id: prompt_of(s, card) for card in s.cards.values()} for s in self.sheets
            },
        }

    def _render(self, template: str, **values: Any) -> bytes:
        return self._templates.get_template(template).render(values).encode(errors="replace")

    def feedback(self) -> Iterator[tuple[str, bytes]]:
        for page, rows in groupby(self.rows, lambda row: row.page):
            yield page, self.page_for(list(rows))

    def page_for(self, rows: Sequence[Row], *, as_typed: bool = False) -> bytes:
        """`as_typed` leaves formulas as the student wrote them."""
        parts = [(row, self.store.load(row.result_key) if row.result_key else None) for row in rows]
        return self._render("feedback.html", student=rows[0].student, parts=parts, as_typed=as_typed)

    def report(self, remarks: Sequence[str]) -> bytes:
        topics = {
            topic: title for module in course.modules().values() for topic, title in module.topics.items()
        }
        sections = []
        for sheet in self.sheets:
            statuses = Counter(row.status for row in self.rows if row.sheet is sheet)
            sections.append((sheet, statuses, analyse(sheet, self.rows, topics)))
        sections.sort(key=lambda section: -section[1].total())
        return self._render("report.html", rows=self.rows, sections=sections, remarks=remarks)

    def marking(self) -> bytes:
        def answers(rows: list[Row], card: Card) -> Iterator[tuple[Row, AnswerResult]]:
            return ((row, self.store.answer(row.result_key, card.id)) for row in rows)

        questions = []
        for sheet in self.sheets:
            graded = [row for row in self.rows if row.sheet is sheet and row.outcomes]
            for card in (card for card in (graded[0].cards if graded else ()) if card.written):
                rows = [row for row in graded if row.awaits_a_person(card.id)]
                questions.append(
                    {
                        "sheet": sheet,
                        "card": card,
                        "rubric": self.store.rubric(sheet, card.id),
                        "answers": answers(rows, card),
                        "answered": len(rows),
                        "marked": sum(card.id in row.marks for row in rows),
                        "blank": len(graded) - len(rows),
                    }
                )
        return self._render("marking.html", questions=questions)
