"""Answers that beginners write, in other words than the primer's own list of mistakes."""

import pytest

from bdlearn.checking.catalogue import built_in_sheet
from bdlearn.checking.key import Key

pytestmark = pytest.mark.slow


def verdict(name, answer):
    return Key(built_in_sheet(name).load(name)).check(answer)


def previous_by_value(hires):
    changes = []
    for week in hires[1:]:
        changes.append(week - hires[hires.index(week) - 1])
    return changes


def counted_reviews(table, fewest):
    sizes = table.groupby("kind").stars.count()
    return sizes[sizes < fewest].sum()


@pytest.mark.parametrize(
    "name, answer, told",
    [
        ("primer.weekly_changes", previous_by_value, "when a number repeats"),
        ("primer.rare_rows", counted_reviews, "skips missing values"),
        ("primer.count_late", lambda minutes, limit: sum(m > 60 for m in minutes), "Use `limit`"),
        ("primer.may_hire", lambda age, deposit: deposit >= 50 and age >= 17, "exactly 16"),
        ("primer.with_rates", lambda hires, rates: rates.merge(hires), "inner join"),
    ],
)
def test_a_slip_is_named(name, answer, told):
    assert told in verdict(name, answer).mistake


def test_a_mistyped_limit_is_not_taken_for_another_slip():
    result = verdict("primer.may_hire", lambda age, deposit: age >= 16 and deposit >= 5)
    assert (result.status, result.mistake) == ("failed", None)
