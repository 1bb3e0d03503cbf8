"""`bdlearn project`, and its notebook from the patterns that it shows to a marker's rows."""

import csv
import re
import shutil
from dataclasses import replace

import pytest
from test_method_checks import loans

from bdlearn.checking.sheets.handout import notebook_text
from bdlearn.checking.sheets.sheet import Sheet
from bdlearn.cli import main
from bdlearn.support import workspace

PATTERN = re.compile(r"```python\n(.*?)```", re.DOTALL)
OWN_LINES = ("framed =", "with_")


def test_the_folder_is_the_one_that_lesson_01_draws_and_nothing_is_overwritten(tmp_path, capsys):
    (tmp_path / "README.md").write_text("mine")
    assert main(["project", str(tmp_path)]) == 0
    for name in ("requirements.txt", "data/raw", "data/processed", "src", "docs", "static"):
        assert (tmp_path / name).exists()
    assert "](" not in (tmp_path / "project.ipynb").read_text(encoding="utf-8")  # there are no lessons here
    (tmp_path / "project.ipynb").write_text("my work")
    assert main(["project", str(tmp_path)]) == 0
    assert [(tmp_path / name).read_text() for name in ("README.md", "project.ipynb")] == ["mine", "my work"]
    assert main(["project", str(tmp_path / "README.md")]) == 1
    assert "is a file" in capsys.readouterr().err


@pytest.mark.slow
def test_links_lead_to_the_lessons_of_the_workspace(tmp_path):
    workspace.prepare(tmp_path)
    main(["project", str(root := tmp_path / "my work" / "loans")])
    links = re.findall(r"\]\(([^)]+)\)", (root / "project.ipynb").read_text(encoding="utf-8"))
    assert len(links) > 5 and all((root / link).is_file() for link in links)


def follow_the_patterns(root, split=0, changes=(), texts=False):
    """Do as a learner does: copy each pattern into the cell below it."""
    main(["project", str(root)])
    table = loans(400).rename(columns={"bad": "defaulted", "customer": "customer_id"})
    table.to_csv(root / "data/raw/loans.csv", sep=";", decimal=",", index=False)
    cells, waiting = [], []
    for cell in Sheet.read(root / "project.ipynb").cells:
        if cell.type == "markdown":
            waiting = PATTERN.findall(cell.source)
            if "### Split" in cell.source:
                waiting = [waiting[split]]
            if "### Choose a model" in cell.source and not texts:
                del waiting[1]
        elif waiting:
            kept = [line for line in cell.source.splitlines() if line.startswith(OWN_LINES)]
            code = "\n".join([waiting.pop(0) if "goes here" in cell.source else "".join(waiting), *kept])
            for old, new in changes:
                code = code.replace(old, new)
            cell, waiting = replace(cell, source=code), waiting if "goes here" in cell.source else []
        cells.append(cell)
    (root / "project.ipynb").write_text(notebook_text(cells), encoding="utf-8")


REGRESSION = [
    ('"defaulted"', '"loss"'),
    ("roc_auc", "neg_mean_absolute_error"),
    ("= DummyClassifier", "= DummyRegressor"),
    ("LogisticRegression(max_iter=1000)", "Ridge()"),
    ("= RandomForestClassifier", "= RandomForestRegressor"),
]
TEXTS = [
    ('"defaulted"', '"grade"'),
    ("roc_auc", "f1_macro"),
    ('features = ["amount", "income", "amount_to_income", "region"]', 'features = "note"'),
]


def rows_of(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


@pytest.mark.slow
def test_projects_reach_the_marker(tmp_path):
    handed_in, out = tmp_path / "class", tmp_path / "out"
    follow_the_patterns(tmp_path / "loans")
    handed_in.mkdir()
    shutil.make_archive(handed_in / "ada", "zip", tmp_path, "loans")
    follow_the_patterns(handed_in / "ben", split=1, changes=REGRESSION)
    follow_the_patterns(handed_in / "cai", split=2, changes=TEXTS, texts=True)
    follow_the_patterns(handed_in / "leaky", changes=[("[train, validation]", "[train, validation, test]")])
    follow_the_patterns(handed_in / "unclear", changes=[('"amount_to_income", "region"]', '"loss"]')])
    follow_the_patterns(handed_in / "no_data")
    (handed_in / "no_data/data/raw/loans.csv").unlink()
    main(["project", str(handed_in / "untouched")])

    main(["new", str(own := tmp_path / "own course")])
    assert main(["grade", str(handed_in), "--out", str(out), "--workers", "1", "--course", str(own)]) == 0
    gradebook = {row["student"]: row for row in rows_of(out / "gradebook.csv")}
    assert {name: (row["score"], row["in_doubt"], row["unmarked"]) for name, row in gradebook.items()} == {
        **dict.fromkeys(["ada", "ben", "cai"], ("7", "0", "3")),
        "leaky": ("6", "0", "3"),
        "unclear": ("6", "1", "4"),
        "no_data": ("0", "7", "10"),
        "untouched": ("0", "0", "0"),
    }
    assert not any("Closely matches" in row["needs_a_look"] for row in gradebook.values())
    marks = {(row["student"], row["exercise"]): row for row in rows_of(out / "marks.csv")}
    report = marks["leaky", "capstone.report"]["answer"]
    assert "The model was fitted on test rows." in report and "Recommendation." in report
    assert "almost perfectly" in marks["unclear", "capstone.features"]["note"]
    assert "loans.csv" in marks["no_data", "capstone.split"]["note"]
    page = (out / "marking.html").read_text(encoding="utf-8")
    assert "opens with a recommendation" in page and "No group is in two sets." in page
