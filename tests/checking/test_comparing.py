import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bdlearn.checking import plain
from bdlearn.checking.comparing.comparison import Comparison
from bdlearn.checking.comparing.outlines import form_fault, outline

MEANS = pd.Series([0.25, 0.5, 0.125], index=pd.Index(["A", "B", "C"], name="grade"), name="rate")
LOANS = pd.DataFrame(
    {"grade": ["A", "B", "A"], "amount": [10, 20, 30], "rate": [0.1, 0.2, 0.3]}, index=[7, 3, 5]
)
BY_GRADE = LOANS.groupby("grade").sum()
ROWS = pd.Series([1.5, 2.5, 3.5], index=[9, 4, 6])
DUMMIES = pd.DataFrame({"own": [1, 0, 0, 1], "rent": [0, 0, 1, 0]})
RATIOS = pd.DataFrame({"debt": [0.4, 0.1, 0.9], "margin": [0.2, 0.5, 0.3]})
GRID = pd.DataFrame(
    {"rate": [0.1, 0.1, 0.3, 0.3], "share": [0.5, 0.9, 0.5, 0.9], "loss": [3.5, 1.5, 4.5, 2.5]}
)
BY_YEAR = pd.Series([1.5, 2.5, 3.5], index=pd.Index([2020, 2021, 2022], name="year"))
PAIRS = LOANS.set_index(["grade", "amount"])["rate"]


def reversed_under_the_same_labels(table):
    return table[::-1].set_axis(table.index)


def fault(got, expected, **options):
    return Comparison(**options)(*plain.decode(plain.encode([got, expected])))


@pytest.mark.parametrize(
    "got, expected",
    [
        (0.62, 18 / 29),
        (0.621, 18 / 29),
        (np.float32(18 / 29), 18 / 29),
        (0.8, 0.803),
        (0.13, 0.125),
        (1235, 1234.56),
        (11.0, 11),
        (np.uint8(11), 11),
        (1e-17, 0.0),
        (np.array([0.62]), 18 / 29),
        (None, float("nan")),
        (np.True_, True),
        ("  Net  Income", "net income"),
        ("2020-03-01", pd.Timestamp("2020-03-01")),
        ((1, 2), [1, 2]),
        (pd.Series([1, 2], index=[5, 6]), np.array([1, 2])),
        (np.array([[1.0], [2.0]]), [1.0, 2.0]),
        ([0.33, 0.67], np.array([1 / 3, 2 / 3])),
        (["b", "a"], {"a", "b"}),
        (pd.Index(["a", "b"]), ["a", "b"]),
        ([["a", "b"]], [("a", "b")]),
        (MEANS, MEANS.to_dict()),
        (MEANS.to_dict(), MEANS),
        (MEANS[::-1], MEANS),
        (MEANS.reset_index(), MEANS),
        (MEANS.to_frame(), MEANS),
        (list(MEANS), MEANS),
        (ROWS.sort_index(), ROWS),
        (ROWS.reset_index(drop=True), ROWS),
        (LOANS.iloc[::-1, ::-1], LOANS),
        (LOANS.sort_index().reset_index(drop=True), LOANS),
        (LOANS.astype({"amount": "Int16", "grade": "category"}), LOANS),
        (LOANS.set_index("grade"), LOANS),
        (BY_GRADE.reset_index(), BY_GRADE),
        (BY_GRADE.rename_axis(None)[::-1], BY_GRADE),
        (BY_GRADE.to_numpy(), BY_GRADE),
        (BY_GRADE.reset_index(), BY_GRADE.rename_axis(None)),
        (reversed_under_the_same_labels(BY_GRADE.reset_index()), BY_GRADE.reset_index()),
        (reversed_under_the_same_labels(GRID), GRID),
        (LOANS.reset_index(), LOANS),
        (DUMMIES[::-1], DUMMIES),
        (RATIOS.sort_values("debt"), RATIOS),
        (RATIOS.sort_values("debt"), RATIOS.sort_values("debt", ignore_index=True)),
        (RATIOS.sort_values("debt", ignore_index=True), RATIOS.sort_values("debt")),
        (RATIOS, RATIOS.set_axis([7, 3, 5])),
        (PAIRS.reset_index(), PAIRS),
        (MEANS.reset_index().iloc[:, ::-1], MEANS),
        (LOANS.set_index("grade")["rate"].sort_index(), LOANS.set_index("grade")["rate"]),
        (2**64 - 1, 2**64 - 1),
        (2.0**70, 2**70),
        ([0.44, 120.3], [0.4412, 120.26]),
        ([0.0012, 0.33, 45.7], [0.001234, 1 / 3, 45.678]),
        ([1.0, 0.0, 0.45, 0.61, 0.38], [1.0, 0.003, 0.452, 0.608, 0.377]),
        ([120, 250], [120.2, 250.1]),
    ],
)
def test_right_answers_pass(got, expected):
    assert fault(got, expected) is None
    got, expected = plain.decode(plain.encode([got, expected]))
    carried = plain.decode(plain.encode(outline(expected, Comparison(), prompt="`A`, `B` and `C`")))
    assert form_fault(got, carried) is None


@pytest.mark.parametrize(
    "got, expected, told",
    [
        (0.6, 18 / 29, "more digits"),
        (0.63, 18 / 29, "close"),
        (12, 12.4, "more digits"),
        (0.0, 2e-6, "too low"),
        (62, 18 / 29, "100 times too large"),
        (0.62, 62.07, "100 times too small"),
        (-0.62, 18 / 29, "sign"),
        (0.38, 18 / 29, "one minus"),
        (100_001, 100_000, "one too high"),
        (float("nan"), 0.5, "NaN"),
        ("3", 3, "text"),
        ((0, 62), 0.62, "comma"),
        (MEANS.mean, 0.3, "not been called"),
        (True, False, "truth value"),
        ([2, 1], [1, 2], "wrong places"),
        (["b", "a"], ["a", "b"], "order"),
        ([1, 2, 3], [1, 2], "too many"),
        ([1e6, 0.0], [1e6, 0.5], "1 of the 2"),
        (np.zeros((2, 3)), np.zeros((3, 2)), "swapped"),
        ({"a"}, {"a", "b"}, "1 missing"),
        (["a", "c", "b"], {"a", "b"}, "1 too many"),
        (["a", "a", "b"], {"a", "b"}, "repeated"),
        ([0.3], [0.3, 0.5, 0.9], "Only the first"),
        (["c"], ["a", "b", "c"], "Only the last"),
        ({"a": 1}, {"a": 1, "b": 2, "c": 3}, "Only the first"),
        ([0.3, 0.5], np.array([0.3, 0.5, 0.9]), "last item is missing"),
        ([0.5, 0.9], [0.3, 0.5, 0.9], "first item is missing"),
        ([0.3, 0.9], [0.3, 0.5, 0.9], "too few"),
        ([1, 1], [1, 1, 1], "too few"),
        (0.6, [0.3, 0.5, 1.0], "only the mean"),
        (1.0, [0.3, 0.5, 1.0], "only the last"),
        (0.7, [0.3, 0.5, 1.0], "needs a list"),
        (np.array(0.7), [0.3, 0.5, 1.0], "needs a list"),
        ([0.3, 0.5, 1.0], 0.6, "Take the mean"),
        ([0.3, 0.5, 1.0], 1.8, "Take the sum"),
        ([0.3, 0.5, 1.0], 0.7, "and you gave a list"),
        ({"a": 1}, {"a": 2}, "entry"),
        (MEANS.set_axis(["B", "A", "C"]), MEANS, "wrong places"),
        (MEANS.set_axis(["X", "Y", "Z"]), MEANS, "labels"),
        (LOANS.drop(columns="rate"), LOANS, "columns"),
        (LOANS.head(2), LOANS, "too few rows"),
        (LOANS.assign(rate=LOANS["rate"] * 100), LOANS, "100 times too large"),
        (LOANS.assign(amount=[30, 20, 10]), LOANS, "column is off"),
        (BY_GRADE.set_axis(["B", "A"]), BY_GRADE, "column is off"),
        (BY_GRADE.T, BY_GRADE, "swapped"),
        (reversed_under_the_same_labels(LOANS), LOANS, "wrong rows"),
        (reversed_under_the_same_labels(DUMMIES), DUMMIES, "wrong rows"),
        (reversed_under_the_same_labels(RATIOS), RATIOS, "wrong rows"),
        (LOANS.set_axis([3, 5, 7]), LOANS, "wrong rows"),
        (BY_YEAR.set_axis([2021, 2022, 2023]), BY_YEAR, "labels"),
        ({0: 5, 1: 9}, pd.Series([5, 9], index=pd.Index([1, 0], name="default")), "wrong places"),
        (2**64, 2**64 - 1, "one too high"),
        (2.0**64, 2**64 - 1, "too high"),
        (10**30 + 1, 10**30, "one too high"),
        ([2**60 + 1, 3], [2**60, 3], "1 of the 2"),
        ([2**63 + 1, -3], [2**63, -3], "1 of the 2"),
        ({2**60 + 1}, {2**60}, "1 missing"),
        ([0, 120, 250, 310, 480], [0.4, 120.2, 250.1, 310.3, 480.4], "more digits"),
        ([0.0, 12.2, 25.1, 31.3, 48.4], [0.04, 12.21, 25.12, 31.33, 48.44], "more digits"),
    ],
)
def test_wrong_answers_are_told_what_is_off(got, expected, told):
    assert told in fault(got, expected).summary


@pytest.mark.parametrize(
    "got, expected, told",
    [
        (0.8123, 0.8187, "That is close, but a little too low."),
        (1.0, 0.62, "That is too high."),
        (0.497, 0.503, "That is close, but a little too low."),
        (0.35, 35.0, "That is 100 times too small. Check which unit the task asks for."),
        (0.0035, 35.0, "That is 10,000 times too small. Check which unit the task asks for."),
    ],
)
def test_no_cause_is_guessed(got, expected, told):
    assert fault(got, expected).summary == told


@pytest.mark.slow
@given(st.permutations(range(6)), st.booleans())
def test_rows_may_move_only_with_their_labels(order, numbered_afresh):
    table = pd.DataFrame(
        np.random.default_rng(0).normal(size=(6, 3)), None if numbered_afresh else range(5, 11)
    )
    assert fault(table.iloc[order], table) is None
    assert (fault(table.iloc[order].set_axis(table.index), table) is None) == (order == sorted(order))


@pytest.mark.parametrize("columns", [["tokens", "firm"], ["firm", "tokens"]])
def test_rows_that_hold_lists_may_be_moved_and_renumbered(columns):
    table = pd.DataFrame({"tokens": [["up", "5"], ["cut"], ["flat"]], "firm": ["x", "y", "z"]})[columns]
    moved = table.iloc[[2, 0, 1]].reset_index(drop=True)
    assert fault(moved, table) is None
    assert "A column is off" in fault(moved.assign(firm=["x", "y", "z"]), table).summary


def test_order_counts_only_when_asked_and_ties_go_either_way():
    assert "order" in fault(MEANS[::-1], MEANS, ordered=True).summary
    assert "order" in fault(LOANS[::-1], LOANS, ordered=True).summary
    assert fault([3, 1, 2], [1, 2, 3], ordered=False) is None
    assert fault((["b", "a"], 0.5), (["a", "b"], 0.5), ordered=False) is None
    tied = pd.Series({"a": 2, "b": 2, "c": 1})
    assert fault(tied[["b", "a", "c"]], tied, ordered=True) is None


@given(st.floats(-1e4, 1e4), st.integers(0, 4), st.booleans())
def test_accepts_is_the_comparison_without_its_words(value, decimals, rounding):
    comparison = Comparison(rounding=rounding)
    got, expected = [round(value, decimals), 2.5], [value, 2.5]
    assert comparison.accepts(got, expected) == (comparison(got, expected) is None)


@pytest.mark.parametrize(
    "got, expected", [(0.1, 0.10499), (1.0, 1.0499), (100, 100.499), ([0, 5, 6, 7], [0.00499, 5.0, 6.0, 7.0])]
)
def test_the_coarsest_allowed_rounding_passes(got, expected):
    assert Comparison().accepts(got, expected)


def test_rounding_can_be_refused():
    assert "rounded" in fault(1249, 1249.25, rounding=False).summary
    assert fault(1249.25, 1249.25, rounding=False) is None


def test_exact_text_minds_case():
    assert "capitals" in fault("Up", "up", exact_text=True).summary
    assert fault({"Up"}, {"up"}, exact_text=True)


sizes = st.floats(1e-8, 1e9)


@given(sizes, st.integers(3, 8))
def test_any_rounding_to_three_digits_or_more_passes(value, digits):
    if value < 1000:
        assert fault(float(f"{value:.{digits}g}"), value) is None


@given(sizes, st.floats(1.06, 50))
def test_a_miss_of_six_percent_never_passes(value, factor):
    assert fault(value * factor, value) and fault(value / factor, value)


@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 5), sizes), min_size=1), st.randoms())
def test_shuffling_rows_changes_nothing(rows, random):
    shuffled = random.sample(rows, len(rows))
    assert fault(pd.DataFrame(shuffled, columns=list("xyz")), pd.DataFrame(rows, columns=list("xyz"))) is None
