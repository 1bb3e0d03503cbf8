"""`bdlearn grade` in a process of its own, with the real runner and a private course."""

import os
import subprocess
import sys

import pytest
from classroom import HW1, contents, notebook, read_csv, zipped

from bdlearn.checking.sheets.cells import Cell
from bdlearn.checking.sheets.handout import notebook_text
from bdlearn.cli import main

pytestmark = pytest.mark.slow


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "course" / "solutions").mkdir(parents=True)
    cells = [Cell("code", "from bdlearn import check"), *HW1.cells]
    (tmp_path / "course" / "solutions" / "hw1.ipynb").write_bytes(notebook_text(cells).encode())
    files = {"Noé.ipynb": notebook(rate=5, essay="风险 ✓"), "Łukasz.ipynb": notebook()}
    (tmp_path / "class.zip").write_bytes(zipped(files))
    (tmp_path / "list.csv").write_text("id\nNoé\nŁukasz\nZoë\n", encoding="utf-8")
    confinement = ["--unconfined"] * (sys.platform == "win32")
    return ["grade", "class.zip", "--course", "course", "--roster", "list.csv", *confinement]


def test_a_machine_whose_default_encoding_is_not_utf8_gives_the_same_bytes(command, tmp_path):
    assert main([*command, "--out", "here"]) == 0
    narrow = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": "cp1252"}
    subprocess.run(
        [sys.executable, "-m", "bdlearn", *command, "--out", "there"], env=os.environ | narrow, check=True
    )
    assert contents(tmp_path / "there") == contents(tmp_path / "here")
    rows = read_csv(tmp_path / "there" / "gradebook.csv")
    assert {row["student"]: row["score"] for row in rows} == {"Noé": "3", "Łukasz": "4", "Zoë": ""}
    assert read_csv(tmp_path / "there" / "marks.csv")[0]["answer"] == "风险 ✓"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--assignment", "hw9"], "does not pick out one assignment of: hw1"),
        (["--column", "Week 1"], "--column needs --roster to be a gradebook"),
        (["--roster", "nowhere.csv"], "nowhere.csv"),
    ],
)
def test_a_slip_in_the_options_is_named(command, capsys, options, message):
    assert main([*command, "--out", "out", *options]) == 1
    assert message in capsys.readouterr().err
