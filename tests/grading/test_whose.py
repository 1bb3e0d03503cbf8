"""Identity is never guessed: evidence that disagrees is put to the instructor, who answers in whose.csv."""

import random
from contextlib import ExitStack
from itertools import product

import pytest
from classroom import Classroom, contents, notebook, read_csv, zipped

from bdlearn.grading.intake.collecting import portfolios, read_pieces
from bdlearn.grading.intake.matching import Work, match_all
from bdlearn.grading.intake.platforms import Sender
from bdlearn.grading.intake.roster import Roster, Student, read_roster
from bdlearn.grading.intake.whose import WhoseFile
from bdlearn.support.errors import BdlearnError
from bdlearn.support.tabular import Table

FULL, THREE, ONE = notebook(), notebook(rate=5), notebook(years=1)
ROSTER = (
    "id,name,email\n4101,Ann Bell,ab7@example.edu\n4102,Zoe Cole,zc2@example.edu\n"
    "4103,Dana Price,dp1@example.edu\n4104,Ann Müller,am4@example.edu\n"
)
CANVAS = 'Student,ID,Section,HW (1)\nPoints Possible,,,6\n"Bell, Ann",4101,A,\n"Cole, Zoe",4102,A,\n'


@pytest.fixture
def room(tmp_path, monkeypatch):
    return Classroom(tmp_path, monkeypatch)


def enrolled_scores(room, files, roster=ROSTER):
    book = room.run(room.zip(files), roster=roster)
    return {
        name: book[name]["score"]
        for name in ("4101", "4102", "4103", "4104")
        if book.get(name, {}).get("score")
    }


def questions(room):
    path = room.out / "whose.csv"
    return {row["submission"]: row for row in read_csv(path)} if path.exists() else {}


def gradescope(*people):
    index = "".join(
        f"submission_{n}:\n  :submitters:\n  - :name: {name}\n    :sid: '{sid}'\n    :email: {email}\n"
        for n, (name, sid, email) in enumerate(people)
    )
    return {"submission_metadata.yml": index} | {
        f"submission_{n}/a.ipynb": [FULL, ONE][n] for n in range(len(people))
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    "path",
    [
        "4102_Ann_Bell.ipynb",
        "Bell, Ann - 4102 (1).ipynb",
        "AnnBell4102.ipynb",
        "hw1_annbell_04102.ipynb",
        "4102_AnnBellHW1.ipynb",
        "4102_Bell.ipynb",
        "4102_Anne_Belle.ipynb",
        "4102_Bell_Ann_Marie.ipynb",
        "4104_Ann_Bell.ipynb",
        "4102_4101.ipynb",
        "4102_ab7.ipynb",
        "4102 ab7@example.edu.ipynb",
        "zc2@example.edu_Ann_Bell.ipynb",
        "Zoe Cole and Ann Bell.ipynb",
        "4102_Zoe_Cole_4101_Ann_Bell.ipynb",
        "4110_Ann_Bell.ipynb",
        "41011_Ann_Bell.ipynb",
        "410_Ann_Bell.ipynb",
        "Anne Belle.ipynb",
        "4102/Ann_Bell.ipynb",
        "4102/hw/4101.ipynb",
        "Ann Bell/4102.ipynb",
        "4102_Ann_Bell/hw.ipynb",
        "bellann_4102_880_hw.ipynb",
        "Ann Bell_4102_assignsubmission_file/hw.ipynb",
        "HW_zc2_attempt_2031-03-04-21-05-09_hw.ipynb",
        "51001-9200 - 4102_Ann Bell_Mar 4, 2031 905 PM_a.ipynb",
        "51001-9200 - 4110_Ann Bell_Mar 4, 2031 905 PM_a.ipynb",
    ],
)
def test_nobody_gets_the_grade_while_the_evidence_disagrees(room, path):
    files = {path: FULL}
    if "attempt" in path:
        files["HW_zc2_attempt_2031-03-04-21-05-09.txt"] = "Name: Ann Bell (zc2)\n"
    assert enrolled_scores(room, files) == {}
    [question] = questions(room).values()
    assert "4101 (Ann Bell)" in question["could_be"]
    assert "whose.csv" in room.summary.remarks[0]
    assert (
        "may be this student's" in next(row for row in room.rows if row["student"] == "4101")["needs_a_look"]
    )

    room.write("out/whose.csv", f'submission,student\n"{question["submission"]}",4101\n')
    assert enrolled_scores(room, files) == {"4101": "4"}
    assert not any(row["needs_a_look"] for row in room.rows)


@pytest.mark.slow
@pytest.mark.parametrize(
    "path",
    [
        "4102.ipynb",
        "4102_Zoe_Cole.ipynb",
        "cole_zoe_4102 (1).ipynb",
        "ZoeCole4102.ipynb",
        "4102_Zoey_Cole_2031.ipynb",
        "4102_Zoe_Bell.ipynb",
        "4102_Final_Version.ipynb",
        "4102_data.ipynb",
        "s4102.ipynb",
        "ZC2@example.edu.ipynb",
        "Zoe Cole.ipynb",
        "Zoe Cole/hw1_2031.ipynb",
        "4102/Zoe_Cole.ipynb",
        "colezoe_977_880_hw.ipynb",
        "51001-9200 - 4102_Zoe Cole_Mar 4, 2031 905 PM_a.ipynb",
    ],
)
def test_evidence_that_agrees_raises_no_question(room, path):
    assert enrolled_scores(room, {path: FULL}) == {"4102": "4"}
    assert not questions(room) and not any(row["needs_a_look"] for row in room.rows)


@pytest.mark.parametrize(
    ("path", "flag"),
    [
        ("4102_Pat_Stone.ipynb", '"Pat Stone", who is not on the roster'),
        ("colezoe_977_880_Ann_Bell.ipynb", "4101 (Ann Bell)"),
        ("upload 7/Zoe Cole.ipynb", "by part of"),
    ],
)
def test_a_weaker_doubt_is_flagged(room, path, flag):
    assert enrolled_scores(room, {path: FULL}) == {"4102": "4"}
    assert flag in next(row for row in room.rows if row["student"] == "4102")["needs_a_look"]


def test_one_students_slip_does_not_touch_the_others_own_work(room):
    assert enrolled_scores(room, {"4102_Ann_Bell.ipynb": FULL, "4102_Zoe_Cole.ipynb": ONE}) == {"4102": "1"}
    assert enrolled_scores(room, {"4102.ipynb": FULL, "4102_Zoe_Cole.ipynb": ONE}) == {"4102": "1"}
    assert list(questions(room)) == ["'4102"]
    assert enrolled_scores(room, {"4102 (1).ipynb": FULL, "hw_4102.ipynb": ONE}) == {}
    assert enrolled_scores(room, {"4102.ipynb": FULL, "4102_Zoe_Cole.ipynb": FULL}) == {"4102": "4"}
    assert enrolled_scores(room, {f"4102_Ann_Bell_{part}.ipynb": FULL for part in "abc"}) == {}


def test_two_files_with_the_id_and_the_name_are_one_students_attempts(room):
    files = {"4102_Zoe_Cole.ipynb": ONE, "4102_Zoe_Cole (1).ipynb": THREE}
    assert enrolled_scores(room, files) == {"4102": "3"}


def test_a_blind_participants_number_is_not_a_student_number(room):
    assert enrolled_scores(room, {"Participant_4101_assignsubmission_file/a.ipynb": FULL}) == {}
    assert "grading worksheet" in room.summary.remarks[1]


@pytest.mark.parametrize("seed", range(10))
def test_in_a_class_of_near_namesakes_a_slip_in_the_id_never_moves_a_grade(seed):
    rng = random.Random(seed)
    names = rng.sample(
        list(product(["Ann", "Anna", "Zoë", "Li", "Omar"], ["Bell", "Cole", "van Tol", "Wu"])), 15
    )
    students = [Student(str(4100 + n), " ".join(name), row=n) for n, name in enumerate(names)]
    styles = ["{0}_{1}_{2}", "{2}, {1} - {0} (1)", "hw1 {1}{2}{0}", "s{0}-{2}-{1}-final", "{1}.{2}.{0}.2031"]
    authors, slipped = {}, set()
    for student, name in zip(students, names, strict=True):
        typed = rng.choice([student.id, student.id, str(rng.randrange(4100, 4120))])
        sender = Sender(rng.choice([str, str.lower, str.upper])(rng.choice(styles).format(typed, *name)))
        authors[sender] = student
        slipped |= {sender} if typed != student.id else set()
    work = {sender: Work((sender.id,), {"hw1": sender.id}) for sender in authors}
    for sender, match in match_all(Roster(students, "", Table("", [], {}), ""), work, {}).items():
        assert match.students == (() if sender in slipped else (authors[sender],)), sender


def test_words_that_the_whole_class_uses_are_not_evidence(room):
    roster = ROSTER + "2031,Omar Haddad,\n"
    files = {f"{name}_bond_price_2031.ipynb": notebook(note=name) for name in ("4101", "4102", "4104")}
    assert enrolled_scores(room, files, roster) == {"4101": "4", "4102": "4", "4104": "4"}


def test_an_id_that_gradescope_has_wrong(room):
    ann, zoe = ("Ann Bell", "4102", "ab7@example.edu"), ("Zoe Cole", "4102", "zc2@example.edu")
    assert enrolled_scores(room, gradescope(ann, zoe)) == {"4102": "1"}
    assert list(questions(room)) == ["4102 (Ann Bell)"]
    assert enrolled_scores(room, gradescope(ann, zoe), "4101\n4102\n") == {}
    assert enrolled_scores(room, gradescope(("Pat Stone", "4102", "ps@example.edu"))) == {}
    assert room.scores(room.zip(gradescope(ann, zoe))) == {"4102 (Ann Bell)": "4", "4102 (Zoe Cole)": "1"}


def test_work_in_doubt_stays_out_of_the_upload(room):
    enrolled_scores(room, {"bellann_4102_880_a.ipynb": FULL, "colezoe_4102_881_a.ipynb": ONE}, CANVAS)
    upload = read_csv(room.out / "upload-provisional.csv")
    assert [(row["ID"], row["HW (1)"]) for row in upload[1:]] == [("4102", "1")]


def test_answers_and_marks_survive_regrading_and_a_spreadsheet(room):
    files = {"4102_Ann_Bell.ipynb": notebook(essay="Risk."), "007.ipynb": ONE, "pair.ipynb": THREE}
    enrolled_scores(room, files)
    assert list(questions(room)) == ["'007", "4102_Ann_Bell", "pair"]
    room.write("out/marks.csv", "student,exercise,points\n4102_Ann_Bell,hw1.essay,2\n")
    answers = (
        "Submission;Student;could_be;why;asked\n7;nobody;;;\n4102_Ann_Bell.ipynb;Ann Bell;;;by email\n"
        "pair;zc2 + 4103 (Dana Price);;;\ngone;4104;;;\n"
    )
    room.write("out/whose.csv", answers.encode("cp1252"))
    assert enrolled_scores(room, files) == {"4101": "4", "4102": "3", "4103": "3"}
    assert next(row["total"] for row in room.rows if row["student"] == "4101") == "6"
    assert not any(row["needs_a_look"] for row in room.rows)
    assert "does not include: gone" in room.summary.remarks[0]
    before = contents(room.out)
    enrolled_scores(room, files)
    assert contents(room.out) == before and before["whose.csv"] == answers.encode()

    assert enrolled_scores(room, files | {"=1+1.ipynb": FULL})["4101"] == "4"
    rows = read_csv(room.out / "whose.csv", delimiter=";")
    assert [(row["Submission"], row["asked"]) for row in rows[1::3]] == [
        ("4102_Ann_Bell.ipynb", "by email"),
        ("'=1+1", ""),
    ]


def test_an_answer_overrules_a_match_and_can_name_one_file_of_a_folder(room):
    files = {"4102.ipynb": FULL, "4103/a.ipynb": ONE, "4103/b.ipynb": THREE}
    enrolled_scores(room, files)
    room.write("out/whose.csv", "submission,student\n4102,4101\n4103/b.ipynb,4104\n")
    assert enrolled_scores(room, files) == {"4101": "4", "4103": "1", "4104": "3"}


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ("submission,student\na,4110\n", '"4110", which is not on the roster'),
        ("submission,student\na,4101\na,4102\n", "row 3 is a second answer"),
        ("submission,who\na,4101\n", "one headed `student`"),
    ],
)
def test_an_answer_that_would_be_misread_stops_the_run(room, answers, message):
    path = room.write("out/whose.csv", answers)
    with pytest.raises(BdlearnError, match=message):
        enrolled_scores(room, {"a.ipynb": FULL})
    assert path.read_text() == answers and not room.starts


def test_a_folder_for_each_section_is_not_one_student(room):
    files = {
        "A/4101.ipynb": FULL,
        "A/4102.ipynb": ONE,
        "B/week 7/4103/a.ipynb": THREE,
        "B/week 7/4104/a.ipynb": ONE,
    }
    assert enrolled_scores(room, files) == {"4101": "4", "4102": "1", "4103": "3", "4104": "1"}
    assert not questions(room)


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (
            {"4101.ipynb": FULL, "4101.csv": "", "4101_rates.csv": "", "README.md": ""},
            ["4101.csv", "4101_rates.csv"],
        ),
        ({"4101.zip": zipped({"a.ipynb": FULL, "data/x.csv": ""})}, ["data/x.csv"]),
        ({"bellann_4101_880_a.ipynb": FULL, "bellann_4101_881_mine.py": ""}, ["mine.py"]),
        (
            {"all.zip": zipped({"bellann_4101_880_w.zip": zipped({"a.ipynb": FULL, "x.csv": ""})})},
            ["w.zip/x.csv"],
        ),
        ({"colezoe_4102_880_a.ipynb": ONE, "4101/a.ipynb": FULL, "4101/x.csv": ""}, ["x.csv"]),
    ],
)
def test_other_files_stay_with_the_student_under_their_own_names(room, files, names):
    roster = read_roster(room.write("roster.csv", ROSTER))
    with ExitStack() as zips:
        pieces = read_pieces([room.zip(files)], room.sheets, roster, zips, [])
    ann = portfolios(pieces, roster, WhoseFile(room.out))[0]
    assert [piece.hand_in.name for piece in ann.pieces if not piece.sheet] == names


@pytest.mark.parametrize(("name", "waits"), [("visitor", "0"), ("4102_Ann_Bell", "1")])
def test_the_upload_is_provisional_while_a_question_is_open(room, name, waits):
    download = room.zip({"4101.ipynb": FULL, f"{name}.ipynb": THREE})
    assert room.run(download, roster=CANVAS)["4101"]["unmarked"] == waits
    assert [path.name for path in room.out.glob("upload*")] == ["upload-provisional.csv"]
    room.write("out/whose.csv", f"submission,student\n{name},nobody\n")
    room.run(download, roster=CANVAS)
    assert [path.name for path in room.out.glob("upload*")] == ["upload.csv"]
