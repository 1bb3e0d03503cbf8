"""The primer and the core on Colab's versions, and on the declared minimum of every other library.

BDLEARN_COLAB_MODULES="11 12" tries other modules in their place.
"""

import csv
import json
import os
import shutil
from pathlib import Path

import nbformat
import pytest
from colab import VERSIONS, Colab, listed_versions, needs_micromamba

from bdlearn.checking.catalogue import built_in_sheets
from bdlearn.checking.key import OUTDATED, Key
from bdlearn.cli import main
from bdlearn.support import course

pytestmark = needs_micromamba
CHOSEN = tuple(os.environ.get("BDLEARN_COLAB_MODULES", "").split())
SHEETS = {sheet.id: sheet for sheet in built_in_sheets()}


def is_tried(name):
    return name.startswith(CHOSEN) if CHOSEN else not getattr(course.modules().get(name), "extra", None)


@pytest.fixture(scope="module")
def colab(tmp_path_factory):
    colab = Colab(tmp_path_factory.mktemp("colab"))
    libraries = [f"--requirements={course.ROOT / 'pyproject.toml'}", "--extra=cases", "--extra=spark"]
    colab.install(
        "--upgrade", "--resolution=lowest-direct", f"--constraint={VERSIONS}", *libraries, colab.wheel
    )
    return colab


def test_the_extras_go_with_colabs_versions(colab):
    assert listed_versions().items() <= colab.versions().items()
    colab.run(colab.python, "-c", "from bdlearn import needs; needs('cases'); needs('spark')")


@pytest.mark.parametrize(
    "name", filter(is_tried, sorted(p.stem for p in course.ROOT.glob("notebooks/*.ipynb")))
)
def test_a_lesson_runs_alone_with_no_workspace(colab, name, tmp_path):
    path = shutil.copy(course.ROOT / "notebooks" / f"{name}.ipynb", tmp_path)
    colab.execute(path)
    assert all(cell.execution_count for cell in nbformat.read(path, 4).cells if cell.cell_type == "code")


@pytest.mark.parametrize("name", filter(is_tried, SHEETS))
def test_checks_are_proved_there_and_results_from_there_pass_here(colab, name, tmp_path, monkeypatch):
    """A value may be typed in from there, and a sealed handout carries a function's results from here."""
    monkeypatch.setenv("MPLBACKEND", "agg")
    sheet = SHEETS[name]
    keys = {card.id: Key(sheet.load(card.id)) for card in sheet.cards.values() if not card.written}
    probes = {name: key.probe for name, key in keys.items() if key.probe["action"] in ("read", "call")}
    (tmp_path / "probes").write_text(json.dumps(probes))
    script = Path(__file__).with_name("prove_module.py")
    colab.run(colab.python, script, name, tmp_path / "probes", tmp_path / "report")
    report = json.loads((tmp_path / "report").read_bytes())
    assert report["problems"] == []
    verdicts = [keys[name].judge(report["observed"][name]) for name in probes]
    assert verdicts and [verdict for verdict in verdicts if not verdict.passed] == []


def answered(handout, path, answers):
    """The handout, with each starter's text replaced."""
    notebook = nbformat.read(handout, 4)
    for starter, answer in answers.items():
        cell = next(cell for cell in notebook.cells if cell.cell_type == "code" and starter in cell.source)
        cell.source = cell.source.replace(starter, answer)
    nbformat.write(notebook, path)
    return path


def scores(folder):
    with (folder / "gradebook.csv").open(encoding="utf-8-sig") as file:
        return {row["student"]: float(row["score"]) for row in csv.DictReader(file)}


def test_a_sealed_handout_built_here_judges_there_and_is_graded_alike_on_both(colab, tmp_path):
    own, handed_in = tmp_path / "own", tmp_path / "class"
    assert main(["new", str(own)]) == main(["build", str(own)]) == 0
    handed_in.mkdir()
    handout, gain = own / "exercises/homework_1.ipynb", "(trade.sold + trade.dividend) / trade.bought - 1"
    for student, drawdown in [("ann", "1 - prices / np.maximum.accumulate(prices)"), ("zoe", "prices")]:
        answers = {
            "STUDENT_ID = ...": f"STUDENT_ID = {student!r}",
            "total_return = ...": f"total_return = {gain}",
            "return ...": f"return ({drawdown}).max()",
        }
        shown = colab.execute(answered(handout, handed_in / f"{student}.ipynb", answers))
        assert f"{'✓ Correct' if student == 'ann' else '✗ Not yet'} (hw1.max_drawdown)" in shown
    grade = ["grade", str(handed_in), "--course", str(own), "--workers=1", "--out"]
    assert main([*grade, str(tmp_path / "here")]) == 0
    colab.run(colab.python, "-m", "bdlearn", *grade, tmp_path / "there")
    assert scores(tmp_path / "here") == scores(tmp_path / "there") == {"ann": 3, "zoe": 1}


def test_a_core_notebook_scores_in_full_on_both(colab, tmp_path, capsys):
    path = shutil.copy(course.ROOT / "solutions/02_steps_wrangling.ipynb", tmp_path)
    colab.execute(path)
    assert main(["check", path]) == 0
    here = capsys.readouterr().out
    assert "✓ Correct" in here and "✗" not in here and "Not attempted" not in here
    assert colab.run(colab.python, "-m", "bdlearn", "check", path).split() == here.split()


def test_a_spelling_that_pandas_3_drops_is_pointed_out_there(colab, tmp_path):
    code = """import pandas as pd
from bdlearn.authoring import Exercise, Function
from bdlearn.checking.key import Key
exercise = Exercise("t.fill", Function(lambda rng: [(pd.Series([1, None, 3]),)]))
exercise.solution = lambda prices: prices.ffill()
Key(exercise).check(lambda prices: prices.fillna(method="ffill"))"""
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)]), tmp_path / "a.ipynb")
    shown = colab.execute(tmp_path / "a.ipynb")
    assert "✓ Correct" in shown and OUTDATED in shown and "Use obj.ffill()" in shown
