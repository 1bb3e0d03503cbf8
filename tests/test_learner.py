import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bdlearn import check, hint, needs, personal_numbers, solution
from bdlearn.support.errors import BdlearnError

WORKED_EXAMPLES = {
    "dividend_cut.false_positives": 11,
    "dividend_cut.precision": 0.6207,
    "dividend_cut.recall": 0.8571,
    "dividend_cut.accuracy": 0.8205,
    "dividend_cut.f1": 0.72,
    "dividend_cut.fpr": 0.1930,
    "earnings.accuracy": 0.76,
    "earnings.recall": 0.8571,
    "earnings.precision": 0.75,
    "earnings.f1": 0.80,
}


@pytest.mark.parametrize("exercise_id, answer", WORKED_EXAMPLES.items())
def test_the_worked_confusion_matrices(exercise_id, answer):
    assert check(exercise_id, answer).passed
    assert not check(exercise_id, answer * 1.1).passed


def test_precision():
    assert check("dividend_cut.precision", 0.62).passed and check("dividend_cut.precision", 18 / 29).passed
    assert "That is recall" in check("dividend_cut.precision", 0.857).message
    assert "100 times too large" in check("dividend_cut.precision", 62).message
    assert check("dividend_cut.precision", ...).status == "not attempted"


odd_answers = st.recursive(
    st.none() | st.floats(min_value=50) | st.text() | st.binary() | st.complex_numbers() | st.dates(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
) | st.sampled_from(
    [pd.DataFrame(), pd.Series([]), np.array([]), np.zeros((1, 1, 2)), int, print, pd, object()]
)


@given(st.sampled_from(["dividend_cut.f1", "evaluation.count_cells", "evaluation.roc_plot"]), odd_answers)
def test_a_wrong_answer_never_raises(exercise_id, answer):
    verdict = check(exercise_id, answer)
    assert verdict.status == "failed" and verdict.message


def test_the_learners_text_stays_text():
    page = check("dividend_cut.f1", "<img src=x> ![a](b)")._repr_html_()
    assert "&lt;img" in page and "<img" not in page


def test_a_mistyped_id_suggests_the_nearest():
    with pytest.raises(BdlearnError, match='Did you mean "dividend_cut.precision"'):
        check("divident_cut.precison", 0.62)


def test_hints_come_one_at_a_time():
    first, second, third = (repr(hint("earnings.f1")) for _ in range(3))
    assert "2PR" not in first and "2PR" in second and third == second


def test_the_solution_comes_with_its_reasoning():
    shown = repr(solution("dividend_cut.precision"))
    assert "18 / (18 + 11)" in shown and "false alarms" in shown and "SOLUTION" not in shown


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, bdlearn; print({'numpy', 'pandas', 'IPython', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_missing_extra_names_the_command(monkeypatch):
    from importlib import metadata

    needs("test")
    installed = metadata.distributions
    monkeypatch.setattr(
        metadata, "distributions", lambda name: [] if name == "nbval" else installed(name=name)
    )
    with pytest.raises(BdlearnError, match='%pip install "nbval'):
        needs("test")


def test_personal_numbers_are_stable_and_differ_between_students():
    def draw(student):
        return personal_numbers(student, price=range(10_000)).price

    assert draw("s001") == draw(" S001 ") != draw("s002")
    assert draw("s001") == 5620  # answered notebooks depend on the recipe
    assert np.isnan(draw(...))
