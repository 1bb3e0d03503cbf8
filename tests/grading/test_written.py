"""Whatever a student wrote under a written question reaches the marker."""

import pytest
from three_answers import cells, checker, grade

from bdlearn.checking.sheets.cells import Cell
from bdlearn.checking.sheets.handout import handout_cells, notebook_text
from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.grading.grader import Grader
from bdlearn.grading.intake.submitted import read_notebook
from bdlearn.support.markdown import typeset

FIRST, WHY, LAST = (
    Cell("markdown", f"### Question {n}\n\nThe prompt of part {n}, in a sentence.") for n in "123"
)
CHECK, BLANK, SAID = (
    'check("w.why", why)',
    "why = ...",
    "It can't wait for prices to recover, so it sells low",
)
SHEET = Sheet(
    "written",
    cells(
        *(FIRST, "a = 1  # SOLUTION", 'check("w.a", a)', checker('"w.a"')),
        *(WHY, 'why = "So."  # SOLUTION', CHECK, checker('"w.why", Written(["Why"]), hints=["Think."]')),
        *(LAST, "b = 2  # SOLUTION", 'check("w.b", b)', checker('"w.b"')),
    ),
)


@pytest.fixture(scope="module")
def grader():
    with Grader([SHEET]) as grader:
        yield grader


def text(source, **attachments):
    return Cell("markdown", source, attachments)


def written(grader, *middle, files=None):
    notebook = [FIRST, text("Easy."), "a = 1", 'check("w.a", a)', *middle, LAST, "b = 2  # easy too"]
    result = grade(grader, notebook, SHEET, files=files)
    assert [answer.points for answer in result.answers] == [1, 0, 1]
    return result.answers[1]


WAYS = {
    "a text cell above the blank": [WHY, text(SAID), BLANK, CHECK],
    "a text cell below the check": [WHY, BLANK, CHECK, text(SAID)],
    "a raw cell": [WHY, Cell("raw", SAID), CHECK],
    "typed into the prompt": [text(f"{WHY.source}\n\n{SAID}"), BLANK, CHECK],
    "the blank turned to text": [WHY, text(f"why = {SAID}"), CHECK],
    "the blank and its check deleted": [WHY, text(SAID)],
    "the prompt deleted too": [text(SAID)],
    "a comment": [WHY, f"{BLANK}\n# {SAID}", CHECK],
    "a comment on the blank's line": [WHY, f"{BLANK}  # {SAID}", CHECK],
    "a comment under the check": [WHY, BLANK, f"{CHECK}\n# {SAID}"],
    "no quotes": [WHY, f"why = {SAID}", CHECK],
    "no quotes and no name": [WHY, SAID, CHECK],
    "a string with no name": [WHY, f'"""{SAID}"""', CHECK],
    "printed": [WHY, BLANK, f'print("{SAID}")', CHECK],
    "under another name": [WHY, f'answer = "{SAID}"', CHECK],
    "a list": [WHY, f'why = ["{SAID}"]', CHECK],
    "the rest in a comment": [WHY, f'why = "See below."\n# {SAID}', CHECK],
    "the rest in a text cell": [WHY, 'why = "See below."', text(SAID), CHECK],
}


@pytest.mark.slow
@pytest.mark.parametrize("way", WAYS)
def test_it_reaches_the_marker_once_and_alone(grader, way):
    answer = written(grader, *WAYS[way])
    shown = answer.text + answer.markdown
    assert answer.verdict.status == "recorded" and shown.count(SAID) == 1
    assert not any(other in shown.lower() for other in ("easy", "prompt of part", "check("))


@pytest.mark.parametrize("blank", [BLANK, 'why = ""', 'why = "..."', f'{BLANK}\nhint("w.why")'])
def test_a_blank_waits_for_nobody(grader, blank):
    assert written(grader, WHY, blank, text(" "), CHECK).verdict.status == "not attempted"


def test_a_prompt_reworded_since_is_not_taken_for_an_answer(grader):
    earlier = [text(f"### Question 2\n\n{SAID}?") if cell == WHY else cell for cell in handout_cells(SHEET)]
    notebook = read_notebook(notebook_text(earlier).encode())
    assert grade(grader, notebook, SHEET).answers[1].verdict.status == "not attempted"


@pytest.mark.parametrize(
    "cell",
    [
        text("![image.png](attachment:image.png)", **{"image.png": {"image/png": ["QUJD\n"]}}),
        text("![](data:image/png;base64,QUJD)"),
        text("![my sketch](sketch%201.png)"),
        text('<img src="sketch 1.png" width=300>'),
    ],
)
def test_a_picture_shows(grader, cell):
    answer = written(grader, WHY, cell, files={"sketch 1.png": b"ABC"})
    assert 'src="data:image/png;base64,QUJD"' in typeset(answer.markdown)


def test_formulas_are_typeset_and_markup_stays_text():
    page = typeset(
        r"$\frac{a}{b}$ costs $5 or $6 <b>x</b> $\text{<script>}$ $\href{javascript:x}{y}$ $\frac{$"
    )
    assert "<mfrac>" in page and "costs $5 or $6" in page and r"\frac{" in page
    assert not any(markup in page for markup in ("<b>", "<script", "href="))
