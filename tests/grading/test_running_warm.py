"""What is done once for a class must change no result, and carry nothing from one student to the next."""

import importlib
import inspect
import subprocess
import sys
from contextlib import nullcontext

import pytest
import scipy
from three_answers import cells, checker, grade, points

from bdlearn import data
from bdlearn.checking.observing import observe
from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.grading.grader import Grader
from bdlearn.grading.running import practice, scipy_help
from bdlearn.grading.running.layout import Handout

GIVEN = """import pandas as pd
from bdlearn import check
from bdlearn.data import load_credit, simulate_patrols
credit = load_credit()
shifts = simulate_patrols(50, seed=3).head(40)"""
ANSWER = "size = [len(credit), shifts.select_dtypes('number').sum().sum()]"
CHECK = 'check("w.size", size)'
SHEET = Sheet("warm", cells(GIVEN, f"{ANSWER}  # SOLUTION", CHECK, checker('"w.size"')))


def warmth(*sources, **files):
    return Handout(cells(*sources), [], files).warmth


@pytest.fixture(scope="module")
def grader():
    with Grader([SHEET], workers=1) as grader:
        yield grader


def test_only_calls_that_are_sure_to_be_made_are_made_ahead():
    found = warmth(
        "from bdlearn.data import simulate_clicks\nfrom mine import simulate_mine",
        "a = simulate_clicks(1_000, seed=2).head()\nb = simulate_mine(3)\nc = simulate_clicks(seed=None)",
        "d = simulate_clicks(rows)\nif FULL:\n    e = simulate_clicks(10)\nf = simulate_clicks(9) if FULL else a",
    )
    assert found["calls"] == ["simulate_clicks(1000, seed=2)"]


def test_every_simulator_is_seeded_so_that_its_result_can_be_made_ahead():
    simulators = [getattr(data, name) for name in data.__all__ if name.startswith("simulate_")]
    assert simulators and all(
        type(inspect.signature(f).parameters["seed"].default) is int for f in simulators
    )


def test_a_helper_module_is_not_imported_ahead_and_a_data_folder_is_no_module():
    found = warmth(
        "import helpers\nfrom bdlearn.data import load_credit", **{"helpers.py": b"", "data/a": b""}
    )
    assert found["imports"] == ["from bdlearn.data import load_credit"]


def test_the_warm_process_is_told_nothing_of_a_solution():
    answer = "import sklearn.naive_bayes\nfrom bdlearn.data import load_nace\nsize = load_nace()"
    other = cells(GIVEN, f"# BEGIN SOLUTION\n{answer}\n# END SOLUTION", CHECK, checker('"w.size"'))
    assert Handout.of(Sheet("warm", other)).warmth == Handout.of(SHEET).warmth


@pytest.mark.slow
def test_a_table_made_ahead_is_each_students_own(grader):
    spoil = "t = simulate_patrols(50, seed=3)\nt.drop(t.index, inplace=True)\nc = load_credit()\nc.pop('bad')"
    imports = GIVEN.partition("\ncredit")[0]
    assert points(grade(grader, [imports, spoil, GIVEN, "credit.bad", ANSWER, CHECK], SHEET)) == [1]
    result = grade(grader, [GIVEN, "credit.bad", ANSWER, CHECK], SHEET)
    assert (points(result), result.notes) == ([1], ())


@pytest.mark.slow
@pytest.mark.parametrize("edit", ["50, seed=4", "60, seed=3", "50, seed=3, north=0.1"])
def test_a_students_edit_to_a_given_call_takes_effect(grader, edit):
    same = (
        f"from bdlearn.data import patrols\nassert shifts.equals(patrols.simulate_patrols({edit}).head(40))"
    )
    assert grade(grader, [GIVEN.replace("50, seed=3", edit), same, ANSWER, CHECK], SHEET).notes == ()


@pytest.mark.slow
def test_a_students_own_pandas_option_applies_to_a_simulated_table(grader):
    switch = "import pandas as pd\npd.options.future.infer_string = not pd.options.future.infer_string"
    same = "from bdlearn.data import patrols\nassert shifts.equals(patrols.simulate_patrols(50, 3).head(40))"
    assert grade(grader, [switch, GIVEN, same, ANSWER, CHECK], SHEET).notes == ()


@pytest.mark.slow
def test_the_warm_up_leaves_no_figure_and_no_random_state_behind():
    sheet = Sheet("drawn", (*cells("import matplotlib.pyplot as plt, plotnine, sklearn"), *SHEET.cells))
    untouched = (
        "import matplotlib, numpy as np, random\nassert not plt.get_fignums()\n"
        "assert plt.rcParams['axes.facecolor'] == 'white'\n"
        "assert (random.random(), np.random.rand()) == (random.Random(0).random(), np.random.RandomState(0).rand())"
    )
    with Grader([sheet]) as grader:
        assert grade(grader, [sheet.cells[0], GIVEN, untouched, ANSWER, CHECK], sheet).notes == ()


@pytest.mark.slow
def test_every_line_of_the_practice_runs(monkeypatch):
    for module in practice.PRACTICE:
        importlib.import_module(module)
    observed = []
    monkeypatch.setattr(practice, "suppress", nullcontext)
    monkeypatch.setattr(practice, "observe", lambda *arguments: observed.extend(observe(*arguments)))
    practice.practise()
    assert observed and all("value" in outcome for outcome in observed)


OPENING = """import random
import numpy as np
import pandas as pd
from bdlearn import check
table = pd.read_csv("rates.csv")
def noisy(values):
    return values + np.random.normal() + random.random() + np.random.default_rng().normal()
table["noisy"] = noisy(table["rate"])
made_in = pd.core.common.__builtins__["__import__"]("os").getpid()"""
LATER = "later = [noisy(0), table['noisy'].sum(), len(table)]"


def opening_sheet(folder, opening):
    (folder / "rates.csv").write_text("rate\n1\n2\n")
    answer = ["seen = 1  # SOLUTION", 'check("o.seen", seen)', checker('"o.seen", Written(["Any."])')]
    return Sheet("opening", cells(opening, *answer), folder)


def seen(grader, sheet, *sources):
    """What the last of the cells sets `seen` to."""
    result = grade(grader, [*sources, 'check("o.seen", seen)'], sheet)
    assert not result.notes
    return result.answers[0].text.partition("\n")[0]


@pytest.mark.slow
def test_an_opening_that_is_run_once_gives_each_student_what_their_own_run_would(tmp_path):
    sheet = opening_sheet(tmp_path, OPENING)
    report = f"{LATER}\nimport os\nseen = str([later, made_in == os.getpid()])"
    spoiler = "table.drop(0, inplace=True)\nnoisy(1)\nseen = 'spoiled'"
    edited = OPENING.replace("noisy(table", "100 + noisy(table")
    with Grader(workers=1) as grader:
        alone, alone_edited = (seen(grader, sheet, opening, report) for opening in (OPENING, edited))
    with Grader([sheet], workers=1) as grader:
        assert seen(grader, sheet, OPENING, spoiler) == "spoiled"
        assert seen(grader, sheet, OPENING, report) == alone.replace("True", "False") != alone
        assert seen(grader, sheet, edited, report) == alone_edited != alone
        assert seen(grader, sheet, "first = 1", OPENING, report) == alone
        assert seen(grader, sheet, "from bdlearn import check\nseen = str('made_in' in dir())") == "False"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("statement", "use", "expected"),
    [
        ("rows = open('rates.csv')", "rows.readline().strip()", "rate"),
        ("size = pd.DataFrame([7]).to_csv('rates.csv')", "str(pd.read_csv('rates.csv').iloc[0, 1])", "7"),
        ("axes = pd.Series([1, 2]).plot()", "str(len(axes.lines))", "1"),
        ("import os\nhere = os.getcwd()", "str(here == os.getcwd())", "True"),
    ],
)
def test_a_statement_that_reaches_outside_is_left_to_each_student(tmp_path, statement, use, expected):
    opening = (
        f"import pandas as pd\nfrom bdlearn import check\nfirst = pd.read_csv('rates.csv').size\n{statement}"
    )
    sheet = opening_sheet(tmp_path, opening)
    with Grader([sheet], workers=1) as grader:
        for _ in range(2):
            assert seen(grader, sheet, opening, f"seen = str(first) + {use}") == f"2{expected}"


@pytest.mark.slow
@pytest.mark.parametrize(
    "statement", ["pd.options.display.max_rows = 7", "nothing = pd.set_option('display.max_rows', 7)"]
)
def test_a_setting_in_the_opening_reaches_only_the_notebooks_that_keep_it(tmp_path, statement):
    opening, report = "import pandas as pd\nfirst = 1\n", "seen = str(pd.options.display.max_rows)"
    sheet = opening_sheet(tmp_path, opening + statement)
    with Grader([sheet], workers=1) as grader:
        assert [seen(grader, sheet, first, report) for first in (opening + statement, opening)] == ["7", "60"]


SCIPY_SURVEY = """
import inspect, scipy
for name in sorted(set(scipy.submodules) - {"odr"}):
    module = getattr(scipy, name)
    for function in filter(inspect.isfunction, vars(module).values()):
        print(name, function.__name__, list(inspect.signature(function).parameters))
print(scipy.stats.ttest_ind([1, 2, float("nan"), 4], [3, 5, 9], nan_policy="omit"), scipy.stats.t(5).ppf(0.9))
print(len(scipy.stats.zscore.__doc__))
"""


def test_scipy_loses_only_its_help_texts():
    def survey(first):
        command = [sys.executable, "-c", first + SCIPY_SURVEY]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()

    *usual, usual_help = survey("")
    *quick, quick_help = survey(f"import {scipy_help.__name__} as ours; ours.skip_scipy_help()")
    assert quick == usual and len(usual) > 500
    assert (quick_help != usual_help) == scipy.__version__.startswith(scipy_help.TESTED)
