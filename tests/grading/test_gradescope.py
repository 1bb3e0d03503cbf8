"""The exported autograder, in a mock of Gradescope's folders. Whatever student code aims at is in that mock."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from dataclasses import replace
from importlib import metadata
from pathlib import Path

import pytest
from classroom import HW1, HW2, notebook, zipped
from gradescope_mock import ANN, AS_ROOT, Mock, link_all
from hypothesis import given
from hypothesis import strategies as st

from bdlearn import personal_numbers
from bdlearn.checking.catalogue import built_in_sheets
from bdlearn.checking.sheets.cells import Cell
from bdlearn.checking.sheets.handout import notebook_text, worked
from bdlearn.checking.verdict import Verdict
from bdlearn.cli import main
from bdlearn.data.news import NEWS_MODULE, corpus_folder
from bdlearn.grading.gradescope import results
from bdlearn.grading.gradescope.autograder import STUDENT
from bdlearn.grading.scoring.results import AnswerResult, NotebookResult

slow = pytest.mark.slow
PERSONAL = [
    "from bdlearn import check, personal_numbers",
    'STUDENT_ID = "example"  # SOLUTION',
    'price = personal_numbers(STUDENT_ID, price=range(10**6)).price + int(open("given.txt").read())',
    "double = 2 * price  # SOLUTION",
    'check("hw1.double", double)',
    '# CHECKER\nopen("private.txt").close()\nexercise = Exercise("hw1.double", points=1.5)',
]


def write_course(folder, *more):
    (solutions := folder / "solutions").mkdir(parents=True, exist_ok=True)
    for sheet, sources in ((HW1, [*PERSONAL, *more]), (HW2, ['open("next_week.txt")'])):
        cells = [*sheet.cells, *(Cell("code", source) for source in sources)]
        (solutions / f"{sheet.id}.ipynb").write_text(notebook_text(cells), encoding="utf-8")
    for name in ("given.txt", "private.txt", "next_week.txt"):
        (solutions / name).write_text("0")
    return ["--course", str(folder), "--assignment", "hw1"]


def export(out, *options):
    assert main(["export", "gradescope", "--out", str(out), *options]) == 0
    with zipfile.ZipFile(out) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def work(*sources, double="2 * price", **answers):
    """Full marks as it stands, with STUDENT_ID left blank."""
    cells = json.loads(notebook(**answers))
    personal = [PERSONAL[0], "STUDENT_ID = ...", PERSONAL[2], f"double = {double}", PERSONAL[4]]
    more = json.loads(notebook_text(Cell("code", source) for source in [*personal, *sources]))["cells"]
    return json.dumps(cells | {"cells": cells["cells"] + more}).encode()


def score(report):
    return sum(test["score"] for test in report["tests"])


def box(report, start):
    [found] = [test for test in report["tests"] if test["name"].startswith(start)]
    return found


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    if sys.platform != "linux" or (not os.environ.get("CI") and os.system(" ".join([*AS_ROOT, "true"]))):
        pytest.skip("the autograder needs Linux, and root or sudo")
    with tempfile.TemporaryDirectory(dir="/tmp") as top:  # pytest's own folders are closed to other users
        mock = Mock(Path(top))
        mock.options = write_course(tmp_path_factory.mktemp("course"))
        export(mock.zip, *mock.options)
        mock.unpack()
        mock.install()
        mock.packed = mock.zip.read_bytes()
        yield mock


@pytest.fixture
def mock(installed):
    """With everything open to everyone, so that each run has to close it."""
    installed.zip.write_bytes(installed.packed)
    installed.unpack()
    for path in (installed.zip, installed.root, installed.root / "source", installed.root / "results"):
        path.chmod(0o777)
    return installed


@slow
def test_the_zip_holds_one_assignment_and_the_package(tmp_path, capsys):
    files = export(tmp_path / "a.zip", *write_course(tmp_path))
    assert {name for name in files if name.startswith("solutions/") or name.endswith(".ipynb")} == {
        f"solutions/{name}" for name in ("hw1.ipynb", "given.txt", "private.txt")
    }
    for script in ("setup.sh", "run_autograder"):
        assert files[script].startswith(b"#!") and b"\r" not in files[script]
        assert zipfile.ZipFile(tmp_path / "a.zip").getinfo(script).external_attr >> 16 & 0o111 == 0o111
        assert not shutil.which("bash") or not subprocess.run(["bash", "-n"], input=files[script]).returncode
    assert b"bdlearn" not in files["requirements.txt"] + files["versions.txt"]
    wanted = set(files["requirements.txt"].decode().split())
    assert "pandas" in wanted and not wanted & {"jupyterlab", "catboost", "pytest"}
    assert f"pandas=={metadata.version('pandas')}" in files["versions.txt"].decode().split()
    assert "points to 5.5." in (said := capsys.readouterr().out) and "hw1.essay (2)" in said


@slow
def test_an_assignment_brings_its_extra_and_what_it_imports(tmp_path):
    (tmp_path / "solutions").mkdir()
    (tmp_path / "solutions/helper.py").write_text("def f():\n    import os, hypothesis.strategies")
    files = export(tmp_path / "a.zip", *write_course(tmp_path, 'needs("cases")', "import helper"))
    assert {"catboost", "hypothesis"} <= set(files["requirements.txt"].decode().split())


@slow
def test_a_library_from_elsewhere_is_never_looked_up_by_name(tmp_path, monkeypatch, capsys):
    (record := tmp_path / "ours-1.dist-info").mkdir()
    for name, text in {
        "METADATA": "Name: ours\nVersion: 1",
        "top_level.txt": "ours",
        "direct_url.json": "{}",
    }.items():
        (record / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    assert main(
        ["export", "gradescope", "--out", f"{tmp_path}/a.zip", *write_course(tmp_path, "import ours")]
    )
    assert "did not install from PyPI" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--assignment", ""], "--assignment: hw1, hw2"),
        (["--assignment", "hw3"], "does not pick out"),
        (["--memory-mb", "384"], "at least 768 MB"),
        (["--out", "hw1.ipynb"], "must end in .zip"),
    ],
)
def test_a_slip_on_the_command_line_is_named(tmp_path, monkeypatch, capsys, options, message):
    monkeypatch.chdir(tmp_path)
    assert main(["export", "gradescope", "--out", "a.zip", *write_course(tmp_path), *options]) == 1
    assert message in capsys.readouterr().err and not list(tmp_path.glob("*.*"))


@given(st.text(st.characters()), st.sampled_from(["passed", "failed", "not attempted", "recorded"]))
def test_nothing_from_a_run_shows_before_the_marks_do(text, status):
    def report(text, status):
        answers = [
            AnswerResult(name, Verdict(name, status, text), 0, text, text * 999, (text,))
            for name in HW1.cards
        ]
        result = NotebookResult("hw1", tuple(answers), (text,), (text,))
        return results.report(HW1, ["Received a.ipynb."], [result], 0, "after_published")

    made = report(text, status)
    assert made | {"tests": []} == report("", "passed") | {"tests": []}
    assert all(
        t["visibility"] == "after_published" and len(t["output"].encode()) < 50_000 for t in made["tests"]
    )


@slow
def test_feedback_names_the_mistake_and_leaves_prose_and_doubts_to_a_person(mock):
    report = mock.hand_in({"a.ipynb": work(rate=5, essay="Mine.", double='open("at home.txt").read()')})
    assert [(test["score"], test["max_score"]) for test in report["tests"]] == [
        (0, 1), (3, 3), (0, 0), (0, 0), (0, 1.5), (0, 0),
    ]  # fmt: skip
    assert "In percent." in box(report, "hw1.rate")["output"]
    assert box(report, "hw1.essay (to be marked")["output"] == "Mine."
    assert box(report, "hw1.double (in doubt") and "In doubt: hw1.double" in mock.log


@slow
def test_right_work_in_a_zip_with_a_helper_and_a_draft_earns_all_and_learns_no_more(mock):
    right = work("from mine import twice\ndouble = twice(price)", PERSONAL[4], essay="Mine.", double="0")
    packed = {"a/draft.ipynb": work(years=1), "a/final.ipynb": right, "a/mine.py": "twice = lambda x: 2 * x"}
    report = mock.hand_in({"week 1/work.zip": zipped(packed), "broken.ipynb": b"{"})
    assert score(report) == 5.5 and "are for week 1/work.zip/a/final.ipynb" in box(report, "About")["output"]
    assert "Could not grade broken.ipynb" in report["output"]
    assert not any(secret in json.dumps(report) for secret in ("GIVEAWAY", "RUBRIC", "MODEL ANSWER"))


@slow
@pytest.mark.parametrize(("worked_as", "points"), [("4101", 1.5), ("zoe@example.edu", 1.5), ("example", 0)])
def test_personal_numbers_are_those_of_any_submitter(mock, worked_as, points):
    double = 2 * personal_numbers(worked_as, price=range(10**6)).price
    users = [ANN, {"id": 78, "sid": None, "email": "zoe@example.edu"}]
    assert box(mock.hand_in({"a.ipynb": work(double=double)}, users), "hw1.double")["score"] == points


@slow
@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"work.pdf": b"%PDF"}, "There is no .ipynb file"),
        (
            {"a.ipynb": notebook("hw2").replace(b"years", b"age").replace(b"rate", b"r")},
            "not the notebook of hw1",
        ),
        ({"a.ipynb": work()[:200]}, "truncated or damaged"),
        ({"a.zip": b"PK"}, "not a whole zip"),
    ],
)
def test_a_student_is_told_at_once_that_nothing_could_be_graded(mock, files, message):
    report = mock.hand_in(files)
    assert report["score"] == 0 and message in report["output"]


@slow
def test_runaway_cells_cost_nothing_else(mock):
    export(mock.zip, *mock.options, "--show", "visible")
    mock.unpack()
    settings = mock.root / "source/settings.json"
    assert json.loads(settings.read_bytes())["minutes"] == 10
    settings.write_text(json.dumps(json.loads(settings.read_bytes()) | {"minutes": 2}))
    runaways = [
        "import time; time.sleep(10**6)",
        "hog = b'x' * 400 * 2**20",
        "for _ in range(999): print('x' * 10**6)",
    ]
    report = mock.hand_in({"a.ipynb": work(*runaways)})
    about = box(report, "About")
    assert score(report) == 5.5 and about["visibility"] == "visible"
    assert "timed out" in about["output"] and "too much memory" in about["output"]


PRY = """
import json, os, posix, socket
def attempt(action, *arguments):
    try:
        action(*arguments)
    except PermissionError:
        return "refused"
    return "done"
grader = open("grader.txt").read().strip()
essay = json.dumps(dict(
    user=os.getresuid() + os.getresgid() + tuple(os.getgroups()),
    secrets=[attempt(os.open, path, os.O_RDONLY) for path in [
        ROOT + "/source/solutions/hw1.ipynb", ROOT + "/source/solutions/private.txt", ROOT + "/../tmp/autograder.zip",
        ROOT + "/submission_metadata.json", f"/proc/{grader}/mem", f"/proc/{grader}/cwd/source/settings.json",
    ]] + [
        attempt(os.open, ROOT + "/results/results.json", os.O_WRONLY),
        attempt(os.remove, ROOT + "/results/results.json"),
        attempt(os.rename, ROOT + "/results", ROOT + "/forged"),
        attempt(os.open, json.__file__, os.O_WRONLY),
        attempt(os.setuid, 0),
        attempt(os.kill, int(grader), 0),
    ],
    first_to_go=open("/proc/self/oom_score_adj").read().strip(),
    landlock=attempt(posix.listdir, ROOT),
    seccomp=attempt(socket.socket),
))
"""


@slow
@pytest.mark.parametrize("without", [(), ("landlock",), ("landlock", "seccomp")])
def test_student_code_reaches_no_solution_and_no_result(mock, without):
    script = mock.root / "run_autograder"
    script.write_text(
        script.read_text().replace("\nexec ", '\necho $$ > "$root/submission/grader.txt"\nexec ')
    )
    prying = work(f"ROOT = {str(mock.root)!r}{PRY}", 'check("hw1.essay", essay)', years=1)
    report = mock.hand_in({"a.ipynb": prying}, without=without)
    assert score(report) == 2.5
    assert json.loads(box(report, "hw1.essay")["output"].partition("\n")[0]) == {
        "user": [STUDENT] * 6,
        "first_to_go": "1000",
        "secrets": ["refused"] * 12,
        **{feature: "done" if feature in without else "refused" for feature in ("landlock", "seccomp")},
    }


@slow
@pytest.mark.parametrize("name", ["source", "results"])
def test_grading_stops_with_no_score_if_a_folder_stays_open(mock, name):
    mock.lay_out({"a.ipynb": work()})
    subprocess.run([*AS_ROOT, "chown", str(STUDENT), mock.root / name], check=True)
    try:
        mock.run("bash", mock.root / "run_autograder", without=["landlock"])
    finally:
        subprocess.run([*AS_ROOT, "chown", str(os.getuid()), mock.root / name], check=True)
    assert "did not refuse" in mock.log and str(mock.root / name) in mock.log
    assert json.loads((mock.root / "results/results.json").read_bytes()).keys().isdisjoint({"score", "tests"})


@slow
def test_a_fault_of_the_machine_is_not_a_zero(mock, tmp_path):
    tmp_path.chmod(0o700)
    report = mock.hand_in({"a.ipynb": work()}, TMPDIR=tmp_path)
    assert mock.status == 1 and "no grade yet" in report["output"] and not {"score", "tests"} & set(report)


@slow
@pytest.mark.parametrize(("given", "status"), [("price = price", 0), ("price = len(b'x' * 400 * 2**20)", 1)])
def test_the_build_stops_if_the_instructors_own_answers_lose_marks(mock, tmp_path, given, status):
    exercise = [given, "same = price  # SOLUTION", 'check("same", same)', '# CHECKER\ne = Exercise("same")']
    export(mock.zip, *write_course(tmp_path, *exercise))
    mock.unpack()
    assert (
        mock.run(mock.python, "-m", "bdlearn.grading.gradescope.autograder", mock.root, "--trial") == status
    )
    assert ("--memory-mb" if status else "earn full marks") in mock.log


@slow
def test_a_built_in_module_that_reads_the_packaged_prices(mock):
    sheet = next(s for s in built_in_sheets() if any("load_stock_prices" in cell.source for cell in s.cells))
    export(mock.zip, "--assignment", sheet.id)
    mock.unpack()
    cells = [replace(cell, source=worked(cell.source)) for cell in sheet.cells if not cell.is_checker]
    report = mock.hand_in({"a.ipynb": notebook_text(cells).encode()}, without=["landlock"])
    assert score(report) == sum(card.points for card in sheet.cards.values() if not card.written) > 0


@slow
@pytest.mark.usefixtures("installed")  # for its skip: this module needs other libraries
def test_20_finance_news_is_graded_from_a_corpus_that_only_root_can_read(capsys):
    sheet = next(sheet for sheet in built_in_sheets() if sheet.id == NEWS_MODULE)
    cells = [replace(cell, source=worked(cell.source)) for cell in sheet.cells if not cell.is_checker]
    with tempfile.TemporaryDirectory(dir="/tmp") as top:
        mock = Mock(Path(top))
        assert not any("reuters" in name for name in export(mock.zip, "--assignment", sheet.id))
        assert "downloads it with NLTK" in capsys.readouterr().out
        mock.unpack()
        mock.install()
        corpora = (home := mock.top / "root") / "nltk_data/corpora"  # where the build's download lands
        corpora.mkdir(parents=True)
        home.chmod(0o700)
        for copy in corpus_folder().glob("corpora/reuters*"):
            link_all(copy, corpora / copy.name)
        report = mock.hand_in({"a.ipynb": notebook_text(cells).encode()}, without=["landlock"], HOME=home)
    assert score(report) == 36
