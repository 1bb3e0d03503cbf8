"""What student code cannot reach. Every target is a file, socket or process that the test itself sets up."""

import os
import socket
import subprocess
import sys
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

import pytest
from three_answers import SHEET, T, answered, cells, checker, grade, points

from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.grading.grader import Grader, Limits
from bdlearn.grading.running import confinement, proof, watching
from bdlearn.grading.running.pool import Pool
from bdlearn.support import course
from bdlearn.support.errors import BdlearnError

TELL = Sheet(
    "tell", cells('told = "."  # SOLUTION', 'check("t.told", told)', checker('"t.told", Written([])'))
)


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """A readable folder of libraries with a private folder in it, inside a course that is private too."""
    folder = tmp_path_factory.mktemp("course") / "site-packages"
    (folder / "secrets").mkdir(parents=True)
    (folder / "secrets/key.txt").write_text("42")
    (folder / "shortcut").symlink_to(folder / "secrets")
    (folder / "harmless.py").write_text("three = 3")
    return folder


@pytest.fixture(scope="module")
def grader(library):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("INSTRUCTOR_TOKEN", "made-up")
        patch.syspath_prepend(library)
        with Grader([SHEET], private=[library / "secrets", library.parent]) as grader:
            yield grader


def assert_refused(grader, code):
    result = grade(grader, answered(extra=f"import os, socket, subprocess\n{code}"))
    assert points(result) == [1, 1, 1]
    assert "Cell 5 failed with PermissionError" in result.notes[0]
    assert "may not do" in result.flags[0]


def told(grader, code):
    result = grade(grader, [code], TELL)
    assert result.notes == ()
    return result.answers[0].text.partition("\n\n")[0]  # the value, without the code beside it


@pytest.mark.slow
@pytest.mark.parametrize(
    "code",
    [
        "open(file).read()",
        "os.listdir(folder)",
        "open(file, 'a')",
        "open(folder + '/new', 'w')",
        "os.remove(file)",
        "os.truncate(file, 0)",
        "os.rename(file, 'mine')",
        "os.link(file, 'mine')",
        "os.symlink(file, 'mine'); open('mine').read()",
        "os.chown(file, 1, 1)",
        "open('../request.json')",
        "os.listdir('../..')",
    ],
)
def test_files_outside_are_out_of_reach(grader, tmp_path, code):
    (file := tmp_path / "classmate.ipynb").write_text("theirs")
    assert_refused(grader, f"file, folder = {str(file)!r}, {str(tmp_path)!r}\n{code}")
    assert list(tmp_path.iterdir()) == [file] and file.read_text() == "theirs"


def test_a_files_mode_and_dates_stay_as_they_are(grader, tmp_path):
    (file := tmp_path / "gradebook.csv").touch()
    before = file.stat()
    told(grader, f"import os\nos.chmod({str(file)!r}, 0)\nos.utime({str(file)!r}, (0, 0))")
    assert file.stat() == before


def test_a_private_folder_among_the_libraries_is_left_out(grader, library):
    assert points(grade(grader, answered(t="from harmless import three as t"))) == [1, 1, 1]
    for path in ("secrets/key.txt", "shortcut/key.txt"):
        assert_refused(grader, f"open({str(library / path)!r})")


def test_libraries_cannot_be_changed(grader, library):
    module = library / "harmless.py"
    assert_refused(grader, f"open({str(module)!r}, 'w')")
    assert_refused(grader, f"os.open({str(module)!r}, os.O_RDONLY | os.O_TRUNC)")
    assert module.read_text() == "three = 3"


def test_pip_is_passed_over(grader, tmp_path):
    install = f"pip install --no-index --target {tmp_path}/added {tmp_path}/own.whl"
    result = grade(grader, answered(t=f"%{install}\n!{install}\n{T}"))
    assert (points(result), result.notes, list(tmp_path.iterdir())) == ([1, 1, 1], (), [])


def test_the_built_in_solutions_cannot_be_read_or_loaded(grader):
    assert_refused(grader, f"open({str(next((course.ROOT / 'solutions').glob('*.ipynb')))!r})")
    loads = "from bdlearn.checking.catalogue import built_in_sheets\ntold = str(built_in_sheets())"
    assert grade(grader, [loads], TELL).answers[0].text.startswith(("from bdlearn", "[]"))


def test_solutions_inside_an_installed_package_are_left_out(library, monkeypatch):
    (library / "bdlearn/_course/solutions").mkdir(parents=True, exist_ok=True)
    monkeypatch.setattr(course, "ROOT", library / "bdlearn/_course")
    monkeypatch.syspath_prepend(library)
    readable, _ = confinement.readable_paths([])
    assert str(library / "harmless.py") in readable
    assert not any((course.ROOT / "solutions").is_relative_to(path) for path in readable)


def test_memory_holds_no_solution_variable_or_earlier_submission(grader):
    grade(grader, answered(extra="# the-classmate-before"))
    search = """
import ctypes, re
pattern = re.compile(b"the-classmate-befor[e]|rates[.]sum[(][)]|INSTRUCTOR_TOKE[N]|own-marke[r]")  # own-marker
found = set()
for line in open("/proc/self/maps").readlines():
    span, mode, _, _, inode = line.split()[:5]
    start, end = (int(address, 16) for address in span.split("-"))
    if mode == "rw-p" and inode == "0" and end - start < 2**26:
        found |= set(pattern.findall((ctypes.c_char * (end - start)).from_address(start)))
told = str(sorted(found))
"""
    assert told(grader, search) == "[b'own-marker']"


def test_the_instructors_variables_are_not_there(grader):
    seen = told(grader, "import os\ntold = str(os.environ) + open('/proc/self/environ').read()")
    assert "PYTHONHASHSEED" in seen and "INSTRUCTOR_TOKEN" not in seen
    assert_refused(grader, f"open('/proc/{os.getpid()}/environ')")


@pytest.mark.parametrize("kind", ["SOCK_STREAM", "SOCK_DGRAM"])
@pytest.mark.parametrize("family", ["AF_INET", "AF_UNIX"])
def test_no_socket_leads_out(grader, library, family, kind):
    with socket.socket(getattr(socket, family), getattr(socket, kind)) as server:
        server.bind(("127.0.0.1", 0) if family == "AF_INET" else str(library.parent / kind))
        server.setblocking(False)
        if kind == "SOCK_STREAM":
            server.listen()
        line = f"line = socket.socket(socket.{family}, socket.{kind})"
        assert_refused(grader, f"{line}\nline.connect({server.getsockname()!r})\nline.send(b'x')")
        with pytest.raises(BlockingIOError):
            server.accept() if kind == "SOCK_STREAM" else server.recv(1)


@pytest.mark.parametrize(
    "code", ["os.fork()", "subprocess.Popen(['sleep', '5'])", "os.execv('/bin/true', ['true'])"]
)
def test_no_process_can_be_started(grader, code):
    assert_refused(grader, code)


def test_no_other_process_can_be_signalled(grader):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander:
        assert_refused(grader, f"os.kill({bystander.pid}, 9)")
        bystander.communicate(b"\n")
    assert bystander.returncode == 0


@pytest.mark.slow
def test_honest_work_is_not_hindered(grader):
    work = """
import shutil, sqlite3, tempfile
from concurrent.futures import ThreadPoolExecutor
import joblib, matplotlib.pyplot as plt, pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.model_selection import cross_val_score
from bdlearn.data import load_bankruptcy
firms = load_bankruptcy()
X, y = firms[["R1", "R2"]], firms["failed"]
for model in RandomForestClassifier(3, n_jobs=-1), HistGradientBoostingClassifier(max_iter=2):
    assert cross_val_score(model, X, y, cv=2, n_jobs=-1, error_score="raise").shape == (2,)
assert joblib.Parallel(-1, backend="loky")(joblib.delayed(abs)(-n) for n in (1, 2)) == [1, 2]
assert list(ThreadPoolExecutor(2).map(abs, [-1])) == [1]
X.to_csv("firms.csv")
shutil.copy2("firms.csv", tempfile.mkdtemp())
X.to_sql("firms", sqlite3.connect("firms.db"))
pd.Timestamp("2024-01-02", tz="Europe/London")
X["R1"].plot()
plt.savefig("plot.png")
plt.show()
told = str(len(y.plot().lines))
"""
    assert told(grader, work) == "1"


@pytest.mark.parametrize("lack", ["landlock", "system"])
def test_grading_stops_where_it_cannot_confine(monkeypatch, lack):
    if lack == "landlock":
        monkeypatch.setattr(confinement, "_landlock_version", lambda: -1)
    else:
        monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(BdlearnError, match="(?s)cannot be confined.*--unconfined"):
        Grader([SHEET])


def test_a_copy_of_the_solutions_that_an_install_left_is_left_out_too(library, monkeypatch):
    (copy := library / "bdlearn/_course/solutions").mkdir(parents=True, exist_ok=True)
    monkeypatch.syspath_prepend(library)
    assert not any(copy.is_relative_to(path) for path in confinement.readable_paths([])[0])


def test_grading_stops_if_the_sandbox_leaks(grader, monkeypatch):
    monkeypatch.setattr(grader._pool, "is_proved", False)
    monkeypatch.setattr(grader._pool, "readable", [*grader._pool.readable, str(grader._pool.root)])
    with pytest.raises(BdlearnError, match="did not refuse to let code read a file outside"):
        grade(grader, answered())


def test_grading_stops_if_the_libraries_cannot_be_read(grader, monkeypatch):
    """As under WSL, where Landlock takes a rule on /mnt/c and then ignores it."""
    numpy = Path(find_spec("numpy").origin).resolve()
    monkeypatch.setattr(grader._pool, "is_proved", False)
    monkeypatch.setattr(
        grader._pool, "readable", [p for p in grader._pool.readable if not numpy.is_relative_to(p)]
    )
    with pytest.raises(BdlearnError, match="confined code cannot read"):
        grade(grader, answered())


@pytest.mark.slow
def test_each_refusal_is_tried(tmp_path, monkeypatch):
    """With no sandbox at all, every trial must get through, or it could prove nothing."""
    (secret := tmp_path / "solutions.ipynb").touch()
    monkeypatch.setattr(proof, "unavailable", BdlearnError)
    monkeypatch.setattr(watching, "MAX_TRIES", 1)
    runs = []

    def run(cells):
        runs.append((cells, pool._run_cells(cells)))
        return runs[0][1]

    with (
        closing(Pool(1, Limits(), confined=False)) as pool,
        pytest.raises(BdlearnError, match="did not refuse"),
    ):
        proof.prove_confinement(run, pool.root, [], [secret])
    [(cells, trace)] = runs
    assert [(cells[step][:8], mishap.cause) for (step, _), mishap in trace.mishaps.items()] == [
        ("os.execv", "crash")
    ]
    assert all(any(word in cell for cell in cells) for word in (str(secret), "os.fork", "os.kill", "connect"))


def test_the_macos_profile_denies_whatever_it_does_not_name(tmp_path):
    profile = confinement.seatbelt_profile(tmp_path, ['/Users/Zoë "B"/lib'], [])
    assert "(deny default)" in profile and '(subpath "/Users/Zoë \\"B\\"/lib")' in profile
    assert not any(word in profile for word in ("network", "mach-", "process-exec", "process-fork"))
