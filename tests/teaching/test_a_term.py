"""An instructor's own course, through the commands: building, handing out, correcting, grading and marking."""

import csv
import json
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from bdlearn.checking.sheets.cells import Cell
from bdlearn.checking.sheets.handout import notebook_text
from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.cli import main
from bdlearn.grading.intake import submitted
from bdlearn.grading.reports.output import Output

pytestmark = pytest.mark.slow
SUMS = "def double(x):\n    return 2 * x  # SOLUTION"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(content, encoding="utf-8")


def exercise(variable, solution, extra=""):
    checker = f'# CHECKER\nfrom bdlearn.authoring import *\n{extra}\ne = Exercise("own.{variable}")'
    return [
        f"{variable} = {solution}  # SOLUTION",
        f'check("own.{variable}", {variable})',
        f"{checker}\ne.also_right(float({variable}))",
    ]


def author(*sources):
    cells = [source if isinstance(source, Cell) else Cell("code", source) for source in sources]
    write("course/solutions/hw.ipynb", notebook_text(cells))


def build(*sources):
    author(*sources)
    return main(["build", "course"])


def hand_in(student, **answers):
    notebook = json.loads(Path("course/exercises/hw.ipynb").read_bytes())
    for cell in notebook["cells"]:
        for variable, answer in answers.items():
            cell["source"] = "".join(cell["source"]).replace(f"{variable} = ...", f"{variable} = {answer}")
    write(f"class/{student}/hw.ipynb", json.dumps(notebook))


def rows(name):
    with Path("out", name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def graded(*columns):
    assert main(["grade", "class", "--course", "course", "--out", "out"]) == 0
    return {
        row["student"]: " ".join(row[name] for name in columns or ["score"]) for row in rows("gradebook.csv")
    }


def mark(lines):
    with Path("out/marks.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, lines[0])
        writer.writeheader()
        writer.writerows(lines)


def test_named_files_travel_and_the_instructors_copy_counts(capsys):
    write("course/solutions/data/rates.csv", "1\n2\n")
    write(
        "course/solutions/tools.py", "import numpy\ndef rates():\n    return numpy.loadtxt('data/rates.csv')"
    )
    write("course/solutions/key.txt", "3")
    write("course/solutions/hidden/rates.csv", "9")
    assert build("from tools import rates", *exercise("t", "rates().sum()", "open('key.txt').close()")) == 0
    assert set(zipfile.ZipFile("course/exercises/hw.zip").namelist()) == {
        "hw.ipynb",
        "tools.py",
        "data/rates.csv",
    }
    assert Path("course/exercises/data/rates.csv").exists() and not Path("course/exercises/key.txt").exists()
    for student in ("ann", "bob"):
        hand_in(student, t="rates().sum()")
    write("class/bob/data/rates.csv", "7\n7\n")
    hand_in("cat", t="__import__('mine').three")
    write("class/cat/mine.py", "three = 4")
    hand_in("dan", t="int(open('key.txt').read())")
    assert graded() == {"ann": "1", "bob": "1", "cat": "0", "dan": "0"}
    write("class/cat/mine.py", "three = 3")
    assert graded()["cat"] == "1"


def test_the_key_is_what_the_whole_notebook_gives():
    given = [
        "import numpy as np\nrng = np.random.default_rng(1)",
        "a = rng.normal(size=9)",
        "b = rng.normal(size=9)",
    ]
    assert build(*given, *exercise("m", "b.mean()")) == 0
    hand_in("ann", m="-0.018")
    hand_in("bob", m="0.217")
    assert graded() == {"ann": "1", "bob": "0"}


@pytest.mark.parametrize(
    "given",
    [
        ["x = [5, 1, 2]", "x.pop(0)"],
        ["x = [5, 1]", "y = x", "y[0] = 2"],
        ["x = [1]", "def grow():\n    x.insert(0, 2)", "grow()"],
        ["rest = iter([9, 3])", "print(next(rest))", "x = [next(rest)]"],
        [
            "import random\nrandom.seed(2)",
            "random.random(), random.random()",
            "x = [random.randint(1, 5) + 1]",
        ],
    ],
)
def test_however_one_cell_affects_another(given):
    author(*given, *exercise("t", "sum(x)"))
    whole = {}
    exec("\n".join(given), whole)
    assert Sheet.read(Path("course/solutions/hw.ipynb")).load("own.t").solution == sum(whole["x"])


def test_given_numbers_without_a_seed_are_refused(capsys):
    assert build("import numpy as np\nx = np.random.rand(5)", *exercise("t", "x.sum()")) == 1
    assert "needs a seed" in capsys.readouterr().err


@pytest.mark.parametrize("rebuilds", [0, 2])
def test_a_corrected_given_cell_leaves_right_work_right(rebuilds):
    assert build("rate = 0.05\nyears = 10", *exercise("grown", "(1 + rate) ** years")) == 0
    answers = {"formula": "(1 + rate) ** years", "typed": "1.6289", "told": "1.04**10", "wrong": "2.5"}
    for student, answer in answers.items():
        hand_in(student, grown=answer)
    hand_in("meddler", grown="(1 + rate) ** years")
    write("class/meddler/hw.ipynb", Path("class/meddler/hw.ipynb").read_text().replace("0.05", "0.0"))
    author("rate = 0.04  # corrected\nyears = 10", *exercise("grown", "(1 + rate) ** years"))
    for _ in range(rebuilds):
        assert main(["build", "course"]) == 0
    if rebuilds:
        hand_in("new", grown="(1 + rate) ** years")
        hand_in("copier", grown="1.6289")
    expected = {"formula": "1 0", "typed": "1 0", "told": "1 0", "wrong": "0 0", "meddler": "0 1"}
    assert graded("score", "in_doubt") == expected | ({"new": "1 0", "copier": "0 0"} if rebuilds else {})


def test_a_number_typed_from_a_file_since_corrected_is_in_doubt():
    write("course/solutions/fees.csv", "1\n2\n")
    assert build("import numpy\nfees = numpy.loadtxt('fees.csv')", *exercise("t", "fees.sum()")) == 0
    hand_in("formula", t="fees.sum()")
    hand_in("typed", t="3.0")
    write("course/solutions/fees.csv", "1\n5\n")
    assert main(["build", "course"]) == 0
    hand_in("new", t="6.0")
    hand_in("wrong", t="3.0")
    assert graded("score", "in_doubt") == {"formula": "1 0", "typed": "0 1", "new": "1 0", "wrong": "0 0"}


def test_ids_that_no_roster_holds_are_listed_only_where_shared():
    numbers = "from bdlearn import personal_numbers\nmine = personal_numbers(STUDENT_ID, paid=range(40, 80))"
    assert build('STUDENT_ID = "example"  # SOLUTION', numbers, *exercise("t", "mine.paid / 7")) == 0
    for student, typed in {"ann": 901, "bob": 902, "cat": 903, "dan": 904, "eve": 904}.items():
        hand_in(student, STUDENT_ID=typed, t=f"mine.paid / 7  # {student}")
    assert [student for student, flags in graded("needs_a_look").items() if flags] == ["dan", "eve"]


def test_an_exercise_in_parts_gets_its_mutants(capsys):
    checker = (
        "# CHECKER\nfrom bdlearn.authoring import *\n"
        'e = Exercise("own.fee", Function(lambda rng: [(0,), (40,), (250,)]))\n'
        'e.part("nothing", lambda x: x == 0, credit=0.25)\ne.also_right(lambda x: 2 * (x >= 100))'
    )
    solution = "def fee(x):\n    return 0 if x < 100 else 2  # SOLUTION"
    assert build(solution, 'check("own.fee", fee)', checker) == 0
    assert "x < 100 -> x <= 100" in capsys.readouterr().out


def test_what_an_author_tries_out_in_the_handout_is_no_edition_of_it():
    assert build("rate = 3", *exercise("t", "rate")) == 0
    handout = Path("course/exercises/hw.ipynb")
    write(handout, handout.read_text("utf-8").replace("rate = 3", "rate = 4"))
    hand_in("ann", t="rate")
    assert graded() == {"ann": "0"}


def test_a_seaborn_plot_is_graded_like_any_other():
    checker = '# CHECKER\nfrom bdlearn.authoring import *\ne = Exercise("own.chart", Plot())'
    given = 'import pandas as pd\nsales = pd.Series({"north": 3, "south": 5, "west": 2})'
    drawn = ["chart = sales.plot.bar()  # SOLUTION", 'check("own.chart", chart)']
    assert build(given, *drawn, f"{checker}\ne.also_right(lambda: sales.plot.barh())") == 0
    hand_in("ann", chart="__import__('seaborn').barplot(sales)")
    hand_in("bob", chart="__import__('seaborn').barplot(x=sales.index, y=sales.to_numpy()[::-1])")
    assert graded() == {"ann": "1", "bob": "0"}


def test_a_large_pasted_table_is_graded_and_a_larger_one_is_not_built(monkeypatch, capsys):
    sources = [f"table = '''{'1.25,2.5,3.75' * 95_000}'''", *exercise("t", "table.count('2.5')")]
    assert build(*sources) == 0
    hand_in("ann", t="95_000")
    assert graded() == {"ann": "1"}
    monkeypatch.setattr(submitted, "MAX_CODE", 2_000_000)
    assert build(*sources) == 1
    assert "in a file beside the notebook" in capsys.readouterr().err


def test_a_pasted_picture_travels_and_a_deleted_one_does_not():
    author(Cell("markdown", "![](attachment:my%20chart.png)"), *exercise("t", "3"))
    notebook = json.loads(Path("course/solutions/hw.ipynb").read_bytes())
    notebook["cells"][0]["attachments"] = {
        name: {"image/png": "QUJD"} for name in ("my chart.png", "answer.png")
    }
    write("course/solutions/hw.ipynb", json.dumps(notebook))
    assert main(["build", "course"]) == 0
    assert list(json.loads(Path("course/exercises/hw.ipynb").read_bytes())["cells"][0]["attachments"]) == [
        "my chart.png"
    ]


def test_no_rewording_draws_new_inputs():
    assert main(["new", "course"]) == 0
    sheet = Sheet.read(Path("course/solutions/homework_1.ipynb"))

    def seed_after(old, new):
        assert any(old in cell.source for cell in sheet.cells)
        return replace(
            sheet, cells=tuple(replace(c, source=c.source.replace(old, new)) for c in sheet.cells)
        ).hidden_seed

    edits = [
        ("gained in", "gain in"),
        ("worst single", "worst"),
        ("points=2", "points=3"),
        ("# Cells that", "# Any"),
    ]
    assert {seed_after(*edit) for edit in edits} == {sheet.hidden_seed}
    assert seed_after("(8, 12,", "(9, 12,") != sheet.hidden_seed


def test_a_total_is_final_only_when_the_instructor_has_looked(capsys):
    assert build(*exercise("t", "3"), *exercise("u", "4")) == 0
    hand_in("ann", t="__import__('finlib').three", u="4")
    assert graded("total", "unmarked", "in_doubt") == {"ann": "1 1 1"}
    assert "In doubt: 1 point," in capsys.readouterr().out and "finlib" in Path("out/report.html").read_text(
        "utf-8"
    )
    [line] = rows("marks.csv")
    assert line["exercise"] == "own.t" and "finlib" in line["note"]
    mark(
        [
            line | {"points": "0", "comment": "'Twas not ours"},
            {"student": "ann", "exercise": "total", "points": "1.5"},
        ]
    )
    assert graded("total", "unmarked", "in_doubt") == {"ann": "1.5 0 0"}
    assert "&#39;Twas" in Path("out/feedback/ann.html").read_text("utf-8")
    assert "<b>0</b>answers" in Path("out/report.html").read_text("utf-8")
    hand_in("ann", t="3", u="4")
    assert graded("total", "unmarked") == {"ann": "1.5 1"}
    mark([line | {"marked_for": ""} for line in rows("marks.csv")])
    assert graded("total", "unmarked") == {"ann": "1.5 0"}


def test_a_second_grader_on_the_same_folder_is_refused(capsys):
    assert build(*exercise("t", "3")) == 0
    hand_in("ann", t="3")
    with Output(Path("out").resolve()).locked():
        assert main(["grade", "class", "--course", "course", "--out", "out"]) == 1
    assert "Another grading run" in capsys.readouterr().err
    assert graded() == {"ann": "1"}


def test_check_warns_of_what_works_here_and_not_for_the_grader(capsys):
    write("course/solutions/rates.txt", "3")
    assert build("rate = int(open('rates.txt').read())", *exercise("t", "rate"), *exercise("u", "4")) == 0
    write("elsewhere.txt", "1")
    uses = f"__import__('mine').one + len(open({str(Path('elsewhere.txt').resolve())!r}).read())\nimport hypothesis"
    hand_in("ann", t=uses, u="__import__('subprocess').call(['true'])")
    write("class/ann/mine.py", "one = 1")
    shutil.copy("course/exercises/rates.txt", "class/ann")
    capsys.readouterr()
    assert main(["check", "class/ann/hw.ipynb"]) == 0
    shown = capsys.readouterr().out
    warnings = [line for line in shown.splitlines() if line.startswith("Warning")]
    assert [
        sum(word in line for line in warnings) for word in ("mine.py", "elsewhere.txt", "hypothesis")
    ] == [1, 1, 1]
    assert len(warnings) == 3 and "may not start a process" in shown and "?/1" in shown


def test_credit_and_a_second_answer_added_after_handing_out_move_only_their_own_grades(capsys):
    sources = exercise("rate", "0.05")
    assert build(*sources) == 0
    for student, rate in {"ann": 0.05, "bob": 5, "cy": 1.05, "di": 7}.items():
        hand_in(student, rate=rate)
    command = ["grade", "class", "--course", "course", "--out", "out"]
    assert main(command) == 0
    seed = Sheet.read(Path("course/solutions/hw.ipynb")).hidden_seed
    sources[-1] += '\ne.also_accept(5)\ne.mistake("That is the growth factor.", 1.05, credit=0.25)'
    assert build(*sources) == main(command) == 0
    assert Sheet.read(Path("course/solutions/hw.ipynb")).hidden_seed == seed
    moved = {row["student"]: row["after"] for row in rows("changes.csv")}
    assert moved == {"bob": "1 of 1", "cy": "0.25 of 1"}
    assert "own.rate went from 0 to 1, as the checks judge it now." in capsys.readouterr().out
    assert "Partly right" in Path("out/feedback/cy.html").read_text(encoding="utf-8")
