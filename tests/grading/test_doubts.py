"""No mark is lost in silence, and no fault of the machine is a student's."""

import errno
import os
import shutil
import tempfile

import pytest
from three_answers import CHECKS, DOUBLE, SET_UP, SHEET, T, answered, cells, grade, points

from bdlearn.grading.grader import Grader, Job, Limits
from bdlearn.grading.intake.submitted import StudentNotebook
from bdlearn.grading.running import meter, watching
from bdlearn.support.errors import BdlearnError


@pytest.fixture(scope="module")
def grader():
    with Grader([SHEET]) as grader:
        yield grader


def doubts(result):
    return {answer.exercise_id: answer.doubt for answer in result.answers if answer.doubt}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sources", "line"),
    [
        (answered(t="import finlib\nt = finlib.total(rates)"), "import finlib"),
        (answered(t="from finlib import *\nt = total(rates)"), "from finlib import *"),
        (answered(t="t = np.loadtxt('C:/sam/rates.csv').sum()"), "rates.csv"),
        (answered(t="t = int(input())"), "input()"),
        (answered(t="import subprocess\nt = subprocess.call(['true']) + 3"), "subprocess.call"),
        (
            [SET_UP, "rates = rates.nonsense()", "u = rates + 1", "t = u.sum()", DOUBLE, 'last = "B"'],
            "nonsense",
        ),
        ([SET_UP, "u = 1 / 0", 'check("x.t", u + 1)', DOUBLE, 'last = "B"'], "u = 1 / 0"),
        (["import numpy as np\nrates = np.array([1, 5])", T, DOUBLE, 'last = "B"'], "np.array([1, 2])"),
    ],
)
def test_an_answer_that_fails_through_something_else_is_in_doubt(grader, sources, line):
    result = grade(grader, sources)
    assert points(result) == [0, 1, 1]
    assert list(doubts(result)) == ["x.t"] and line in doubts(result)["x.t"]


@pytest.mark.parametrize(
    "double",
    [
        "def double(x):\n    import finlib\n    return finlib.twice(x)",
        "import finlib\ndef double(x):\n    return finlib.twice(x)",
        "def double(x):\n    return int(open('two.txt').read()) * x",
    ],
)
def test_so_is_a_function_that_lacks_something_when_it_is_called(grader, double):
    assert list(doubts(grade(grader, answered(double=double)))) == ["x.double"]


@pytest.mark.parametrize(
    "t", ["t = 4", "t = 1 / 0", "t = ratse.sum()", "t = (", "t = ...", "import finlib\nt = 4"]
)
def test_an_answer_that_is_wrong_by_itself_is_not(grader, t):
    result = grade(grader, answered(t=t))
    assert (points(result), doubts(result)) == ([0, 1, 1], {})


@pytest.mark.parametrize(
    ("saved", "t"), [("saved_passes", "t = 4"), ("saved_answers", "t = rates.removed_long_ago()")]
)
def test_a_saved_check_that_disagrees_is_a_doubt(grader, saved, t):
    notebook = StudentNotebook(cells(*answered(t=t)), **{saved: frozenset(["x.t"])})
    assert t in doubts(grade(grader, notebook))["x.t"]


def test_a_line_that_never_ran_for_the_student_spoils_nothing(grader):
    result = grade(grader, [SET_UP, "a_typo\nrates = rates * 100", T, CHECKS[0], DOUBLE, 'last = "B"'])
    assert points(result) == [1, 1, 1]
    assert "only if a cell stops at its error" in result.flags[0]


def test_a_cell_that_waits_for_a_later_one_is_not_half_run(grader):
    answer = "parts = []\nfor rate in later:\n    parts.append(rate)\nt = sum(parts)"
    assert points(grade(grader, [*answered(t=answer), "later = [1, 2]"])) == [1, 1, 1]


def test_nor_is_what_it_has_half_prepared_used(grader):
    sources = [SET_UP, "rates = [1]\nrates.append(later)", "t = sum(rates)", CHECKS[0], "later = 2"]
    assert points(grade(grader, sources))[0] == 1


def test_a_crash_is_tried_afresh_next_time(grader):
    assert not grade(grader, answered(t="import os\nt = os._exit(0)")).reusable
    assert grade(grader, answered(t="t = 4")).reusable


def test_a_full_disk_stops_the_run_and_a_pretended_one_does_not(grader, monkeypatch):
    full = answered(t=f"raise OSError({errno.ENOSPC}, 'No space left on device')")
    assert points(grade(grader, full)) == [0, 1, 1]
    usage = shutil.disk_usage(grader._pool.root)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: usage._replace(free=0))
    with pytest.raises(BdlearnError, match="temporary folder .* cannot be written"):
        grade(grader, full)


def test_a_disk_too_full_to_start_on_is_named(grader, monkeypatch):
    def refuse(**options):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile, "mkdtemp", refuse)
    with pytest.raises(BdlearnError, match="No space left on device.*TMPDIR"):
        grade(grader, answered())


def test_a_machine_too_busy_to_run_a_cell_stops_the_run(grader, monkeypatch):
    monkeypatch.setattr(meter.Meter, "seconds_since_last_look", lambda self: 0.0)
    monkeypatch.setattr(watching, "PATIENCE", 0.001)
    with pytest.raises(BdlearnError, match="too busy"):
        grade(grader, answered(extra="while True:\n    pass"))


@pytest.mark.slow
def test_twelve_workers_on_one_core_time_nobody_out():
    """Each call works for two thirds of its limit, and so takes eight times that limit by the clock."""
    slow = "import time\ndef double(x):\n    end = time.process_time() + 0.2\n"
    slow += "    while time.process_time() < end:\n        pass\n    return 2 * x"
    with Grader([SHEET], workers=12, limits=Limits(cell_seconds=1)) as grader:
        os.sched_setaffinity(grader._pool.launcher.parent.pid, [min(os.sched_getaffinity(0))])
        jobs = [Job(n, SHEET, StudentNotebook(cells(*answered(double=slow)))) for n in range(12)]
        assert [points(result) for _, result in grader.grade(jobs)] == [[1, 1, 1]] * 12
