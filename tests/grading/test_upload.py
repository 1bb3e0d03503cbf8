"""The platform's export comes back with one column filled."""

import pytest
from classroom import Classroom, notebook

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
    assert uploads(room) == {"upload.csv": [header, possible.strip(), *rows]}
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
