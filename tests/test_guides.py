"""The glossary, the course map and the weekend route agree with the lessons."""

import re

import pytest

from bdlearn.support import course
from bdlearn.support.notebooks import read_cells

# Words that a student will meet in an exam or at work, and that plain words must not replace.
STANDARD_TERMS = [
    "activation function",
    "attention",
    "bagging",
    "bias error",
    "cardinality",
    "click-through rate",
    "conformal prediction",
    "conversion rate",
    "degrees of freedom",
    "differencing",
    "dummy variable",
    "error analysis",
    "exploratory data analysis",
    "generalisation",
    "ground truth",
    "Hessian",
    "large language model",
    "loss function",
    "prediction interval",
    "preprocessing",
    "Shapley value",
    "stationarity",
    "target leakage",
    "test set",
    "training set",
    "transfer learning",
    "validation curve",
    "variance error",
    "web scraping",
]
LESSONS = [module for module in course.modules().values() if module.part != course.PRIMER]


def text_cells(name):
    cells = read_cells((course.ROOT / "notebooks" / f"{name}.ipynb").read_bytes())
    return [cell for cell in cells if cell.type == "markdown"]


def prose(name):
    return "\n".join(cell.source for cell in text_cells(name))


def bold_terms(name):
    terms = re.findall(r"\*\*(.+?)\*\*", prose(name), re.DOTALL)
    return {" ".join(term.lower().split()).partition(" (")[0] for term in terms}


@pytest.fixture(scope="module")
def bold_in_lessons():
    return {term for module in LESSONS for term in bold_terms(module.id)}


@pytest.mark.parametrize("term", STANDARD_TERMS)
def test_a_standard_term_is_bold_in_a_lesson_and_is_in_the_glossary(term, bold_in_lessons):
    assert term.lower() in bold_in_lessons
    assert f"\n- **{term}**" in prose("glossary")


def test_each_glossary_term_has_one_entry_and_each_see_line_leads_to_one():
    glossary = prose("glossary")
    heads = re.findall(r"^- \*\*(.+?)\*\*", glossary, re.MULTILINE)
    targets = re.findall(r"(?<!\*)\*([^*]+)\*", " ".join(re.findall(r"[Ss]ee (\*.+?)\.", glossary)))
    assert len(heads) == len(set(heads))
    assert targets and set(targets) <= set(heads)


def test_the_course_maps_hours_add_up():
    parts = re.findall(r"## .+: about (\d+) hours.*\n([^#]+)", prose("00_start_here"))
    assert len(parts) == 4
    for hours, table in parts:
        minutes = sum(int(cell) for cell in re.findall(r"\| (\d+) \|$", table, re.MULTILINE))
        assert minutes / 60 == pytest.approx(int(hours), abs=1)


def test_the_weekend_route_reads_every_section_that_teaches_an_outcome():
    rows = re.findall(r"^\| \[\d\d\]\((\w+)\.ipynb\) \| (.+?) \|", prose("exam_weekend"), re.MULTILINE)
    covered = set()
    for lesson, listed in rows:
        to_read = set()
        for first, last in re.findall(r"(\d+)(?: to (\d+))?", listed):
            to_read.update(range(int(first), int(last or first) + 1))
        section = 0
        for cell in text_cells(lesson):
            if heading := re.search(r"^## (\d+)\.", cell.source, re.MULTILINE):
                section = int(heading[1])
            if section in to_read:
                covered.update(cell.tags)
        assert max(to_read) <= section, lesson
    assert {topic for outcome in course.outcomes().values() for topic in outcome.topics} <= covered
