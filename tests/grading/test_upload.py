"""The platform's export comes back with one column filled."""

import re

import pytest
from classroom import Classroom, notebook, read_csv

from bdlearn.support.errors import BdlearnError

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (5500),Homework 1 (5501),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,5,12,(read only)
"Quill, Mara",4101,007,mq,A,4,,80
=1+1,4102,008,no,A,3,,60
"Tol, Pia",4103,009,pt,A,5,EX,100
"Reed, Tom",4104,010,tr,A,5,9,100
"Ames, Al",4105,011,aa,A,5,,100
"""
DOWNLOAD = {
    "quillmara_4101_880_a.ipynb": notebook(),
    "11_4102_881_a.ipynb": notebook(rate=5),
    "tolpia_4103_882_a.ipynb": notebook(),
    "reedtom_4104_883_a.ipynb": "{",
    "amesal_9999_884_a.ipynb": notebook(),
}


@pytest.fixture
def room(tmp_path, monkeypatch):
    return Classroom(tmp_path, monkeypatch)


def uploads(room):
    return {path.name: path.read_bytes().decode().splitlines() for path in room.out.glob("upload*")}


def test_canvas_gets_scaled_totals_and_no_row_for_anyone_ungraded_or_excused(room):
    room.run(room.zip(DOWNLOAD), roster=CANVAS, column="homework 1")
    header, _, possible, *_ = CANVAS.splitlines()
    rows = ['"Quill, Mara",4101,007,mq,A,4,8,80', "'=1+1,4102,008,no,A,3,6,60"]
    assert uploads(room) == {"upload-provisional.csv": [header, possible, *rows]}  # whose is 9999?
    assert "scaled from 6 points to 12" in room.page("report.html")


def test_the_upload_is_called_provisional_until_every_answer_is_marked(room):
    download = room.zip({"quillmara_4101_880_a.ipynb": notebook(essay="Risk.")})
    room.run(download, roster=CANVAS, column="5501")
    assert list(uploads(room)) == ["upload-provisional.csv"]
    assert "It is not final" in room.summary.remarks[-1]
    room.write("out/marks.csv", "student,exercise,points\n4101,hw1.essay,2\n")
    room.run(download, roster=CANVAS, column="5501")
    assert {name: lines[-1] for name, lines in uploads(room).items()} == {
        "upload.csv": '"Quill, Mara",4101,007,mq,A,4,12,80'
    }


def test_the_column_is_never_guessed(room):
    download = room.zip(DOWNLOAD)
    for export in (CANVAS, "Student,ID,Section,Last week (1)\nMara Quill,4101,A,7\n"):
        assert room.run(download, roster=export)["4101"]["score"] == "4"
        assert not uploads(room) and "with --column" in room.page("report.html")
    room.run(download, roster=CANVAS.replace("Homework 1", "HW 1"))
    assert uploads(room)
    with pytest.raises(BdlearnError, match=r'does not pick out one column.*"Quiz \(5500\)"'):
        room.run(download, roster=CANVAS, column="Score")


@pytest.mark.parametrize(
    ("file", "export", "filled"),
    [
        (
            "Mara Quill_7001_assignsubmission_file/a.ipynb",
            "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade),Feedback comments\r\n"
            'Participant 7001,Mara Quill,Submitted - 2 hours late,1,"10,00",-,Keep me\r\n',
            'Participant 7001,Mara Quill,Submitted - 2 hours late,"6,67","10,00",-,Keep me',
        ),
        (
            "HW_1_m_quill_attempt_2031-03-04-21-05-09_a.ipynb",
            '"Last Name","Username","Student ID","Total [Total Pts: up to 6 Score] |1","HW [Total Pts: 6 Score] |2"\r\n'
            '"Quill","m_quill","007","","Needs Grading"\r\n',
            '"Quill","m_quill","007","","4"',
        ),
        (
            "51001-9200 - Mara Quill - Mar 4, 2031 905 PM - a.ipynb",
            "OrgDefinedId,Last Name,First Name,HW Points Grade <Numeric MaxPoints:3 Weight:5>,End-of-Line Indicator\r\n"
            "#004101,Quill,Mara,,#\r\n",
            "#004101,Quill,Mara,2,#",
        ),
    ],
    ids=["Moodle", "Blackboard", "Brightspace"],
)
def test_other_platforms(room, file, export, filled):
    [row] = room.run(room.zip({file: notebook()}), roster=export).values()
    assert uploads(room) == {"upload.csv": [export.splitlines()[0], filled]}
    assert row["late"] == "yes" * ("late" in export)


WORKSHEET = (
    "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade)\n"
    "Participant 7001,Mara Quill,Submitted for grading,,6.00,-\n"
    "Participant 7002,Noé Otera,Draft (not submitted),,6.00,-\n"
)
GERMAN = (
    "ID,Vollständiger Name,Status,Bewertung,Bestwertung,Zuletzt geändert (Bewertung)\n"
    'Teilnehmer/in7001,Mara Quill,Zur Bewertung abgegeben - 2 Stunden zu spät,,"6,00",-\n'
    'Teilnehmer/in7002,Noé Otera,Entwurf (nicht abgegeben),,"6,00",-\n'
)


def moodle_download(room, names=("Mara Quill", "Noé Otera"), essays=(..., ...)):
    files = {
        f"{name}_{number}_assignsubmission_file/a.ipynb": notebook(essay=essay, rate=rate)
        for name, number, essay, rate in zip(names, (7001, 7002), essays, (0.05, 5), strict=True)
    }
    return room.zip(files)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["Mara Quill", "Participant 7001 (Mara Quill)", "Participant 7001", ""])
@pytest.mark.parametrize("shown", [("Participant",) * 2, ("Teilnehmerin",) * 2, ("Mara Quill", "Noé Otera")])
def test_blind_marking_before_and_after_names_are_revealed(room, name, shown):
    book = room.run(moodle_download(room, shown), roster=WORKSHEET.replace("Mara Quill", name))
    assert {key: row["score"] for key, row in book.items()} == {"7001": "4", "7002": "3"}
    assert book["7001"]["name"] == ("Mara Quill" if "Mara" in name else "")


def test_a_blind_worksheet_has_no_column_of_names(room):
    worksheet = re.sub("Full name,|Mara Quill,|Noé Otera,", "", WORKSHEET)
    assert room.scores(moodle_download(room, ["Participant"] * 2), roster=worksheet) == {
        "7001": "4",
        "7002": "3",
    }


@pytest.mark.parametrize(("worksheet", "late"), [(WORKSHEET, "no"), (GERMAN, "yes")])
def test_a_draft_is_graded_and_flagged(room, worksheet, late):
    book = room.run(moodle_download(room), roster=worksheet)
    assert (book["7001"]["needs_a_look"], book["7001"]["late"]) == ("", late)
    assert "draft" in book["7002"]["needs_a_look"] and book["7002"]["score"] == "3"


@pytest.mark.parametrize(
    "worksheet",
    [
        WORKSHEET.replace("Maximum Grade", "Scale").replace("6.00", '"Fail\nPass"'),
        GERMAN.replace("Bestwertung", "Skala").replace("6,00", "nicht bestanden    bestanden"),
        GERMAN.replace("Bewertung,Bestwertung", "Ocena,Poziomy").replace("6,00", "1\n2"),
    ],
)
def test_a_scale_gets_no_number(room, worksheet):
    assert room.scores(moodle_download(room), roster=worksheet) == {"7001": "4", "7002": "3"}
    assert not uploads(room) and "on a scale" in room.summary.remarks[-1]


def test_moodle_gets_no_grade_that_a_final_one_would_have_to_replace(room):
    room.run(moodle_download(room, essays=("Risk.", "Return.")), roster=WORKSHEET)
    assert not uploads(room) and "no total is final" in room.summary.remarks[-1]
    download, in_moodle = moodle_download(room, essays=("Risk.", ...)), {}
    for name, marks in [("upload-provisional.csv", ""), ("upload.csv", "7001,hw1.essay,2\n")]:
        room.write("out/marks.csv", f"student,exercise,points\n{marks}")
        room.run(download, roster=WORKSHEET)
        for row in read_csv(room.out / name):
            in_moodle.setdefault(row["Identifier"], row["Grade"])  # it skips whoever it has graded since
    assert in_moodle == {"Participant 7001": "6", "Participant 7002": "3"}


def test_the_worksheet_of_another_assignment_is_named_as_the_cause(room):
    room.run(moodle_download(room), roster=WORKSHEET.replace("700", "800"))
    assert not uploads(room) and "from another one?" in room.page("report.html")


def test_a_class_list_is_not_taken_for_a_worksheet(room):
    roster = "Student ID,Name,Email,Note,Year,Programme (code)\nST1001,Mara Quill,mq@example.edu,,2,FIN\n"
    assert room.scores(room.folder({"ST1001.ipynb": notebook()}), roster=roster) == {"ST1001": "4"}
    assert not uploads(room)


def test_a_brightspace_export_without_names(room):
    export = "OrgDefinedId,Username,HW Points Grade,End-of-Line Indicator\n#A1,#mq7,,#\n#A2,#noe.otera,,#\n"
    download = room.zip(
        {
            "51001-9200 - Mara Quill - Mar 4, 2031 905 PM - a.ipynb": notebook(),
            "51002-9200 - Noé Otera- Mar 4, 2031 905 PM - a.ipynb": notebook(rate=5),
        }
    )
    assert room.scores(download, roster=export) == {"51001": "4", "A1": "nothing handed in", "A2": "3"}
    assert "Export it again with the first and last names" in room.page("report.html")
    room.write("out/whose.csv", "submission,student\n51001,mq7\n")
    room.run(download, roster=export)
    assert uploads(room)["upload.csv"][1:] == ["#A1,#mq7,4,#", "#A2,#noe.otera,3,#"]


@pytest.mark.parametrize("row", ['"Student, Test",9,,x,A,,,', f'"Testteilnehmer",9,,{"4c96" * 10},A,,,'])
def test_canvass_test_student_is_not_missing(room, row):
    assert "9" not in room.run(room.zip(DOWNLOAD), roster=CANVAS + row, column="5501")


def test_other_columns_go_back_as_they_were_and_added_ones_do_not(room):
    export = (
        "Student,ID,Section,group,Advisor,Quiz (4),HW 1 (5),my remarks\n"
        "Points Possible,,,,,5,6,\n"
        '"Quill, Mara",4101,+A,Bulls,- see me,  -,,fine\n'
        '"Tol, Pia",4103,@B,Bulls,\'=2,007,,\n'
    )
    room.run(room.zip({"bulls_4101_880_a.ipynb": notebook()}), roster=export)
    assert uploads(room)["upload.csv"] == [
        "Student,ID,Section,Advisor,Quiz (4),HW 1 (5)",
        "Points Possible,,,,5,6",
        '"Quill, Mara",4101,+A,- see me,  -,4',
        '"Tol, Pia",4103,@B,\'=2,007,4',
    ]
    assert 'leaves out "group", "my remarks"' in room.summary.remarks[-1]


def test_a_utf16_export_with_tabs_goes_back_the_same_way(room):
    export = '"First Name"\t"Username"\t"HW [Total Pts: 6 Score] |2"\r\n"Noé"\t"no"\t"{}"\r\n'
    room.run(room.folder({"no.ipynb": notebook()}), roster=export.format("").encode("utf-16"))
    assert (room.out / "upload.csv").read_bytes() == export.format("4").encode("utf-16")


def test_a_maximum_that_is_missing_or_no_number_is_not_passed_over(room):
    export = "ID,Student,Section,HW (1)\n,Points Possible,,{}\n4101.0,Mara Quill,A,\n"
    room.run(room.zip(DOWNLOAD), roster=export.format(""))
    assert "no maximum, so the grades are out of 6" in room.summary.remarks[-1]
    room.run(room.zip(DOWNLOAD), roster=export.format("#REF!"))
    assert not uploads(room) and "#REF!" in room.summary.remarks[-1]
