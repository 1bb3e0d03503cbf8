import pytest

from bdlearn.checking.sheets.building import build
from bdlearn.checking.sheets.cells import Cell
from bdlearn.checking.sheets.handout import starter, worked
from bdlearn.checking.sheets.proving import prove
from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.support.errors import BdlearnError

ANSWER = "def double(x):\n    return 2 * x  # SOLUTION"
CHECKER = """# CHECKER
from bdlearn.authoring import *
exercise = Exercise("t.double", Function(lambda rng: [(int(n),) for n in rng.integers(3, 99, 4)]))
exercise.mistake("Squared.", lambda x: x * x)
exercise.also_right(lambda x: x + x)
"""


def sheet(*before, answer=ANSWER, checker=CHECKER):
    sources = [*before, answer, 'check("t.double", double)', checker]
    return Sheet("t", tuple(Cell("code", source) for source in sources))


def test_a_sound_exercise_is_built_without_its_solution(tmp_path):
    build([sheet()], tmp_path)
    handout = (tmp_path / "t.ipynb").read_text()
    assert "return ..." in handout and "2 * x" not in handout and "Squared" not in handout


@pytest.mark.parametrize(
    "change, told",
    [
        (("lambda x: x * x", "lambda x: x * 2"), "mistake 1 .* passes"),
        (("lambda x: x + x", "lambda x: x + 1"), "right answer 1 is refused"),
        (("exercise.also_right(lambda x: x + x)", ""), "another way"),
        (("rng.integers(3, 99, 4)", "[5]"), "returns a constant passes"),
        (("(int(n),)", "int(n)"), "tuples"),
        (("exercise.also", 'exercise.mistake("Twin.", lambda x: x**2)\nexercise.also'), "is told: Squared"),
        (("# CHECKER", "# checks"), "first line is `# CHECKER`"),
        (('Exercise("t.double"', 'Exercise("t.other"'), "needs a cell"),
        (('Exercise("t.double"', 'Exercise(f"t.{1}"'), "plain literals"),
        (("4)]))", '4)]), hints="Add.")'), "`hints` must be a list"),
        (("4)]))", '4)], leaks=Leak("Peeks.", abs)))'), "`leaks` must be a list"),
        (("4)]))", '4)]), points="2")'), "`points` must be a number"),
        (("Function(lambda", "Written('Says why.') or Function(lambda"), "`rubric` must be a list"),
        (("Function(lambda", "Plot or Function(lambda"), "with brackets"),
        (('"Squared.", lambda x: x * x', 'lambda x: x * x, "Squared."'), "message comes first"),
    ],
)
def test_a_faulty_check_stops_the_build(tmp_path, change, told):
    with pytest.raises(BdlearnError, match=told):
        build([sheet(checker=CHECKER.replace(*change))], tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("line", ["n = 2  # SOLUTION: step 1", "# BEGIN_SOLUTION", "n = 2\n# CHECKER"])
def test_a_mistyped_marker_lets_no_solution_out(tmp_path, line):
    with pytest.raises(BdlearnError, match="cell 1: .* would hide nothing"):
        build([sheet(line)], tmp_path)


def test_a_star_import_is_followed_without_running_the_rest_of_its_cell():
    built = sheet("from math import *\n1 / 0", answer="def double(x):\n    return sqrt(4) * x  # SOLUTION")
    assert built.load("t.double").solution(4) == 8


def test_a_handout_may_not_carry_the_authors_student_id():
    answer = "def double(x):\n    return len(STUDENT_ID) * x  # SOLUTION"
    assert any("same id" in problem for problem in prove(sheet('STUDENT_ID = "me"', answer=answer)))


def test_a_handout_must_run_and_must_not_pass():
    assert "untouched handout" in prove(sheet(answer=ANSWER + "\n\ndouble(1) + 1"))[0]
    assert (
        "starter counts as passed"
        in prove(sheet(answer="def double(x):\n    y = 0  # SOLUTION\n    return 2 * x"))[0]
    )


def test_only_the_cells_that_an_exercise_draws_on_are_run():
    before = ["factor = [1]", "slow = 1 / 0", "factor[0] += 1\nprint(slow)", "%matplotlib inline\nx = 1 / 0"]
    built = sheet(*before, answer="def double(x):\n    return factor[0] * x  # SOLUTION")
    assert built.cells_needed("t.double") == [0, 2, 4, 6]
    assert built.load("t.double").solution(4) == 8


@pytest.mark.parametrize(
    "source, blank",
    [
        ("x = 1 + 2  # SOLUTION\nx", "x = ...\nx"),
        ("x = f(\n    1,\n)  # solution", "x = ..."),
        ("x, y = 1, 2  # SOLUTION", "x, y = ..., ..."),
        ("# BEGIN SOLUTION\nt = 1\nx = t\n# END SOLUTION", "x = ..."),
        (
            "def x():\n    # BEGIN SOLUTION\n    t = 1\n    return t\n    # END SOLUTION",
            "def x():\n    return ...",
        ),
    ],
)
def test_markers(source, blank):
    assert starter(source, ["x"]) == blank
    assert "solution" not in worked(source).lower()


@pytest.mark.parametrize("source", ["# BEGIN SOLUTION\nx = 1", "x = 1\n# END SOLUTION", "f(42)  # SOLUTION"])
def test_a_stray_marker_never_lets_a_solution_through(source):
    with pytest.raises(BdlearnError, match="no partner"):
        starter(source, ["x"])


def test_the_student_id_is_swapped_before_anything_reads_it():
    personal = sheet(
        'STUDENT_ID = "me"  # SOLUTION\nfactor = len(STUDENT_ID)', answer=ANSWER.replace("2", "factor")
    )
    assert personal.load("t.double").solution(1) == 2
    assert personal.load("t.double", student="classmate").solution(1) == 9
