import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from three_answers import CHECKS, PROMPTS, SHEET, answered, cells

from bdlearn.checking.catalogue import built_in_sheets
from bdlearn.checking.sheets.handout import handout_cells
from bdlearn.grading.intake import submitted
from bdlearn.grading.intake.submitted import StudentNotebook, read_notebook, recognise
from bdlearn.support import course
from bdlearn.support.errors import BdlearnError

BARE = json.dumps({"cells": [{"cell_type": "code", "source": "a = 'é'\nb = 2"}]}, ensure_ascii=False)


@pytest.mark.parametrize(
    "content",
    [
        BARE.encode(),
        BARE.encode("utf-8-sig"),
        BARE.encode("utf-16"),
        BARE.replace("\\n", "\\r\\n").encode(),
        json.dumps(
            {
                "cells": [{"cell_type": "code", "source": ["a = 'é'\n", "b = 2"], "outputs": None, "id": 7}],
                "metadata": {"colab": {}, "kernelspec": {"name": "unheard-of"}},
            }
        ).encode(),
        json.dumps({"worksheets": [{"cells": [{"cell_type": "code", "input": "a = 'é'\nb = 2"}]}]}).encode(),
    ],
)
def test_however_it_was_saved_it_reads_the_same(content):
    assert read_notebook(content) == StudentNotebook(cells("a = 'é'\nb = 2"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b" ", "empty"),
        (BARE.encode()[:-9], "truncated"),
        (b"%PDF-1.7 \xff", "not a notebook"),
        (b"[1, 2]", "not a notebook"),
        (b"[" * 10**5, "nested too deeply"),
        (json.dumps({"cells": [{}] * 2001}).encode(), "too large"),
        (json.dumps({"cells": [{"source": "x" * (submitted.MAX_CODE + 1)}]}).encode(), "too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(content, cause):
    with pytest.raises(BdlearnError, match=cause):
        read_notebook(content)


def test_a_huge_file_is_refused_unread(monkeypatch):
    monkeypatch.setattr(submitted, "MAX_BYTES", 10)
    with pytest.raises(BdlearnError, match="too large"):
        read_notebook(BARE.encode())


KEYS = st.sampled_from(["cell_type", "source", "outputs", "data", "text", "text/plain"])
JSON = st.recursive(
    st.none() | st.integers() | st.text(st.characters(), max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner),
    max_leaves=8,
)


@given(st.lists(JSON, max_size=3))
def test_any_cells_read_as_text_that_can_be_saved(stored):
    notebook = read_notebook(json.dumps({"cells": stored}).encode())
    assert len([cell.source.encode() for cell in notebook.cells]) == len(stored)


@pytest.mark.parametrize("deleted", [[], CHECKS, PROMPTS, CHECKS + PROMPTS])
def test_an_assignment_is_recognised_by_what_is_left_of_it(deleted):
    notebook = StudentNotebook(cells(*(source for source in answered() if source not in deleted)))
    assert recognise(notebook, [*built_in_sheets(), SHEET]) is SHEET


@pytest.mark.parametrize("own", ['bdlearn.load_checks("eJwL")', 'check("own.a", a)\ncheck("own.b", b)'])
def test_a_private_assignment_is_not_taken_for_the_module_that_it_borrows_from(own):
    borrowed = 'check("dividend_cut.recall", recall)'
    assert recognise(StudentNotebook(cells(borrowed)), built_in_sheets()).id.startswith("07")
    assert recognise(StudentNotebook(cells(own, borrowed)), built_in_sheets()) is None


def test_assignments_that_share_exercises_are_told_apart():
    shorter = replace(SHEET, id="shorter", cells=SHEET.cells[:5])
    for sheet in (SHEET, shorter):
        assert recognise(StudentNotebook(tuple(handout_cells(sheet))), [SHEET, shorter]) is sheet


@pytest.mark.parametrize("sheet", built_in_sheets(), ids=lambda sheet: sheet.id)
def test_each_handout_is_recognised_without_its_checks(sheet):
    kept = tuple(cell for cell in handout_cells(sheet) if "check(" not in cell.source)
    assert recognise(StudentNotebook(kept), built_in_sheets()) is sheet


@pytest.mark.parametrize(
    "lesson", sorted((course.ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.stem
)
def test_a_lesson_is_no_assignment(lesson):
    assert recognise(read_notebook(lesson.read_bytes()), built_in_sheets()) is None
