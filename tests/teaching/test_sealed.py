"""A private handout shows every rule of form that the grader will apply, and nothing of the answers."""

import base64
import json
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.linear_model import LogisticRegression, RidgeClassifier

from bdlearn.checking.key import Key
from bdlearn.checking.sheets.cells import Cell
from bdlearn.checking.sheets.handout import notebook_text
from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.teaching.sealed import entries_in
from bdlearn.teaching.sealing import sealed_handout

pytestmark = pytest.mark.slow

GIVEN = """
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

rng = np.random.default_rng(3)
X = pd.DataFrame(rng.normal(size=(400, 2)), columns=["debt", "margin"])
y = (X["debt"] + rng.normal(size=400) > 1).astype(int)
loans = pd.DataFrame({"grade": ["gold", "tin", "gold"], "amount": [1234.5, 20.0, 31.0], "rate": [0.1, 0.2, 0.3]})
"""
BAR = 'loans.groupby("grade")["amount"].sum().plot.bar(ax=Figure().subplots(), ylabel="EUR")'
EXERCISES = {
    "table": ('loans.groupby("grade").sum()', "Value()"),
    "chosen": ('loans[["rate"]]', "Value(hide_shape=True)"),
    "summary": ('{"mean": 428.5, "most": 1234.5}', "Value()"),
    "counts": ('{"gold": 2, "tin": 1}', "Value()"),
    "pair": ("(0.731, np.ones((5, 3)))", "Value()"),
    "chart": (BAR, "Plot()"),
    "model": (
        "LogisticRegression().fit(X, y)",
        'Model(lambda rng: train_test_split(X, y, random_state=0), "log loss")',
    ),
    "scored": ("LogisticRegression().fit(X, y)", "Model(lambda rng: (X, y))"),
    "double": ("lambda number: 2 * number", "Function(lambda rng: [(1,), (5,), (8,), (9,)])"),
}
given = {}
exec(GIVEN, given)
X, y, loans = given["X"], given["y"], given["loans"]
TOTALS = loans.groupby("grade").sum()


def write_assignment(path):
    cells = [Cell("code", GIVEN)]
    for name, (solution, kind) in EXERCISES.items():
        cells += [
            Cell(
                "markdown", 'Where you give a dictionary of statistics, use the keys `"mean"` and `"most"`.'
            ),
            Cell("code", f"{name} = {solution}  # SOLUTION"),
            Cell("code", f'check("own.{name}", {name})'),
            Cell("code", f'# CHECKER\nfrom bdlearn.authoring import *\ne = Exercise("own.{name}", {kind})'),
        ]
    path.write_text(notebook_text(cells), encoding="utf-8")


def code_of(text):
    return ["".join(cell["source"]) for cell in json.loads(text)["cells"] if cell["cell_type"] == "code"]


@pytest.fixture(scope="module")
def sheet(tmp_path_factory):
    write_assignment(path := tmp_path_factory.mktemp("own") / "a.ipynb")
    return Sheet.read(path)


@pytest.fixture(scope="module")
def code(sheet):
    return code_of(sealed_handout(sheet))


def chart(method="bar", names=("gold", "tin"), heights=(1265.5, 20), **labels):
    axes = Figure().subplots()
    getattr(axes, method)(names, heights)
    axes.set(**{"xlabel": "x", "ylabel": "y"} | labels)
    return axes


@pytest.mark.parametrize(
    "name, answer, told",
    [
        ("table", lambda: TOTALS.assign(count=2), "Surplus: ['count']"),
        ("table", lambda: TOTALS.rename(columns={"rate": "rates"}), "Missing: ['rate']"),
        ("table", lambda: TOTALS.T, "columns"),
        ("table", lambda: TOTALS.astype(str), "number"),
        ("table", lambda: TOTALS["rate"], "DataFrame"),
        ("summary", lambda: {"average": 428.5, "most": 1234.5}, "keys"),
        ("counts", lambda: [2, 1], "dictionary"),
        ("pair", lambda: (0.731,), "2 results"),
        ("pair", lambda: (0.731, np.ones((3, 5))), "(rows, 3)"),
        ("chart", lambda: chart(ylabel=""), "label the y axis"),
        ("chart", lambda: chart("plot"), "needs bars"),
        ("chart", lambda: chart(names=(0, 1)), "its name"),
        ("model", LogisticRegression, "not been fitted"),
        ("model", lambda: LogisticRegression().fit(X.assign(y=y), y), "without the target"),
        ("model", lambda: RidgeClassifier().fit(X, y), "predict_proba"),
        ("scored", LogisticRegression, "not been fitted"),
        ("scored", lambda: LogisticRegression().fit(X[["debt"]], y), "margin"),
    ],
)
def test_what_the_grader_refuses_on_form_the_student_is_told(sheet, code, name, answer, told):
    verdict = entries_in(code)[f"own.{name}"].check(answer())
    assert verdict.status == "failed" and told in verdict.message
    assert not Key(sheet.load(f"own.{name}")).check(answer()).passed


@pytest.mark.parametrize(
    "name, wrong",
    [
        ("table", lambda: (TOTALS * 2).reset_index().head(1)),
        ("chosen", lambda: loans),
        ("summary", lambda: pd.Series({"Most": 1, "mean": 2})),
        ("counts", lambda: {"lead": 7}),
        ("pair", lambda: [5, np.zeros((9, 3))]),
        ("chart", lambda: chart("barh", ["a", "b", "c"], [1, 2, 3])),
        ("model", lambda: LogisticRegression(C=1e-6).fit(X, y)),
        ("scored", lambda: LogisticRegression().fit(X, 1 - y)),
    ],
)
def test_right_and_wrong_content_are_told_the_same(sheet, code, name, wrong):
    entry, exercise = entries_in(code)[f"own.{name}"], sheet.load(f"own.{name}")
    assert entry.check(wrong()) == entry.check(exercise.solution)
    assert entry.check(wrong()).status == "recorded" and not Key(exercise).check(wrong()).passed


def test_the_forms_hold_no_content(code):
    packed = next(source for source in code if "load_checks" in source).split('"""')[-2]
    carried = zlib.decompress(base64.b64decode(packed)).decode()
    assert not [secret for secret in ("gold", "1265", "1234", "428.5", "0.731") if secret in carried]
    _, _, (rows, target) = entries_in(code)["own.model"].cases[0].arguments
    assert len(rows.merge(X)) <= 3 and abs(rows["debt"].to_numpy() @ (target.to_numpy() - 0.5)) < 25


def test_a_model_that_the_sample_may_have_stopped_is_warned_and_not_failed(code):
    verdict = entries_in(code)["own.model"].check(LogisticRegression(C=-1))
    assert verdict.status == "recorded" and "stopped with an error" in verdict.message


def test_a_handout_of_the_first_release_still_judges():
    stored = Path(__file__).with_name("first_release_handout.json").read_text(encoding="utf-8")
    entries = entries_in(code_of(stored))
    answers = {"table": TOTALS, "chart": chart(), "model": LogisticRegression(), "pair": (1, 2)}
    for name, answer in answers.items():
        assert entries[f"own.{name}"].check(answer).status == "recorded"
        assert entries[f"own.{name}"].check(3).status == "failed"
    assert entries["own.double"].check(lambda number: number + number).passed
    assert entries["own.double"].check(lambda number: number + 1).status == "failed"
