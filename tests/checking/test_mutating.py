import subprocess
import sys

import pytest

from bdlearn.checking.key import Key
from bdlearn.checking.mutating.hunting import Hunt
from bdlearn.checking.sheets.building import build
from bdlearn.checking.sheets.cells import Cell
from bdlearn.checking.sheets.proving import keys_of
from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.support.errors import BdlearnError

IMPORTS = "import numpy as np\nimport pandas as pd\nfrom bdlearn.authoring import *\n"
LATE = "def answer(days):\n    return sum(day > 30 for day in days)  # SOLUTION"
CLEAR_OF_THE_LIMIT = "([5, 12, 50],), ([44, 70, 9, 61],)"


def sheet(answer, kind, more="", prompt="Write `answer`.", given="pass"):
    code = [answer, 'check("t.x", answer)', f'# CHECKER\nexercise = Exercise("t.x", {kind})\n{more}']
    before = [Cell("code", IMPORTS), Cell("code", given), Cell("markdown", prompt)]
    return Sheet("t", (*before, *(Cell("code", source) for source in code)))


def function(inputs, options=""):
    return f"Function(lambda rng: [{inputs}], {options})"


def hunt(built):
    hunter = Hunt(built)
    hunter.through(keys_of(built, built.cards["t.x"]))
    return hunter.findings


def survivors(built):
    findings = hunt(built)
    assert findings.made and not findings.notes
    return {survivor.name: survivor.evidence for survivor in findings.survivors}


def test_a_missing_boundary_is_shown_with_an_input_and_adding_it_settles_the_matter():
    found = survivors(sheet(LATE, function(CLEAR_OF_THE_LIMIT)))
    assert set(found) == {"day > 30 -> day >= 30", "day > 30 -> day > 31", "day > 30 -> day > 29"}
    assert "set to 30" in found["day > 30 -> day >= 30"]
    assert not survivors(sheet(LATE, function(CLEAR_OF_THE_LIMIT + ", ([30, 31, 31],)")))


@pytest.mark.slow
@pytest.mark.parametrize(
    "body, inputs, slip",
    [
        ("[x[i] - x[i - 1] for i in range(1, len(x))]", "([84, 97, 90, 61],), ([7, 3, 9],)", "x.index"),
        (
            "list((x['a'] - x['b']).abs() > 0.005)",
            "(pd.DataFrame({'a': [1.5, 9.25, 4.1, 6.0], 'b': [1.5, 2.0, 8.0, 6.0]}),)",
            "> 0.05",
        ),
        ("[word.lower() for word in x]", "(['up', 'down', 'up'],)", "word.lower() -> word"),
        ("sorted(x)[:2]", "([1, 4, 6, 9],), ([2, 3, 8, 11],)", "sorted(x)"),
    ],
)
def test_inputs_that_lack_a_case_are_found_out(body, inputs, slip):
    kind = function(inputs, "returns=Value(exact_text=True)")
    found = survivors(sheet(f"def answer(x):\n    return {body}  # SOLUTION", kind))
    assert any(slip in name for name in found)


def test_an_input_on_which_right_answers_disagree_proves_nothing():
    other = "exercise.also_right(lambda days: sum(day >= 30 for day in days))"
    assert "day > 30 -> day >= 30" not in survivors(sheet(LATE, function(CLEAR_OF_THE_LIMIT), other))


def test_a_mutant_that_only_one_of_the_two_draws_catches_survives():
    built = sheet(LATE, "Function(inputs)", given="draws = [[30, 31, 31]]")
    inputs = "def inputs(rng):\n    return [([5, 50, *(draws.pop() if draws else [])],)]\nexercise ="
    checker = Cell("code", built.cells[-1].source.replace("exercise =", inputs))
    assert "for the grader, not in the notebook" in str(hunt(Sheet("t", (*built.cells[:-1], checker))))


def test_an_accepted_mutant_is_counted_and_a_stale_acceptance_is_noted():
    more = 'exercise.accept("day > 30 -> day >= 30", "Either.")\nexercise.accept("gone", "Old.")'
    findings = hunt(sheet(LATE, function(CLEAR_OF_THE_LIMIT), more))
    assert (findings.accepted, len(findings.survivors)) == (1, 2) and '"gone"' in findings.notes[0]
    with pytest.raises(BdlearnError, match="and why"):
        hunt(sheet(LATE, function(CLEAR_OF_THE_LIMIT), 'exercise.accept("x", "")'))


def test_survivors_are_shown_and_the_handout_is_still_written(tmp_path, capsys):
    other = "exercise.also_right(lambda days: len([day for day in days if day > 30]))"
    build([sheet(LATE, function(CLEAR_OF_THE_LIMIT), other)], tmp_path)
    assert (tmp_path / "t.ipynb").exists() and "3 surviving" in capsys.readouterr().out


@pytest.mark.slow
def test_an_endless_mutant_is_caught_and_hunts_repeat():
    body = "    k = 0\n    while k * 3 < n:\n        k += 1\n    return k"
    loop = f"def answer(n):\n    # BEGIN SOLUTION\n{body}\n    # END SOLUTION"
    built = sheet(loop, function("(7,), (20,)"))
    found = survivors(built)
    assert "k += 1 -> k = 1" not in found and "k * 3 < n -> k * 3 <= n" in found
    assert found == survivors(built)


@pytest.mark.parametrize("draws", ["[1, 1], [1] * 2000", "[1] * 2000, [1, 1]"])
def test_running_out_of_time_on_one_draw_makes_no_survivor(draws):
    # Without `set` the result is the same, and only the long input passes the limit.
    given = f"draws = [{draws}]\ndef slow(day):\n    return day + 0 * sum(range(100_000))"
    answer = "def answer(days):\n    return {day: slow(day) for day in set(days)}  # SOLUTION"
    kind = "Function(lambda rng: [([5, *(draws.pop() if draws else [])],)], seconds=0.2)"
    findings = hunt(sheet(answer, kind, given=given))
    assert findings.caught and not findings.notes and not findings.survivors


def test_a_value_survives_only_inside_a_widened_tolerance():
    answer, given = "answer = x.std()  # SOLUTION", "x = pd.Series(range(100))"
    assert list(survivors(sheet(answer, "Value(tolerance=0.02)", given=given))) == [
        "x.std() -> x.std(ddof=0)"
    ]
    assert not survivors(sheet(answer, "Value()", given=given))


def test_a_check_that_is_blind_to_labels_is_found_out():
    given = "class Blind(Value):\n    fault = lambda self, got, expected, case: self(sorted(got), sorted(expected))"
    answer = "answer = pd.Series({'a': 1.5, 'b': 7.5})  # SOLUTION"
    assert "values moved to the next label" in survivors(sheet(answer, "Blind()", given=given))
    assert not survivors(sheet(answer, "Value()"))


@pytest.mark.slow
def test_a_plot_check_that_is_blind_to_names_and_data_is_found_out():
    given = "import matplotlib.pyplot as plt\nclass Blind(Plot):\n    def fault(self, *anything):\n        return None"
    answer = (
        "# BEGIN SOLUTION\nfigure, answer = plt.subplots(figsize=(4, 3))\n"
        "answer.bar(['rent', 'food'], np.array([3, 9]) * 2, alpha=0.5)\n# END SOLUTION"
    )
    found = survivors(sheet(answer, "Blind()", given=given))
    assert "names moved to the next tick" in found and any("/ 2" in name for name in found)
    assert not any("figsize" in name or "alpha=0.55" in name for name in found)


@pytest.mark.slow
@pytest.mark.parametrize("margin, surviving", [(0.02, 0), (0.9, 1)])
def test_a_model_check_must_refuse_shuffled_predictions(margin, surviving):
    given = (
        "from sklearn.linear_model import LogisticRegression\nX = np.arange(60.0)[:, None]\ny = X[:, 0] > 25"
    )
    answer = "answer = LogisticRegression().fit(X, y)  # SOLUTION"
    assert (
        len(survivors(sheet(answer, f"Model(lambda rng: (X, y), margin={margin})", given=given))) == surviving
    )


@pytest.mark.parametrize(
    "prompt, shown, examples",
    [
        ("`answer([1,\n30])` should give 0.", "", [([1, 30],)]),
        ("```python\nanswer(days=book)\n```", "", [([31, 2],)]),
        ("Write `answer(days)`.", "\nprint(answer(book[:1]))\nanswer([31])", [([31],)]),
        ("Write `answer(days)`.", "\nanswer(list(range(9000)))", []),
        ("`answer(['x'])` stops with an error.", "", []),
    ],
)
def test_examples_are_among_the_inputs_of_every_draw(prompt, shown, examples):
    built = sheet(LATE + shown, function(CLEAR_OF_THE_LIMIT), prompt=prompt, given="book = days = [31, 2]")
    for seed in (0, built.hidden_seed):
        assert [case.arguments for case in Key(built.load("t.x"), seed).cases[2:]] == examples


def test_an_example_that_cannot_be_used_is_named_and_examples_can_be_turned_off():
    assert "answer(nothing)" in hunt(sheet(LATE, function("([31],)"), prompt="`answer(nothing)`")).notes[0]
    built = sheet(LATE, function("([31],)", "examples=[]"), prompt="`answer([4])`")
    assert len(Key(built.load("t.x")).cases) == 1


@pytest.mark.slow
def test_counting_a_column_with_gaps_fails_on_the_prompts_own_example():
    from bdlearn.checking.catalogue import built_in_sheet

    def by_stars(table, fewest):
        sizes = table.groupby("kind").stars.count()
        return sizes[sizes < fewest].sum()

    assert not Key(built_in_sheet("primer.rare_rows").load("primer.rare_rows")).check(by_stars)


@pytest.mark.slow
def test_a_learners_check_makes_no_mutants():
    code = (
        "import sys\nfrom bdlearn.checking.catalogue import find\nfind('primer.net_price').check(max)\n"
        "sys.exit(any('mutating' in name for name in sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_demonstration_that_the_rule_cannot_judge_is_no_input():
    kind = function("([31, 2],)", "returns=Rule(lambda count, days: None if days[1] else 'No.')")
    key = Key(sheet(LATE + "\nanswer([4])", kind).load("t.x"))
    assert len(key.cases) == 1 and key.check(key.exercise.solution)


def test_another_exercises_line_in_the_same_cell_is_left_alone():
    own = "part = 3 + 4  # SOLUTION\nanswer = part * 2  # SOLUTION"
    assert (
        hunt(sheet(own + "\nother = 5 - 1  # SOLUTION", "Value()")).made
        == hunt(sheet(own, "Value()")).made
        == 8
    )


def test_a_table_with_a_column_of_lists_gets_its_mutants():
    answer = 'answer = pd.DataFrame({"words": [["a"], ["b", "c"], []], "size": [3.0, 4.0, 7.5]})  # SOLUTION'
    assert survivors(sheet(answer, "Value()")) == {}
