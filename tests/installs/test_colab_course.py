"""The primer and the core on Colab's versions, and on the declared minimum of every other library.

BDLEARN_COLAB_MODULES="11 12" tries other modules in their place.
"""

import csv
import json
import os
import shutil
import subprocess
import sys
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
EXTRAS = ("cases", "spark", "finance")
SHEETS = {sheet.id: sheet for sheet in built_in_sheets()}


def each_tried(names):
    case_studies = {module.id for module in course.modules().values() if module.extra}
    tried = [name for name in names if name.startswith(CHOSEN)] if CHOSEN else set(names) - case_studies
    return pytest.mark.parametrize("name", sorted(tried))


@pytest.fixture(scope="module")
def colab(tmp_path_factory):
    colab = Colab(tmp_path_factory.mktemp("colab"))
    libraries = [f"--requirements={course.ROOT / 'pyproject.toml'}", *(f"--extra={name}" for name in EXTRAS)]
    colab.install(
        "--upgrade", "--resolution=lowest-direct", f"--constraint={VERSIONS}", *libraries, colab.wheel
    )
    return colab


def test_the_extras_go_with_colabs_versions(colab):
    assert listed_versions().items() <= colab.versions().items()
    colab.run(colab.python, "-c", f"from bdlearn import needs\nfor name in {EXTRAS}: needs(name)")


def without_the_deep_section(path):
    """Module 20 tells a reader who lacks `deep` to carry on at the next section."""
    notebook, skipping, kept = nbformat.read(path, 4), False, []
    for cell in notebook.cells:
        if cell.source.startswith("## "):
            skipping = "This section needs the `deep` extra" in cell.source
        if not skipping:
            kept.append(cell)
    notebook.cells = kept
    nbformat.write(notebook, path)


@each_tried(path.stem for path in course.ROOT.glob("notebooks/*.ipynb"))
def test_a_lesson_runs_alone_with_no_workspace(colab, name, tmp_path):
    path = shutil.copy(course.ROOT / "notebooks" / f"{name}.ipynb", tmp_path)
    without_the_deep_section(path)
    colab.execute(path)
    assert all(cell.execution_count for cell in nbformat.read(path, 4).cells if cell.cell_type == "code")


@each_tried(SHEETS)
def test_checks_are_proved_there_and_results_from_there_pass_here(colab, name, tmp_path, monkeypatch):
    """A value may be typed in from there, and a sealed handout carries a function's results from here."""
    monkeypatch.setenv("MPLBACKEND", "agg")
    sheet = SHEETS[name]
    keys = {card.id: Key(sheet.load(card.id)) for card in sheet.cards.values() if not card.written}
    probes = {
        name: key.probe for name, key in keys.items() if key.probe["action"] in ("read", "call", "examine")
    }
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
    shutil.unpack_archive(own / "exercises/homework_1.zip", tmp_path / "content")
    [handout] = (tmp_path / "content").rglob("*.ipynb")
    peaks = {
        "ann": "np.maximum.accumulate(prices)",
        "zoe": "prices.max()",
        "max": 'pandas.Series(prices).cummax().fillna(method="ffill")',  # right, but only before pandas 3
    }
    for student, peak in peaks.items():
        answers = {
            "STUDENT_ID = ...": f"import pandas\nSTUDENT_ID = {student!r}",
            "total_return = ...": "total_return = (trade.sold + trade.dividend) / trade.bought - 1",
            "return ...": f"return (1 - prices / {peak}).max()",
        }
        path = answered(handout, handout.with_stem(student), answers)
        shown = colab.execute(path)
        assert f"{'✗ Not yet' if student == 'zoe' else '✓ Correct'} (hw1.max_drawdown)" in shown
        assert (OUTDATED in shown) == (student == "max")
        shutil.copy(path, handed_in)
    grade = ["grade", str(handed_in), "--course", str(own), "--workers=1", "--out"]
    colab.run(colab.python, "-m", "bdlearn", *grade, tmp_path / "there")
    assert scores(tmp_path / "there") == {"ann": 3, "zoe": 1, "max": 3}
    assert main([*grade, str(tmp_path / "here")]) == 0
    assert scores(tmp_path / "here") == scores(tmp_path / "there")


def test_the_stand_ins_for_older_spellings_give_what_colabs_versions_give(colab, tmp_path):
    script = Path(__file__).with_name("older_spellings.py")
    colab.run(colab.python, script, tmp_path / "there")
    subprocess.run([sys.executable, script, tmp_path / "here"], check=True)
    subprocess.run([sys.executable, script, tmp_path / "restored", "restore"], check=True)
    there, here, restored = (json.loads((tmp_path / n).read_bytes()) for n in ("there", "here", "restored"))
    assert restored == there
    assert [
        spelling for spelling in there if there[spelling] == here[spelling] or "raises" in there[spelling]
    ] == []


def test_a_core_notebook_scores_in_full_on_both(colab, tmp_path, capsys):
    path = shutil.copy(course.ROOT / "solutions/02_steps_wrangling.ipynb", tmp_path)
    colab.execute(path)
    assert main(["check", path]) == 0
    here = capsys.readouterr().out
    assert "✓ Correct" in here and "✗" not in here and "Not attempted" not in here
    assert colab.run(colab.python, "-m", "bdlearn", "check", path).split() == here.split()
