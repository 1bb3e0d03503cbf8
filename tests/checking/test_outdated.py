"""Code that passes on an older library, as on Colab, may not run where it is graded."""

import warnings

import pytest
from keys import key_for

from bdlearn.authoring import Function
from bdlearn.checking.key import OUTDATED
from bdlearn.checking.observing import observe


def doubling(category, factor=2):
    def double(number):
        warnings.warn("Use `twice` instead.", category, stacklevel=1)
        return factor * number

    return double


@pytest.fixture
def key():
    return key_for(Function(lambda rng: [(3,), (4,)]), lambda number: 2 * number)


@pytest.mark.parametrize("category", [FutureWarning, DeprecationWarning])
def test_a_right_but_outdated_function_passes_with_the_librarys_advice(key, category):
    for _ in range(2):
        verdict = key.check(doubling(category))
        assert verdict.passed and OUTDATED in verdict.summary and verdict.detail == "Use `twice` instead."


def test_other_warnings_wrong_answers_and_grading_say_nothing_of_it(key):
    graded = key.judge(observe(key.probe, doubling(FutureWarning)))
    verdicts = [key.check(doubling(RuntimeWarning)), key.check(doubling(FutureWarning, factor=3)), graded]
    assert [verdict.passed for verdict in verdicts] == [True, False, True]
    assert not any(OUTDATED in verdict.message for verdict in verdicts)
