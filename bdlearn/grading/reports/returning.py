"""feedback.zip: everyone's page, under the names that Canvas's and Moodle's bulk uploads look for."""

import io
import json
import zipfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.grading.intake.roster import Student
from bdlearn.grading.reports.gradebook import Row
from bdlearn.grading.reports.pages import Pages
from bdlearn.grading.reports.upload import Upload
from bdlearn.grading.reports.wording import counted

WHERE = {
    "Canvas": '"Re-Upload Submissions" on the assignment\'s page',
    "Moodle": '"Upload multiple feedback files in a zip", with feedback files switched on',
}


def feedback_zip(pages: Pages, expected: Sequence[Sheet]) -> Upload:
    slots: dict[str, list[Row]] = defaultdict(list)
    for row in pages.rows:
        if row.slot:
            slots[row.slot].append(row)
    if not slots:
        return Upload("")
    if len(expected) > 1:
        return Upload("No feedback.zip: it holds one assignment, so choose one with --assignment.")
    files, returned = {}, []
    for slot, rows in slots.items():
        if (page := _page_for(slot, rows, pages)) and (content := _of_the_same_type(slot, page)):
            files[slot] = content
            returned += rows
    name = "feedback-provisional.zip" if any(row.unsettled for row in returned) else "feedback.zip"
    platform = "Moodle" if "/" in min(slots) else "Canvas"
    remark = f"{name} returns {counted(len(files), 'page')} through {WHERE[platform]}."
    if not files:
        name, remark = "", f"No feedback can go back through {platform}."
    handed_in = {row.student.id for row in pages.rows if row.status != "nothing handed in"}
    if left := sorted(handed_in - {row.student.id for row in returned}):
        remark += f" Return by hand, from feedback/: {', '.join(left[:10])}{', …' if len(left) > 10 else ''}."
    return Upload(remark, name, _zipped(files))


def _page_for(slot: str, rows: Sequence[Row], pages: Pages) -> bytes | None:
    """A whole group reads one file, so it gets one only if no member's page says anything of their own."""
    page_for = partial(pages.page_for, as_typed=slot.lower().endswith(".ipynb"))  # Jupyter strips MathML
    if len({row.student.id for row in rows}) == 1:
        return page_for(rows)
    shared = {page_for([replace(row, student=Student("your group"))]) for row in rows}
    return shared.pop() if len(shared) == 1 else None


def _of_the_same_type(name: str, page: bytes) -> bytes | None:
    """Canvas shows a returned file under the name of the student's own, so it must open as that one does."""
    suffix = PurePosixPath(name).suffix.lower()
    if suffix == ".ipynb":
        return _as_notebook(page.decode())
    if suffix == ".zip":
        return _zipped({"feedback.html": page})
    return page if suffix in (".html", ".htm") else None


def _as_notebook(page: str) -> bytes:
    """An output and not a text cell, where a student's `$` or `*` would be read as Markdown."""
    body = page[page.index("<main") : page.rindex("</main>")] + "</main>"
    # Jupyter drops the page's style sheet, and with it the line breaks of answers and comments.
    body = body.replace('<p class="prose', '<p style="white-space: pre-wrap" class="prose')
    shown = {"text/html": f'<div class="mathjax_ignore tex2jax_ignore">{body}</div>'}
    output = {"output_type": "display_data", "metadata": {}, "data": shown}
    source = "# Your feedback is below. Do not run this cell."
    cell: dict[str, object] = {
        "cell_type": "code",
        "source": source,
        "execution_count": None,
        "metadata": {},
        "outputs": [output],
    }
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}  # or Jupyter asks for one
    return json.dumps({"cells": [cell], "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}).encode()


def _zipped(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(
                zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED
            )  # undated, so always the same
    return buffer.getvalue()
