"""Whose work is which: folders, zips, each platform's names, and the roster."""

import io
import unicodedata
import zipfile

import pytest
from classroom import HW1, UNRELATED, Classroom, notebook, zipped

from bdlearn.grading.intake import sources
from bdlearn.support.errors import BdlearnError

FULL, THREE, ONE = notebook(), notebook(rate=5), notebook(years=1)


@pytest.fixture
def room(tmp_path, monkeypatch):
    return Classroom(tmp_path, monkeypatch)


LAYOUTS = {
    "flat": (
        {"hw (1).ipynb": FULL, "007.IPYNB": THREE, "a.b.ipynb.txt": ONE, "pia.pdf": "", "README.md": ""},
        {"hw (1)": "4", "007": "3", "a.b": "1", "pia": "no notebook"},
    ),
    "a folder each": (
        {
            "mara/deep/hw.ipynb": THREE,
            "mara/.ipynb_checkpoints/hw-checkpoint.ipynb": FULL,
            "__MACOSX/mara/._hw.ipynb": "junk",
            "Noé/work.zip": zipped({"hw/hw.ipynb": ONE}),
        },
        {"mara": "3", "Noé": "1"},
    ),
    "nbgrader": (
        {"submitted/mara/hw1/a.ipynb": FULL, "submitted/noe/hw1/a.ipynb": ONE},
        {"mara": "4", "noe": "1"},
    ),
    "names that only look like Canvas's": (
        {f"hw_2031_10{n}_x.ipynb": FULL for n in range(4)} | {"4101_07_training.ipynb": ONE},
        {f"hw_2031_10{n}_x": "4" for n in range(4)} | {"4101_07_training": "1"},
    ),
    "Canvas": (
        {
            "quillmara_4101_880231_07_training.ipynb": FULL,
            "quillmara_4105_880232_hw_2031_555_1.ipynb": THREE,
            "oteranoé_LATE_4102_880377_hw1-2.ipynb": THREE,
            "vantolpia_4103_880402_all.zip": zipped({"my_hw_1 (1).ipynb": ONE}),
            "team_3_4106_880403_hw1.ipynb": ONE,
            "anon_k7Qx2_880410_hw1.ipynb": FULL,
            "LATE_anon_p9Zt4_880411_hw1.ipynb": ONE,
            "reedtomas_4104_text.html": "<p>sorry</p>",
        },
        {"4101": "4", "4105": "3", "4102": "3", "4103": "1", "4106": "1", "4104": "no notebook"}
        | {"anon_k7Qx2": "4", "anon_p9Zt4": "1"},
    ),
    "Moodle": (
        {
            "Mara Quill_7001_assignsubmission_file/hw1.ipynb": FULL,
            "Noé Otera_7002_assignsubmission_file_/drafts/hw1.ipynb": THREE,
            "Pia van Tol_7003_assignsubmission_file_my_hw1.ipynb": ONE,
            "Participant_7004_assignsubmission_onlinetext/onlinetext.html": "",
            "Default group_assignsubmission_file/hw1.ipynb": ONE,
        },
        {"7001": "4", "7002": "3", "7003": "1", "7004": "no notebook", "Default group": "1"},
    ),
    "Blackboard": (
        {
            "HW_1_mquill_attempt_2031-03-04-21-05-09_hw1.ipynb": FULL,
            "HW_1_m_tol_attempt_2031-03-04-21-05-09_hw1.ipynb": THREE,
            "HW_1_m_tol_attempt_2031-03-04-21-05-09.txt": "Name: Mia Tol (m_tol)\r\nAssignment: HW_1\r\n",
            "HW_1_p_tol_attempt_2031-03-05-00-10-44_my_hw1.ipynb": ONE,
            "HW_1_n.otera_attempt_2031-03-05-00-10-44.txt": "Name: Noé Otera (n.otera)\n",
        },
        {"mquill": "4", "m_tol": "3", "p_tol": "1", "n.otera": "no notebook"},
    ),
    "Brightspace": (
        {
            "51001-9200 - Mara Quill - Mar 4, 2031 905 PM - hw1.ipynb": FULL,
            "51002-9200 - Noé Otera-Lind - Mar 4, 2031 1147 PM/hw1 - Copy.ipynb": THREE,
            "51003-9200 - Pia van Tol - 5 mars 2031 947/hw1.ipynb": ONE,
            "index.html": "",
        },
        {"51001": "4", "51002": "3", "51003": "1"},
    ),
    "Gradescope": (
        {
            "assignment_7_export/submission_metadata.yml": (
                "submission_1:\n  :submitters:\n  - :name: Mara Quill\n    :sid: 004101\n"
                "  - :name: Noé Otera\n    :email: noe@example.edu\n  :created_at: 2031-03-04 21:05:09.0 Z\n"
            ),
            "assignment_7_export/submission_1/hw1.ipynb": THREE,
            "assignment_7_export/submission_2/hw1.ipynb": ONE,
        },
        {"004101": "3", "noe@example.edu": "3", "submission_2": "1"},
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("form", ["folder", "zip", "zipped folder"])
def test_every_layout_finds_its_students(room, layout, form):
    files, expected = LAYOUTS[layout]
    if form == "zipped folder":
        files = {f"week 7/{name}": content for name, content in files.items()}
    assert room.scores(room.folder(files) if form == "folder" else room.zip(files)) == expected


def test_a_download_split_over_zips_and_a_file_added_by_hand(room):
    parts = {
        f"part {n}.zip": zipped({f"5100{n}-9200 - Kim {n} - Mar 4, 2031 905 PM - a.ipynb": ONE})
        for n in (1, 2)
    }
    folder = room.folder(parts | {"emailed.ipynb": FULL})
    assert room.scores(folder) == {"51001": "1", "51002": "1", "emailed": "4"}


def test_late_flag_is_filled_only_where_known(room):
    download = room.zip({"a_LATE_101_900_x.ipynb": FULL, "b_102_901_x.ipynb": FULL})
    book = room.run(download, room.write("c.ipynb", FULL))
    assert {name: row["late"] for name, row in book.items()} == {"101": "yes", "102": "no", "c": ""}


def test_four_ways_to_have_no_grade_are_told_apart_and_none_is_a_zero(room):
    blank = notebook(rate=..., years=..., warm_up=...)
    folder = room.folder(
        {"cut/a.ipynb": FULL[:200], "pdf/a.pdf": "", "other/a.ipynb": UNRELATED, "blank/a.ipynb": blank}
    )
    (folder / "empty").mkdir()
    assert room.scores(folder, roster="id\ncut\npdf\nother\nblank\nempty\nabsent\n") == {
        "cut": "unreadable",
        "pdf": "no notebook",
        "empty": "no notebook",
        "other": "not recognised",
        "absent": "nothing handed in",
        "blank": "0",
    }
    assert {(row["assignment"], row["max_score"]) for row in room.rows} == {("hw1", "4")}
    assert [row["student"] for row in room.rows if row["total"]] == ["blank"]
    assert "truncated" in room.page("feedback/cut.html")


def test_of_several_notebooks_the_best_counts_and_the_feedback_says_which(room):
    folder = room.folder({"mara/a.ipynb": ONE, "mara/hw (1).ipynb": THREE, "mara/z.ipynb": UNRELATED})
    [row] = room.run(folder).values()
    assert (row["score"], row["file"]) == ("3", "hw (1).ipynb")
    assert "Graded hw (1).ipynb, and not a.ipynb" in room.page("feedback/mara.html")
    assert row["needs_a_look"]


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("HW_mq_attempt_2031-03-04-21-05-09_z.ipynb", "HW_mq_attempt_2031-03-05-08-00-00_a.ipynb"),
        ("1-2 - Mara - Mar 4, 2031 905 PM - a.ipynb", "1-2 - Mara - Mar 4, 2031 1147 PM - a.ipynb"),
        ("1-2 - Mara - Mar 31, 2031 9:05 PM/a.ipynb", "1-2 - Mara - Apr 1, 2031 9:05 AM/a.ipynb"),
    ],
)
def test_the_latest_readable_attempt_counts(room, earlier, later):
    assert list(room.scores(room.zip({earlier: FULL, later: ONE})).values()) == ["1"]
    [row] = room.run(room.zip({earlier: FULL, later: "{"})).values()
    assert row["score"] == "4" and "Could not read" in row["needs_a_look"]


def test_a_flat_folder_may_mix_assignments(room):
    files = {
        "s101_a.ipynb": FULL,
        "s101_b.ipynb": notebook("hw2", rate=5),
        "s102.ipynb": notebook("hw2"),
        "s103.ipynb": ONE,
    }
    room.run(room.folder(files), roster="id\ns101\ns102\ns103\n")
    assert [(row["student"], row["assignment"], row["score"] or row["status"]) for row in room.rows] == [
        ("s101", "hw1", "4"),
        ("s101", "hw2", "3"),
        ("s102", "hw1", "nothing handed in"),
        ("s102", "hw2", "4"),
        ("s103", "hw1", "1"),
        ("s103", "hw2", "nothing handed in"),
    ]
    assert "Interest, hw1" in room.page("feedback/s101.html") and "Interest, hw2" in room.page(
        "feedback/s101.html"
    )


def test_one_wrong_file_leaves_nobody_else_missing(room):
    folder = room.folder({"a.ipynb": FULL, "b.ipynb": THREE, "c.ipynb": ONE, "d.ipynb": notebook("hw2")})
    room.run(folder, roster="id\na\nb\nc\nd\n")
    assert [(row["student"], row["assignment"]) for row in room.rows if not row["score"]] == [("d", "hw1")]
    assert room.scores(folder, assignment=HW1)["d"] == "not recognised"


def test_the_same_file_name_in_two_folders_is_two_students(room):
    first, second = room.write("monday/hw.ipynb", FULL), room.write("friday/hw.ipynb", ONE)
    expected = {"monday/hw": "4", "friday/hw": "1"}
    assert room.scores(first, second) == room.scores(first.parent, second.parent, first.parent) == expected


def test_awkward_names_stay_text_and_get_a_page_each(room):
    names = ["=1+1", "<b>x<b>", "<b>x>b>", "Noé", "Ann", "ann", "007", "7", "CON", "x" * 300, "x" * 301]
    files = {
        f"{unicodedata.normalize('NFD', n)}.ipynb": notebook(essay=f"essay {i}.") for i, n in enumerate(names)
    }
    book = room.run(room.zip(files))
    assert set(book) == {"'=1+1", *names[1:]}
    assert len({row["feedback"].casefold() for row in room.rows}) == len(names)
    for index, name in enumerate(["'=1+1", *names[1:]]):
        assert f"essay {index}." in room.page(book[name]["feedback"])
    for page in ("report.html", "marking.html", book["<b>x<b>"]["feedback"]):
        assert "<b>x" not in room.page(page) and "&lt;b&gt;x" in room.page(page)


def test_a_zip_that_does_not_declare_its_utf8_names(room):
    assert room.scores(
        room.write("mac.zip", zipped({"Noxx.ipynb": FULL}).replace(b"Noxx", "Noé".encode()))
    ) == {"Noé": "4"}


@pytest.mark.parametrize("name", ["../evil.ipynb", "..\\evil.ipynb", "/evil.ipynb", "evil/../../x.ipynb"])
def test_an_entry_that_points_outside_is_refused_alone(room, name):
    book = room.run(room.zip({name: FULL, "mara.ipynb": FULL, "../note.txt": ""}))
    assert (book["evil"]["status"], book["mara"]["score"]) == ("unreadable", "4")
    assert "points outside the zip" in book["evil"]["needs_a_look"]
    assert "Left out note.txt" in room.page("report.html")
    assert sorted(path.name for path in room.root.iterdir()) == ["download.zip", "out"]


def test_an_entry_past_the_size_limit_is_refused_without_unpacking(room, monkeypatch):
    monkeypatch.setattr(sources, "MAX_FILE_BYTES", 1_000_000)
    big = FULL + b" " * 3_000_000
    book = room.run(room.zip({"big.ipynb": big, "inner.zip": zipped({"a.ipynb": big}), "mara.ipynb": FULL}))
    assert book["mara"]["score"] == "4"
    assert all(
        "It holds 3 MB, and the limit is 1 MB" in book[name]["needs_a_look"] for name in ("big", "inner")
    )


def test_an_entry_that_understates_its_size_or_is_packed_oddly_is_refused(room):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("liar.ipynb", FULL + b" " * 1_000_000)
        archive.getinfo("liar.ipynb").file_size = 10
        archive.writestr("odd.ipynb", FULL, zipfile.ZIP_BZIP2)
        archive.writestr("torn.zip", zipped({"a.ipynb": FULL})[:50])
    assert set(room.scores(room.write("a.zip", buffer.getvalue())).values()) == {"unreadable"}
    assert len(room.rows) == 3


def test_a_link_to_a_classmates_notebook_is_not_followed(room):
    folder = room.folder({"mara.ipynb": FULL})
    try:
        (folder / "copycat.ipynb").symlink_to(folder / "mara.ipynb")
    except OSError:
        pytest.skip("Windows allows links to administrators only")
    assert room.scores(folder) == {"mara": "4", "copycat": "unreadable"}


def test_sources_that_hold_nothing_are_refused_and_write_nothing(room):
    for source, message in [
        (room.root / "typo", "does not exist"),
        (room.folder({}), "no submissions"),
        (room.write("cut.zip", zipped({"a.ipynb": FULL})[:99]), "cut short"),
    ]:
        with pytest.raises(BdlearnError, match=message):
            room.run(source)
    assert not room.out.exists()


def test_a_plain_roster_is_joined_by_name_and_strangers_are_still_graded(room):
    download = room.zip(
        {
            "vantolpia_4103_880_a.ipynb": FULL,
            "oteranoé_4102_881_a.ipynb": THREE,
            "visitor_555_882_a.ipynb": ONE,  # Canvas's number for a stranger is also Mara's student number
        }
    )
    roster = "Student number,First name,Last name\n001,Pia,van Tol\n002,Noe,Otera\n555,Mara,Quill\n"
    scores = room.scores(download, roster=roster)
    assert scores == {"001": "4", "002": "3", "555": "nothing handed in", "555 (not on the roster)": "1"}
    assert "Matches nobody on the roster" in room.page("report.html")


def test_a_full_name_within_a_files_name_is_matched_and_flagged(room):
    download = room.zip({"Noe Otera hw (1).ipynb": FULL, "Mara hw.ipynb": ONE})
    book = room.run(download, roster="id,name\n1,Noe Otera\n2,Mara Quill\n")
    assert book["1"]["score"] == "4" and "by part of" in book["1"]["needs_a_look"]
    assert book["2"]["status"] == "nothing handed in"


def test_namesakes_are_never_guessed_at(room):
    download = room.zip({"leesam_101_880_a.ipynb": FULL, "leesam_102_881_a.ipynb": ONE})
    missing = "nothing handed in"
    assert room.scores(download, roster="id,name\nA,Sam Lee\n") == {"101": "4", "102": "1", "A": missing}
    book = room.run(download, roster="id,name\nA,Sam Lee\nB,Sam Lee\n")
    assert "A (Sam Lee) or B (Sam Lee)" in book["101"]["needs_a_look"]
    assert book["A"]["status"] == book["B"]["status"] == missing
    assert room.scores(download, roster="id,name\n101,Sam Lee\n102,Sam Lee\n") == {"101": "4", "102": "1"}


def test_a_likeness_never_takes_the_place_of_an_exact_id(room):
    files = {
        "bob.ipynb": ONE,
        "bob_smith.ipynb": FULL,
        "BOB.ipynb": FULL,
        "0042.ipynb": THREE,
        "hw1-n.otera.ipynb": FULL,
    }
    scores = room.scores(room.zip(files), roster="bob\n42\nn.otera\n")
    assert scores == {"bob": "1", "bob_smith": "4", "BOB": "4", "42": "3", "n.otera": "4"}


def test_a_group_shares_its_grade_and_its_number_is_not_taken_for_a_student(room):
    download = room.zip({"Team A_3_assignsubmission_file/a.ipynb": THREE})
    roster = (
        "Identifier,Full name,Group,Grade\nPerson 1,Al,Team A,\nPerson 2,Bo,Team A,\nPerson 3,Cy,Team B,\n"
    )
    assert room.scores(download, roster=roster) == {"1": "3", "2": "3", "3": "nothing handed in"}
    assert not any(row["needs_a_look"] for row in room.rows)
    assert (
        room.scores(download, roster="Identifier,Full name,Grade\nParticipant 3,Cy,\n")["3"]
        == "nothing handed in"
    )


def test_the_very_same_file_from_two_students_is_flagged(room):
    book = room.run(room.folder({"a.ipynb": FULL, "b.ipynb": FULL, "c.ipynb": notebook(note="mine")}))
    assert [name for name, row in book.items() if "same file" in row["needs_a_look"]] == ["a", "b"]


@pytest.mark.parametrize(
    ("roster", "message"),
    [
        ("id,name\n1,Al\n1,Bo\n", "rows 2 and 3 are both 1"),
        ("name\nSam Lee\nSam Lee\n", "rows 2 and 3"),
        ("id\n1.23457E+11\n", "row 2: a spreadsheet has rounded"),
        ("who,what\n1,Al\n", "no column headed"),
        ("id,name\n", "lists no students"),
    ],
)
def test_a_roster_in_doubt_is_refused_before_grading(room, roster, message):
    with pytest.raises(BdlearnError, match=message):
        room.run(room.folder({"1.ipynb": FULL}), roster=roster)
    assert not room.starts
