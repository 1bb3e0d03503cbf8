"""Partial credit, and answers that an instructor accepts beside their own."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from keys import key_for

from bdlearn.authoring import Function, Leak, Value
from bdlearn.support.errors import BdlearnError

NUMBERS = [12.5, 40.25, -3.5, -80.75, 0.0]


def size_key(**options):
    key = key_for(Function(lambda rng: [(number,) for number in NUMBERS], **options), abs)
    key.exercise.part("losses", lambda x: x < 0, credit=0.3)
    key.exercise.part("zero", lambda x: x <= 0, credit=0.2)
    return key


@given(st.sets(st.sampled_from(NUMBERS)))
def test_a_part_earns_its_share_only_when_all_of_it_is_right(wrong_on):
    verdict = size_key().check(lambda x: abs(x) + 7 * (x in wrong_on))
    shares = {(12.5, 40.25): 0.5, (-3.5, -80.75): 0.3, (0.0,): 0.2}
    earned = sum(share for part, share in shares.items() if not wrong_on & set(part))
    assert (1 if verdict.passed else verdict.credit) == pytest.approx(earned)
    assert verdict.passed == (not wrong_on)


def test_the_verdict_names_the_parts_and_an_error_costs_only_its_own():
    verdict = size_key().check(lambda x: x * x / abs(x))
    assert verdict.credit == pytest.approx(0.8)
    assert "right on losses, the other inputs, but not on zero." in verdict.summary


def test_a_leak_costs_the_part_that_it_was_tested_on():
    leak = Leak("It moves.", change=lambda rng, x: (-x,))
    assert size_key(leaks=[leak]).check(lambda x: 1.0 if x == -12.5 else abs(x)).credit == pytest.approx(0.5)


def test_a_mistake_earns_its_credit_or_that_of_its_parts_but_not_both():
    key = size_key()
    key.exercise.mistake("The sign stays.", lambda x: x, credit=0.1)
    key.exercise.mistake("Doubled.", credit=0.4)(lambda x: 2 * abs(x))
    credits = [key.check(answer).credit for answer in (lambda x: x, lambda x: abs(2 * x), lambda x: 99)]
    assert credits == pytest.approx([0.7, 0.4, 0])


def test_a_second_answer_passes_but_a_mixture_of_the_two_does_not():
    key = key_for(Function(lambda rng: [(number,) for number in NUMBERS]), lambda x: x / 100)
    key.exercise.also_accept(lambda x: x)
    answers = [lambda x: x * 0.01, lambda x: x * 1.0, lambda x: x if x > 0 else x / 100]
    assert [key.check(answer).passed for answer in answers] == [True, True, False]
    key = key_for(Value(), 0.6207)
    key.exercise.also_accept(0.5833)
    assert [key.check(answer).passed for answer in (0.62, 0.58, 0.6)] == [True, True, False]


@pytest.mark.parametrize(
    ("slip", "cause"),
    [
        (lambda e: e.mistake("Half.", abs, credit=50), "write 0.5 for half"),
        (lambda e: e.part("huge", lambda x: x > 1e9, credit=0.1), 'no input belongs to the part "huge"'),
        (lambda e: e.part("large", lambda x: x > 20, credit=0.6), "must add up"),
        (lambda e: e.part("gains", lambda x: x > 0, credit=0.1), "must add up"),
        (lambda e: e.part("empty", lambda x: len(x) == 0, credit=0.1), "has no len"),
        (lambda e: e.also_accept(lambda x: 1 / x), "does not run"),
    ],
)
def test_an_authors_slip_is_named_and_never_blamed_on_the_learner(slip, cause):
    key = size_key()
    with pytest.raises(BdlearnError, match=cause):
        slip(key.exercise)
        key.check(lambda x: 99)
