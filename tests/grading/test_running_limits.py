"""Code that loops, crashes or takes too much costs its own answer and no other."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from three_answers import CHECKS, SHEET, T, answered, cells, grade, points

from bdlearn.grading.grader import Grader, Job, Limits
from bdlearn.grading.intake.submitted import StudentNotebook
from bdlearn.grading.running import launching

pytestmark = pytest.mark.slow

LOOP = "while True:\n    pass"


@pytest.fixture(scope="module")
def grader():
    with Grader([SHEET], limits=Limits(cell_seconds=20, processes=20, disk_mb=8, output_mb=8)) as grader:
        yield grader


@pytest.fixture(scope="module")
def impatient():
    with Grader([SHEET], limits=Limits(cell_seconds=0.4, total_seconds=2.5)) as grader:
        yield grader


@pytest.mark.parametrize(
    "double",
    [
        "double = [1 for _ in iter(int, 1) if False]",
        "import time\ndouble = time.sleep(10**6)",
        "def double(x):\n    while True:\n        pass",
        "def double(x):\n    return sum(range(10**15))",
    ],
    ids=["in the cell", "asleep", "in the function", "inside C"],
)
def test_an_endless_answer_times_out_by_name(impatient, double):
    result = grade(impatient, answered(double=double))
    assert points(result) == [1, 0, 1]
    assert "too long" in result.answers[1].verdict.summary
    assert "timed out" in result.answers[1].doubt


def test_no_cell_may_use_up_the_notebooks_time(impatient, monkeypatch):
    monkeypatch.setattr(impatient._pool, "limits", Limits(cell_seconds=100, total_seconds=2))
    assert points(grade(impatient, [LOOP, *answered()])) == [1, 1, 1]


def test_time_spent_waiting_for_the_processor_is_free(impatient):
    """A stopped process stands in for one on a busy machine: it is not asleep, and makes no progress."""
    pause = "import os, signal\nos.kill(os.getpid(), signal.SIGSTOP)"
    with ThreadPoolExecutor() as threads:
        future = threads.submit(_resume_after, impatient._pool.launcher, 1.0)
        result = grade(impatient, answered(t=f"{pause}\n{T}"))
    assert future.result() and points(result) == [1, 1, 1]


def _resume_after(launcher, seconds):
    for _ in range(1200):
        for child in psutil.Process(launcher.parent.pid).children():
            with suppress(psutil.NoSuchProcess):
                if child.status() == psutil.STATUS_STOPPED:
                    time.sleep(seconds)
                    child.resume()
                    return True
        time.sleep(0.05)


@pytest.mark.parametrize(
    ("cell", "told"),
    [
        ("import os\nos._exit(0)", "crashed"),
        ("import ctypes\nctypes.string_at(0)", "crashed"),
        ("import os\nos.closerange(0, 256)", "crashed"),
        ("big = bytearray(3 * 2**30)", "memory"),
        ("big = []\nwhile True:\n    big.append(np.empty(2**24))", "memory"),
        ("open('big', 'wb').write(bytes(20 * 2**20))", "disk"),
        ("for n in range(30):\n    open(str(n), 'wb').write(bytes(2**20))", "disk"),
        (
            "import tempfile, time\nheld = [tempfile.TemporaryFile() for _ in range(4)]\n"
            "[file.truncate(2**22) for file in held], time.sleep(60)",
            "disk",
        ),
        (
            "import threading, time\n"
            "[threading.Thread(target=time.sleep, args=(60,)).start() for _ in range(30)], time.sleep(60)",
            "threads",
        ),
    ],
)
def test_the_other_answers_still_score(grader, cell, told):
    result = grade(grader, answered(extra=cell))
    assert points(result) == [1, 1, 1]
    assert len(result.notes) == len(result.flags) == 1
    assert result.notes[0].startswith("Cell 5") and told in result.notes[0]


def test_what_a_cell_did_before_it_crashed_is_kept(grader):
    assert points(grade(grader, answered(t=f"{T}\nimport os\nos._exit(0)"))) == [1, 1, 1]


@pytest.mark.parametrize(
    "body", ["import os; os._exit(0)", "return bytearray(3 * 2**30)", "return 'x' * 10**7"]
)
def test_a_function_that_blows_up_fails_alone(grader, body):
    result = grade(grader, answered(double=f"def double(x):\n    {body}"))
    assert points(result) == [1, 0, 1]
    assert result.answers[1].verdict.status == "failed"


def test_200_mb_printed_is_dropped(grader):
    result = grade(grader, answered(t=f"for _ in range(200):\n    print('x' * 10**6)\n{T}"))
    assert (points(result), result.notes) == ([1, 1, 1], ())


def test_a_deep_heap_of_folders_is_cleared_away(grader):
    deep = "import os\nfor _ in range(3000):\n    os.mkdir('a')\n    os.chdir('a')"
    assert points(grade(grader, answered(extra=deep))) == [1, 1, 1]
    assert not list(grader._pool.root.glob("*/scratch"))


def test_without_fork_the_results_are_the_same(grader, monkeypatch):
    sources = answered(t="t = 4", extra="import os\nos._exit(0)")
    expected = grade(grader, sources)
    monkeypatch.setattr(launching, "CAN_FORK", False)
    with Grader([SHEET]) as spawning:
        assert grade(spawning, sources) == expected


def test_ctrl_c_leaves_no_process_and_no_file():
    started = []

    def jobs():
        yield Job(None, SHEET, StudentNotebook(cells(LOOP)))
        parent = psutil.Process(grader._pool.launcher.parent.pid)
        while not parent.children():
            time.sleep(0.02)
        started.extend([parent, *parent.children()])
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), Grader([SHEET]) as grader:
        list(grader.grade(jobs()))
    assert _all_end(started) and not grader._pool.root.exists()


def test_a_killed_grader_leaves_no_process_and_no_file(tmp_path):
    # The proof of confinement runs first and soon ends, so wait for a sign from the notebook itself.
    cell = f"open('looping', 'w').close()\n{LOOP}"
    script = (
        "from three_answers import *\nfrom bdlearn.grading.grader import Grader\n"
        f"with Grader([SHEET]) as grader:\n    grade(grader, [{cell!r}])"
    )
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(
        [sys.executable, "-c", script], cwd=Path(__file__).parent, env=environment
    ) as process:
        while not any("looping" in files for *_, files in os.walk(tmp_path)) and process.poll() is None:
            time.sleep(0.02)
        started = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGKILL)
    assert len(started) >= 2 and _all_end(started) and not list(tmp_path.iterdir())


def test_unconfined_code_leaves_no_process_behind(tmp_path):
    leaves = (
        "import subprocess\nleft = subprocess.Popen(['sleep', '60'])\n"
        f"open({str(tmp_path / 'pid')!r}, 'w').write(str(left.pid))"
    )
    with Grader([SHEET], confined=False) as grader:
        assert points(grade(grader, answered(extra=leaves))) == [1, 1, 1]
    pid = int((tmp_path / "pid").read_text())
    with suppress(psutil.NoSuchProcess):
        assert _all_end([psutil.Process(pid)])


def _all_end(processes):
    def alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    for _ in range(1000):
        if not any(map(alive, processes)):
            return True
        time.sleep(0.02)


@pytest.mark.parametrize(
    ("body", "told"),
    [
        ("try:\n        while True: pass\n    except:\n        while True: pass", "ran for too long"),
        ("rows = [0]\n    while True: rows += rows", "too"),
    ],
    ids=["caught once", "doubling"],
)
def test_a_checks_own_limit_stops_a_function_without_losing_the_process(grader, body, told):
    result = grade(grader, answered(double=f"def double(x):\n    {body}"))
    assert (points(result), result.notes) == ([1, 0, 1], ())
    assert result.answers[1].verdict.summary.startswith("This") and told in result.answers[1].verdict.summary


def test_a_check_in_another_thread_has_its_limit_too(grader):
    endless = "def double(x):\n    while True: pass"
    aside = f"import concurrent.futures as f\nf.ThreadPoolExecutor().submit(lambda: {CHECKS[1]}).result()"
    result = grade(grader, [endless, aside])
    assert result.answers[1].verdict.summary.startswith("This ran for too long")
