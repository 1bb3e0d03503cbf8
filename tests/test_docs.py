"""The manual's examples run, its command lines work, and its links lead somewhere."""

import argparse
import ast
import importlib
import re
import shlex
import shutil
import zipfile
from pathlib import Path

import pytest

from bdlearn.checking.sheets.cells import Cell
from bdlearn.checking.sheets.handout import notebook_text
from bdlearn.checking.sheets.proving import prove
from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.cli import apps, learning, main, marking
from bdlearn.data import load_unit_costs
from bdlearn.study.bank import read_questions
from bdlearn.teaching.assignments import load_assignments

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
PAGES = {
    path.stem: path for path in [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
}
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# These pages' blocks are not plain scripts, so each has a test of its own below.
SPECIAL = ("writing-exercises", "own-course", "industry-tool")


def text(page):
    return PAGES[page].read_text(encoding="utf-8")


def blocks(page, *languages):
    return [body for language, body in FENCE.findall(text(page)) if language in languages]


def command_lines(page):
    lines = "".join(blocks(page, "sh", "")).splitlines()
    return [
        shlex.split(line, comments=True)[1:] for line in lines if re.match(r"(\.venv/bin/)?bdlearn ", line)
    ]


def cells(*sources):
    return tuple(Cell("code", source) for source in sources)


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python") and page not in SPECIAL])
def test_a_pages_python_runs_in_order(page):
    if "costs.csv" in text(page):
        costs = load_unit_costs().iloc[:, :5]
        costs.columns = [f"part {number}" for number in range(5)]
        costs.set_axis(costs.index.strftime("%d/%m/%Y")).to_csv("costs.csv", index_label="month")
    names = {}
    for block in blocks(page, "python"):
        exec(compile(block, PAGES[page].name, "exec"), names)


def test_the_industry_example_calls_what_exists():
    """It needs a trained model, which is too slow to make here."""
    [block] = blocks("industry-tool", "python")
    imports = [node for node in ast.parse(block).body if isinstance(node, ast.ImportFrom)]
    assert imports
    for node in imports:
        assert all(hasattr(importlib.import_module(node.module), alias.name) for alias in node.names)


def test_the_example_exercise_is_proved():
    sheet = Sheet("returns", cells(*blocks("writing-exercises", "python")[:3]))
    assert list(sheet.cards) == ["returns.simple"] and prove(sheet) == []


def test_the_example_leak_catches_a_function_that_looks_ahead():
    [leak] = blocks("writing-exercises", "python")[3:]
    checker = f"""# CHECKER
import pandas as pd
from bdlearn.authoring import Exercise, Function, Leak
{leak}
inputs = lambda rng: [(pd.Series(rng.uniform(50, 60, 30)),) for _ in range(3)]
exercise = Exercise("t.peak", Function(inputs, leaks=[looks_ahead]))
exercise.mistake(looks_ahead.message, lambda prices: prices[::-1].cummax()[::-1])
exercise.also_right(lambda prices: prices.expanding().max())
"""
    answer = "def peak(prices):\n    return prices.cummax()  # SOLUTION"
    assert prove(Sheet("t", cells(answer, 'check("t.peak", peak)', checker))) == []


def test_the_own_course_examples_make_an_assignment(tmp_path):
    sources = [
        "from bdlearn import personal_numbers",
        *blocks("own-course", "python"),
        "gain = trade.sold - trade.bought  # SOLUTION",
        'check("t.gain", gain)',
        '# CHECKER\nfrom bdlearn.authoring import *\ne = Exercise("t.gain")\ne.also_right(float(gain))',
    ]
    (tmp_path / "solutions").mkdir()
    (tmp_path / "solutions/a.ipynb").write_text(notebook_text(cells(*sources)), encoding="utf-8")
    [sheet] = load_assignments(tmp_path)
    assert len(sheet.cards) == 4 and sheet.is_personal("t.gain") and prove(sheet) == []


def test_the_example_questions_can_be_posed(tmp_path):
    (tmp_path / "own.toml").write_text("\n".join(blocks("writing-questions", "toml")), encoding="utf-8")
    posed = [question.pose(1) for question in read_questions(tmp_path / "own.toml")]
    assert [len({option.text for option in question.options}) for question in posed] == [3, 3]


@pytest.mark.parametrize("page", [page for page in PAGES if command_lines(page)])
def test_a_pages_command_lines_run_in_order(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "exercises", "exercises")
    with zipfile.ZipFile("submissions.zip", "w") as download:
        download.write("exercises/00_start_here.ipynb", "4101.ipynb")
    Path("export.csv").write_text("id,name\n4101,Ann Bell\n")
    if page == "architecture":  # it builds the repository's own course, which a test must not rewrite
        Path("solutions").mkdir()
        shutil.copy(ROOT / "solutions/00_start_here.ipynb", "solutions/07_stand_in.ipynb")
    parse = argparse.ArgumentParser.parse_args

    def without_servers(parser, arguments):
        options = parse(parser, arguments)
        if options.run in (learning.start, marking.mark) or options.run.__module__ == apps.__name__:
            options.run = lambda options: None
        return options

    for arguments in command_lines(page):
        with monkeypatch.context() as patch:
            patch.setattr(argparse.ArgumentParser, "parse_args", without_servers)
            assert main(arguments) == 0, arguments


@pytest.mark.parametrize("page", PAGES)
def test_relative_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", FENCE.sub("", text(page))):
        name, _, anchor = link.partition("#")
        target = PAGES[page].parent / name if name else PAGES[page]
        if not target.exists() or (anchor and target.suffix == ".md" and anchor not in anchors(target)):
            broken.append(link)
    assert not broken


def anchors(path):
    headings = re.findall(r"^#+ (.+)", FENCE.sub("", path.read_text(encoding="utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
