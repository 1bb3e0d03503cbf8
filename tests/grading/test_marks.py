"""Marks that a person gives count, and no regrade loses them."""

import csv
import os

import pytest
from classroom import Classroom, make_sheet, notebook, read_csv

from bdlearn.support.errors import BdlearnError


@pytest.fixture
def room(tmp_path, monkeypatch):
    return Classroom(tmp_path, monkeypatch)


@pytest.fixture
def folder(room):
    folder = room.folder(
        {
            "007.ipynb": notebook(essay="=Risk, mostly.\nAnd time."),
            "Noé.ipynb": notebook(rate=5, essay="Luck."),
        }
    )
    room.run(folder)
    return folder


def marks(room, **options):
    return read_csv(room.out / "marks.csv", **options)


def edit(room, *changes, added=(), encoding="utf-8-sig", above="", **options):
    lines = marks(room)
    for line, change in zip(lines, changes, strict=False):
        line.update(change)
    with (room.out / "marks.csv").open("w", encoding=encoding, newline="") as file:
        file.write(above)
        writer = csv.DictWriter(file, list(lines[0]), **options)
        writer.writeheader()
        writer.writerows([*lines, *added])


def totals(row):
    return row["score"], row["hw1.essay"], row["total"], row["unmarked"]


def test_written_answers_wait_in_their_own_column_and_then_count(room, folder):
    row = room.run(folder)["007"]
    assert (totals(row), row["max_score"], row["max_total"]) == (("4", "", "4", "1"), "4", "6")
    assert "not final" in room.page("report.html")
    assert [(line["student"], line["answer"]) for line in marks(room)] == [
        ("'007", "'=Risk, mostly. And time."),
        ("Noé", "Luck."),
    ]
    edit(room, {"points": "1.5", "comment": "Say <why>."}, {"points": "0"})
    book = room.run(folder)
    assert (totals(book["007"]), totals(book["Noé"])) == (("4", "1.5", "5.5", "0"), ("3", "0", "3", "0"))
    assert "Say &lt;why&gt;." in room.page("feedback/007.html")
    assert "not final" not in room.page("report.html")


@pytest.mark.parametrize(
    "saved",
    [
        {"delimiter": ";", "encoding": "cp1252"},
        {"delimiter": "\t", "encoding": "utf-16"},
        {"encoding": "utf-8", "lineterminator": "\r", "quoting": csv.QUOTE_ALL},
        {"above": "Marks, week 1\r\n\r\n"},
    ],
)
def test_marks_are_read_however_a_spreadsheet_saves_them(room, folder, saved):
    edit(room, {"points": "1,5", "student": "7"}, {"points": " 2.00 ", "comment": "Très bien"}, **saved)
    book = room.run(folder)
    assert (book["007"]["total"], book["Noé"]["total"]) == ("5.5", "5")
    assert "Très bien" in room.page("feedback/Noé.html")
    assert room.run(folder) == book


def test_overrides_of_an_exercise_and_of_a_whole_grade(room, folder):
    room.write("handed_in/torn.ipynb", "{")
    edit(
        room,
        added=[
            {"student": "noé", "exercise": "HW1.rate", "points": "0.5"},
            {"student": "torn", "exercise": "total", "points": "5"},
        ],
    )
    book = room.run(folder)
    assert (book["Noé"]["hw1.rate"], book["Noé"]["score"]) == ("0.5", "3.5")
    assert (book["torn"]["status"], book["torn"]["score"], book["torn"]["total"]) == ("unreadable", "", "5")
    room.write("handed_in/torn.ipynb", notebook())
    assert "has changed since this mark" in room.run(folder)["torn"]["needs_a_look"]


def test_a_mark_outlives_a_changed_answer_and_is_flagged_until_confirmed(room, folder):
    edit(room, {"points": "2"})
    room.write("handed_in/007.ipynb", notebook(essay="=Risk, mostly.\nAnd time.", years=1))
    assert not room.run(folder)["007"]["needs_a_look"]
    room.write("handed_in/007.ipynb", notebook(essay="Second thoughts."))
    for _ in range(2):
        row = room.run(folder)["007"]
        assert row["total"] == "6" and "has changed since this mark" in row["needs_a_look"]
    edit(room, {"marked_for": ""})
    assert not room.run(folder)["007"]["needs_a_look"]
    assert marks(room)[0]["answer"] == "Second thoughts."


def test_a_mark_outlives_a_changed_course(room, folder):
    edit(room, {"points": "2"}, {"points": "1"})
    room.sheets = [make_sheet(essay_points=1)]
    book = room.run(folder)
    assert totals(book["007"]) == ("4", "", "4", "1") and "not between 0 and 1" in book["007"]["needs_a_look"]
    assert book["Noé"]["total"] == "4" and "has changed" in book["Noé"]["needs_a_look"]
    assert [line["points"] for line in marks(room)] == ["2", "1"]


def test_nothing_typed_is_lost_when_its_student_is_absent_or_unreadable(room, folder):
    edit(room, {"points": "2", "comment": "Good", "second marker": "agreed"}, {"points": "1"})
    held = (room.out / "marks.csv").read_bytes()
    book = room.run(room.folder({"7.ipynb": notebook(essay="Another person."), "Noé.ipynb": "{"}, "resits"))
    assert (book["7"]["hw1.essay"], book["Noé"]["total"]) == ("", "")
    assert "007, hw1.essay: 2" in room.page("report.html")
    first = marks(room)[0]
    assert (first["comment"], first["second marker"], first["note"][:4]) == ("Good", "agreed", "Kept")
    assert held in [path.read_bytes() for path in room.out.rglob("earlier-marks/*")]
    book = room.run(folder)
    assert (book["007"]["total"], book["Noé"]["total"]) == ("6", "4")


def test_marks_follow_their_student_when_a_roster_is_added(room):
    download = room.zip({"quillmara_4101_880_a.ipynb": notebook(essay="Risk.")})
    room.run(download)
    edit(room, {"points": "2"})
    assert room.run(download, roster="id,name\nS9,Mara Quill\n")["S9"]["total"] == "6"
    assert room.run(download)["4101"]["total"] == "6"
    assert len(marks(room)) == 1


def test_marks_saved_while_grading_runs_are_kept(room, folder):
    room.write("handed_in/late.ipynb", notebook(essay="Sorry."))
    room.meanwhile = lambda: edit(room, {"points": "2"})
    assert room.run(folder)["007"]["total"] == "6"
    assert [line["points"] for line in marks(room)] == ["2", "", ""]


def test_two_marks_for_one_answer_leave_it_unmarked(room, folder):
    edit(room, {"points": "2"}, added=[{"student": "007", "exercise": "hw1.essay", "points": "1"}])
    row = room.run(folder)["007"]
    assert totals(row) == ("4", "", "4", "1") and "different marks" in row["needs_a_look"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"points": "01-Feb"}, "row 2: `01-Feb` is not a plain number"),
        ({"points": "nan"}, "not a plain number"),
        ({"format": "2"}, "is in format 2"),
        ({"Points": "1"}, "exactly one column headed `points`"),
    ],
)
def test_a_marks_file_that_would_be_misread_stops_the_run_untouched(room, folder, change, message):
    edit(room, change)
    held = (room.out / "marks.csv").read_bytes()
    with pytest.raises(BdlearnError, match=message):
        room.run(folder)
    assert (room.out / "marks.csv").read_bytes() == held


def test_marks_saved_as_a_workbook_are_not_silently_ignored(room, folder):
    room.write("out/marks.xlsx", b"PK\x03\x04")
    os.utime(room.out / "marks.csv", (0, 0))
    with pytest.raises(BdlearnError, match="marks.xlsx is newer"):
        room.run(folder)


def test_format_1_opens_whole_in_a_fresh_folder(room):
    room.write(
        "out/marks.csv",
        "student,name,exercise,points,out_of,comment,answer,note,assignment,marked_for,format\n"
        "'007,,hw1.essay,1.5,2,Fair,Risk.,,hw1,x456e1b3bf0,1\n",
    )
    row = room.run(room.folder({"007.ipynb": notebook(essay="Risk.")}))["007"]
    assert (row["total"], row["needs_a_look"]) == ("5.5", "")


def test_a_written_answer_that_is_not_text_still_goes_to_a_person(room):
    row = room.run(room.folder({"a.ipynb": notebook(essay=["Risk", "and time"])}))["a"]
    assert totals(row) == ("4", "", "4", "1")
    assert "and time" in marks(room)[0]["answer"] and "and time" in room.page("marking.html")


def test_a_row_of_sums_is_kept_and_an_emptied_file_is_refused(room, folder):
    edit(room, {"points": "2"}, added=[{"student": "Total", "points": "2", "format": "2"}])
    assert room.run(folder)["007"]["total"] == "6"
    assert len(marks(room)) == 3
    room.write("out/marks.csv", "")
    with pytest.raises(BdlearnError, match="earlier-marks"):
        room.run(folder)
