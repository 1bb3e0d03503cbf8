"""A notebook finds its files, by whatever path its author's machine had."""

import pytest
from three_answers import DOUBLE, SHEET, answered, grade, points

from bdlearn.grading.grader import Grader
from bdlearn.grading.intake import belongings as limits
from bdlearn.grading.intake.belongings import belongings, laid_out, readable_files
from bdlearn.grading.intake.platforms import HandIn
from bdlearn.grading.intake.sources import File

CSV = b"rate\n1\n2\n"


@pytest.fixture(scope="module")
def grader():
    with Grader([SHEET]) as grader:
        yield grader


def total_of(table):
    return f"import glob, io, os, pandas as pd\nfrom pathlib import Path\nt = ({table})['rate'].sum()"


@pytest.mark.parametrize("handed_in", ["My Rates.csv", "data/My Rates.csv", "my_rates-1.csv"])
@pytest.mark.parametrize(
    "path",
    [
        '"My Rates.csv"',
        '"../data/my rates.CSV"',
        r'r"C:\Users\sam\Downloads\My Rates.csv"',
        '"/Users/sam/Desktop/My Rates (1).csv"',
        'Path.home() / "Downloads" / "My Rates.csv"',
        'os.path.join("/content/drive/MyDrive", "My Rates" + ".csv")',
    ],
)
def test_a_file_is_found_by_any_path(grader, path, handed_in):
    result = grade(grader, answered(t=total_of(f"pd.read_csv({path})")), files={handed_in: CSV})
    assert (points(result), result.flags) == ([1, 1, 1], ())


@pytest.mark.parametrize(
    "answer",
    [
        total_of('pd.read_csv(glob.glob("/content/drive/MyDrive/data/*.csv")[0])'),
        total_of('pd.read_csv(next(Path("C:/work/data").iterdir()))'),
        total_of('pd.read_csv(io.StringIO(Path("/home/sam/rates.csv").read_text()))'),
        "from google.colab import files\nup = files.upload()\n"
        + total_of("pd.read_csv(io.BytesIO(next(iter(up.values()))))"),
        't = np.loadtxt("/Users/sam/rates.csv", skiprows=1).sum()',
        'import os\nif os.path.exists("/content/rates.csv"):\n    t = 3',
        'import pandas as pd\npd.DataFrame({"rate": [3]}).to_csv("/content/out/new.csv")\n'
        + total_of('pd.read_csv("/content/out/new.csv")'),
        "%cd data\n" + total_of('pd.read_csv("rates.csv")'),
        "%cd /tmp\nopen('mine.txt', 'w').write('3')\nt = int(open('mine.txt').read())",
    ],
)
def test_other_ways_to_reach_a_file(grader, answer):
    result = grade(grader, answered(t=answer), files={"data/rates.csv": CSV})
    assert (points(result), result.notes) == ([1, 1, 1], ())


def test_the_nearest_of_two_namesakes_is_taken(grader):
    files = {"2023/rates.csv": b"rate\n9\n", "2024/rates.csv": CSV}
    answer = total_of(r'pd.read_csv(r"D:\work\2024\rates.csv")')
    assert points(grade(grader, answered(t=answer), files=files)) == [1, 1, 1]


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("mine.py", "from mine import double"),
        ("mine-2.py", "from mine import double"),
        ("tools/mine.py", "from tools.mine import double"),
        ("src/mine.py", "import sys\nsys.path.append('../src')\nfrom mine import *"),
        ("mine.py", "%run mine.py"),
    ],
)
def test_a_module_that_was_handed_in(grader, name, line):
    assert points(grade(grader, answered(double=line), files={name: DOUBLE.encode()})) == [1, 1, 1]


def test_the_instructors_copy_beats_a_students_wherever_it_lies():
    own = {"Rates.csv": b"theirs", "data/rates.csv": b"theirs", "mine.py": b"code"}
    assert laid_out(own, {"rates.csv": b"ours"}) == {"rates.csv": b"ours", "mine.py": b"code"}


def hand_in(name, content=b"", attempt=""):
    return HandIn(File(name, lambda: content), (), name, attempt)


def test_files_lie_as_they_did_round_the_notebook():
    others = [
        hand_in("a.zip/hw/mine.py"),
        hand_in("a.zip/data/x.csv"),
        hand_in("a.zip/hw/"),
        hand_in("b.ipynb"),
    ]
    files, _ = belongings(hand_in("a.zip/hw/hw.ipynb"), readable_files(others))
    assert set(files) == {"mine.py", "a.zip/data/x.csv"}


def test_the_file_of_the_notebooks_own_attempt_counts():
    others = [hand_in("x.csv", attempt.encode(), attempt) for attempt in "312"]
    assert belongings(hand_in("hw.ipynb", attempt="2"), others)[0] == {"x.csv": b"2"}
    assert belongings(hand_in("hw.ipynb", attempt="4"), others)[0] == {"x.csv": b"3"}


def test_past_the_limit_the_files_that_the_notebook_names_come_first(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 10)
    others = [hand_in("film.mp4", bytes(8)), hand_in("rates.csv", bytes(8))]
    assert belongings(hand_in("hw.ipynb", b"rates.csv"), others) == ({"rates.csv": bytes(8)}, ["film.mp4"])
