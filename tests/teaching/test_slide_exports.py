"""What goes on a slide, and what goes on the same one."""

import base64
import re
from functools import cache

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from bdlearn.cli import main
from bdlearn.support import course
from bdlearn.support.notebooks import read_cells
from bdlearn.teaching.exports.slides import WIDGET, deck

pytestmark = pytest.mark.slow
LESSONS = ["07_training_evaluation", "16_case_public_safety", "primer_2_numbers_lists"]


def slides_of(path):
    return BeautifulSoup(deck(path)[0], "html.parser").select("section")


@cache
def lesson(name):
    path = course.ROOT / "notebooks" / f"{name}.ipynb"
    return read_cells(path.read_bytes()), slides_of(path)


def made(tmp_path, *cells):
    nbformat.write(new_notebook(cells=list(cells)), tmp_path / "own.ipynb")
    return slides_of(tmp_path / "own.ipynb")


def printing(source, text):
    return new_code_cell(source, outputs=[new_output("stream", text=text)])


@pytest.mark.parametrize("name", LESSONS)
def test_a_lessons_figures_questions_and_steps_are_all_there_and_its_plumbing_is_not(name):
    cells, slides = lesson(name)
    text, sources = " ".join(slide.text for slide in slides), " ".join(cell.source for cell in cells)
    figures = [o["data"] for cell in cells for o in cell.outputs if "image/png" in o.get("data", {})]
    shown = [picture["alt"] for slide in slides for picture in slide.select("img")]
    assert shown == ["".join(figure["text/plain"]) for figure in figures]
    assert all(text.count(words) == sources.count(words) for words in ("Predict first", "Your turn."))
    assert not re.search("find_spec|# Figure|@interact|Not attempted|use_course_style|collapsed", text)


@pytest.mark.parametrize("name", LESSONS)
def test_a_figure_has_words_beside_it_and_a_question_has_no_answer(name):
    _, slides = lesson(name)
    for slide in slides:
        assert slide.select(".text, .item") or not slide.select(".figure")
        assert not slide.select(".asks ~ :not(.riddle, .item)")
        assert not slide.select(".output:first-child")


def test_a_question_shows_its_code_and_the_next_slide_what_that_prints(tmp_path):
    question = new_markdown_cell("**Predict first:** what is it?")
    first, second = made(tmp_path, question, printing("print(6 * 7)", "42"), new_markdown_cell("So it is."))
    assert "print(6 * 7)" in first.text and "42" not in first.text
    assert all(words in second.text for words in ("print(6 * 7)", "42", "So it is."))


def test_formulas_are_typeset_and_money_and_markup_stay_text(tmp_path):
    words = "From $5 to $6, <script>x</script>"
    [slide] = made(tmp_path, new_markdown_cell(f"{words} $x^2$"), printing("f('<b>')", "</pre><b>"))
    assert words in slide.text and "</pre><b>" in slide.text
    assert slide.select("math msup") and not slide.select("script, b")


def test_pasted_and_local_pictures_go_into_the_file(tmp_path):
    (tmp_path / "my chart.png").write_bytes(b"local")
    cell = new_markdown_cell("![a](attachment:a.png) ![b](<my chart.png>) ![c](missing.png)")
    cell.attachments = {"a.png": {"image/png": "cGFzdGVk"}}
    sources = [picture["src"] for slide in made(tmp_path, cell) for picture in slide.select("img")]
    assert [base64.b64decode(source.partition(",")[2]) for source in sources] == [b"pasted", b"local", b""]


def test_widgets_warnings_and_skipped_cells_stay_out(tmp_path):
    outputs = [
        new_output("display_data", {WIDGET: {}, "text/plain": "IntSlider()"}),
        new_output("stream", name="stderr", text="FutureWarning"),
        new_output("stream", text="line\n" * 1000),
    ]
    skipped = new_markdown_cell("Aside", metadata={"slideshow": {"slide_type": "skip"}})
    [slide] = made(tmp_path, new_code_cell(""), new_code_cell("run()", outputs=outputs), skipped)
    assert "970 more lines" in slide.text and not re.search("IntSlider|FutureWarning|Aside", slide.text)


def test_a_module_and_its_path_give_the_same_bytes(tmp_path):
    for number, name in enumerate(["primer_6", course.ROOT / "notebooks/primer_6_exam.ipynb"]):
        assert main(["export", "slides", str(name), "--out", str(tmp_path / f"{number}.html")]) == 0
    assert (tmp_path / "0.html").read_bytes() == (tmp_path / "1.html").read_bytes()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("99", "", "does not pick out one module"),
        ("gone.ipynb", "", "gone.ipynb: No such file"),
        ("own.ipynb", '{"cells": [', "truncated"),
        ("own.ipynb", '{"cells": [7]}', "cannot read own.ipynb"),
        ("own.ipynb", nbformat.writes(new_notebook()), "nothing to show"),
    ],
)
def test_a_failure_names_its_cause_and_keeps_the_old_deck(
    tmp_path, monkeypatch, capsys, name, content, message
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own.ipynb").write_text(content)
    (tmp_path / "deck.html").write_text("old")
    assert main(["export", "slides", name, "--out", "deck.html"]) == 1
    assert message in capsys.readouterr().err and (tmp_path / "deck.html").read_text() == "old"


def test_a_question_does_not_show_drawing_code_whose_alt_text_answers_it(tmp_path):
    drawing = new_code_cell('show("It rises.")', outputs=[new_output("display_data", {"image/png": "cG5n"})])
    first, second = made(tmp_path, new_markdown_cell("**Predict first:** which way?"), drawing)
    assert "rises" not in first.text and second.img
