"""Deadlines, extensions, adjustments and dropped exercises, and the list of totals that a regrade moves."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from classroom import Classroom, contents, notebook, read_csv
from hypothesis import given
from hypothesis import strategies as st

from bdlearn.grading.reports.clock import days_late, read_time, shown, time_late
from bdlearn.support.errors import BdlearnError

LONDON = ZoneInfo("Europe/London")
RULE = 'due = "2031-03-04 23:59"\ntime_zone = "Europe/London"\npenalty_percent = 10\n'
CANVAS = {"quillmara_4101_880_a.ipynb": notebook(), "oteranoe_LATE_4102_881_a.ipynb": notebook(note="mine")}


@pytest.fixture
def room(tmp_path, monkeypatch):
    return Classroom(tmp_path, monkeypatch)


def blackboard(**times):
    return {f"HW_{who}_attempt_{when}_a.ipynb": notebook(note=who) for who, when in times.items()}


def run(room, policy, files, **options):
    room.write("out/policy.toml", policy)
    return room.run(room.zip(files), **options)


def totals(book):
    return {student: row["total"] for student, row in book.items()}


def test_the_penalty_is_worked_out_afresh_and_the_raw_total_stands_apart(room):
    files = blackboard(ann="2031-03-04-23-59-59", bob="2031-03-05-00-00-00", cy="2031-03-06-08-00-00")
    for _ in range(2):
        book = run(room, RULE, files)
        assert totals(book) == {"ann": "4", "bob": "3.4", "cy": "2.8"}
    assert [book["cy"][column] for column in ("score", "raw_total", "late_penalty", "late", "handed_in")] == [
        *("4", "4", "1.2", "yes", "2031-03-06 08:00 GMT")
    ]
    assert "The late penalty is 1.2 points." in room.page("feedback/cy.html")
    assert totals(run(room, "", files)) == dict.fromkeys(book, "4")
    assert len(room.jobs) == 3


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("grace_minutes = 30", ["4", "3.4", "0"]),
        ('per = "once"', ["3.4", "3.4", "3.4"]),
        ('per = "hour"', ["3.4", "2.2", "0"]),
        ("most_percent = 25", ["3.4", "3.4", "2.5"]),
        ("most_percent = 25\nzero_after_days = 7", ["3.4", "3.4", "0"]),
        ('[extensions]\nCY = "20 March 2031"', ["3.4", "3.4", "4"]),
        ("[extensions]\ncy = 2031-03-19T12:00:00", ["3.4", "3.4", "3.4"]),
        ('[handed_in]\ncy = "2031-03-04 18:59 -05:00"', ["3.4", "3.4", "4"]),
        ("[adjustments]\nann = 3\nbob = { points = -9 }", ["6.4", "0", "0"]),
    ],
)
def test_each_rule(room, settings, expected):
    files = blackboard(ann="2031-03-05-00-29-00", bob="2031-03-05-02-30-00", cy="2031-03-20-09-00-00")
    assert list(totals(run(room, RULE + settings, files)).values()) == expected


@pytest.mark.parametrize(
    ("due", "handed_in", "days", "minutes"),
    [
        ("2031-10-25 23:59", "2031-10-26 23:30", 1, 24 * 60 + 31),  # a day of 25 hours
        ("2031-03-29 23:59", "2031-03-30 23:59", 1, 23 * 60),
        ("2031-03-29 23:59", "2031-03-31 00:30", 2, 23 * 60 + 31),
        ("2031-03-30 00:55", "2031-03-30 02:05", 1, 10),
        ("2031-06-01 23:59", "2031-06-01 23:10:00.000000000 Z", 1, 11),
    ],
)
def test_the_day_that_the_clocks_change(due, handed_in, days, minutes):
    times = read_time(handed_in, LONDON), read_time(due, LONDON)
    assert (days_late(*times), time_late(*times)) == (days, timedelta(minutes=minutes))


@given(st.datetimes(datetime(2020, 1, 1), datetime(2040, 1, 1)), st.integers(1, 10**5))
def test_lateness_is_the_time_that_passed_in_any_season(start, minutes):
    due = start.replace(tzinfo=UTC)
    times = (due + timedelta(minutes=minutes)).astimezone(LONDON), due.astimezone(LONDON)
    assert time_late(*times) == timedelta(minutes=minutes)
    assert abs(days_late(*times) - minutes / 1440 - 0.5) <= 0.5 + 1 / 24


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [
        "Tuesday, 4 March 2031, 9:05 PM",
        "Dienstag, 4. März 2031, 21:05",
        "mardi 4 mars 2031, 21:05",
        "martes, 4 de marzo de 2031, 21:05",
        "Mar 4, 2031 9:05 PM",
        "2031/03/04 21:05",
        "2031-03-04 21:05:09.123456 UTC",
        "2031-03-04 13:05:09.123456 America/Los_Angeles",
        "2031-03-04T13:05:09-08:00",
    ],
)
def test_times_as_platforms_write_them(text):
    assert shown(read_time(text, LONDON)) == "2031-03-04 21:05 GMT"


@pytest.mark.slow
@pytest.mark.parametrize(
    "text", ["", "-", "04/03/2031 21:05", "4 March", "2031-03-04 midnight", "tomorrow", "2031-02-30", "2031"]
)
def test_an_unclear_time_is_no_time(text):
    assert read_time(text, LONDON) is None


@pytest.mark.slow
def test_moodle_times_come_from_the_worksheet_and_a_bonus_stops_at_its_maximum(room):
    worksheet = (
        "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission),Last modified (grade)\n"
        'Participant 1,Ann Bell,Submitted for grading - 1 day late,,12,"Thursday, 6 March 2031, 9:05 AM",-\n'
        'Participant 2,Zoe Cole,Submitted for grading,,12,"Wednesday, 5 March 2031, 9:05 AM",-\n'
    )
    files = {
        f"{who}_assignsubmission_file/a.ipynb": notebook(note=who) for who in ("Ann Bell_1", "Zoe Cole_2")
    }
    bonus = '[adjustments]\n"Zoe Cole" = 5\n'
    book = run(room, RULE + bonus, files, roster=worksheet)
    # Moodle may have given Zoe an extension, so her total waits.
    assert (book["1"]["needs_a_look"], "platform says on time" in book["2"]["needs_a_look"]) == ("", True)
    assert [line["Grade"] for line in read_csv(room.out / "upload-provisional.csv")] == ["5.6"]
    assert "not final" in room.page("feedback/2.html")
    book = run(room, RULE + bonus + '[handed_in]\n2 = "2031-03-05 09:05"', files, roster=worksheet)
    assert totals(book) == {"1": "2.8", "2": "8.4"}
    assert [line["Grade"] for line in read_csv(room.out / "upload.csv")] == ["5.6", "12"]


def test_gradescope_and_nbgrader_times_keep_their_own_zone(room):
    index = "s_1:\n  :submitters:\n  - :sid: '7'\n  :created_at: 2031-03-04 16:30:00.000000000 -08:00\n"
    assert totals(run(room, RULE, {"submission_metadata.yml": index, "s_1/a.ipynb": notebook()})) == {
        "7": "3.4"
    }
    tree = {f"{who}/hw1/a.ipynb": notebook(note=who) for who in ("ann", "bob")}
    tree["ann/hw1/timestamp.txt"] = "2031-03-06 00:00:01.123456 UTC\n"
    assert totals(run(room, RULE, tree)) == {"ann": "2.8", "bob": "4"}
    assert "Counted 1 submission as on time" in " ".join(room.summary.remarks)


def test_canvas_says_only_late_so_the_total_waits_for_the_time(room):
    export = "Student,ID,Section,HW (1)\nPoints Possible,,,6\nMara Quill,4101,A,\nNoe Otera,4102,A,\n"
    book = run(room, RULE, CANVAS, roster=export)
    assert [(row["total"], row["unmarked"]) for row in book.values()] == [("4", "0"), ("4", "1")]
    assert "late, but not when" in book["4102"]["needs_a_look"]
    assert not (room.out / "upload.csv").exists()
    run(room, RULE + '[handed_in]\n4102 = "2031-03-05 09:00"', CANVAS, roster=export)
    assert [line["HW (1)"] for line in read_csv(room.out / "upload.csv")] == ["6", "4", "3.4"]
    assert totals(run(room, RULE + 'per = "once"', CANVAS)) == {"4101": "4", "4102": "3.4"}


@pytest.mark.slow
@pytest.mark.parametrize("text", ["2031-03-04 noon", "4 March 2031, 12 p.m.", "March 4, 2031 at 12pm"])
def test_a_time_of_day_in_words_is_not_taken_for_the_end_of_the_day(text):
    assert shown(read_time(text, LONDON)) == "2031-03-04 12:00 GMT"


@pytest.mark.parametrize("who", ["Noe Otera", "otera, noé", "no7", "NO7@example.edu"])
def test_a_student_is_named_as_people_write_names(room, who):
    roster = 'id,name,email\n4101,"Quill, Mara",mq1@example.edu\n4102,"Otera, Noé",no7@example.edu\n'
    assert totals(run(room, f'[adjustments]\n"{who}" = 1', CANVAS, roster=roster)) == {
        "4101": "4",
        "4102": "5",
    }


def test_a_shared_name_fits_no_one_student_and_a_groups_name_fits_its_members(room):
    roster = "id,name,group\n1,Ann Bell,Owls\n2,Ann Bell,Owls\n"
    files = {"Owls.ipynb": notebook()}
    assert totals(run(room, "[adjustments]\nOwls = 1", files, roster=roster)) == {"1": "5", "2": "5"}
    with pytest.raises(BdlearnError, match=r"could be 1 \(Ann Bell\) or 2"):
        run(room, '[adjustments]\n"Ann Bell" = 1', files, roster=roster)


def test_last_years_due_time_does_not_fail_the_class(room):
    files = blackboard(**dict.fromkeys("abcde", "2032-03-04-12-00-00"))
    with pytest.raises(BdlearnError, match="the whole class is months late"):
        run(room, RULE, files)
    assert not (room.out / "gradebook.csv").exists()


def test_a_folder_of_late_work_alone_can_be_graded(room):
    book = run(room, RULE, blackboard(**dict.fromkeys("abcde", "2031-03-05-12-00-00")))
    assert set(totals(book).values()) == {"3.4"}
    assert any("Every submission is late" in remark for remark in room.summary.remarks)


def test_a_total_given_by_hand_is_the_last_word(room):
    room.write("out/marks.csv", "student,exercise,points\nbob,total,5\n")
    book = run(room, RULE, blackboard(bob="2031-03-09-00-00-00"))
    assert (book["bob"]["total"], book["bob"]["late_penalty"]) == ("5", "")
    assert "no late penalty" in book["bob"]["needs_a_look"]


def test_a_dropped_exercise_counts_for_nobody_and_waits_for_no_mark(room):
    files = {"ann.ipynb": notebook(essay="Risk."), "bob.ipynb": notebook(rate=5)}
    book = run(room, 'drop = ["hw1.rate", "hw1.essay"]', files)
    assert [(r["total"], r["max_total"], r["unmarked"], r["hw1.rate"]) for r in book.values()] == [
        ("3", "3", "0", "")
    ] * 2
    assert "Dropped for everyone" in room.page("feedback/bob.html")


def test_each_of_several_assignments_has_its_own_rules(room):
    files = {f"{who}/{name}.ipynb": notebook(name, note=who) for who in "ab" for name in ("hw1", "hw2")}
    run(room, "[hw2.adjustments]\na = -1", files)
    assert [row["total"] for row in room.rows] == ["4", "3", "4", "4"]
    with pytest.raises(BdlearnError, match="which assignment"):
        run(room, "[adjustments]\na = -1", files)


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        ('due = "2031-03-04"', "needs a `time_zone`"),
        ("penalty_percent = 10", "needs a `due`"),
        (RULE.replace("Europe/London", "London"), "not a time zone"),
        (RULE.replace("2031-03-04 23:59", "2031-10-26 01:30"), "the clocks change"),
        (RULE.replace("2031-03-04 23:59", "2031-03-30 01:30"), "the clocks change"),
        (RULE.replace("= 10", "= 0.1"), "in per cent"),
        (RULE.replace("= 10", '= "10%"'), "must be a number"),
        (RULE.replace('"', "“"), "straight"),
        (RULE + "grace = 5", "no setting `grace`"),
        (RULE + "[extension]\n4101 = 2031-03-09", r"\[extension\]"),
        (RULE + '[extensions]\n4109 = "2031-03-09"', "fits nobody"),
        (RULE + '[extensions]\n4101 = "2031-03-09"\n04101 = "2031-03-10"', "4101 twice"),
        (RULE + '[extensions]\n4101 = "2031-03-09"\n4101 = "2031-03-10"', "is there twice"),
        (RULE + '[extensions]\n4101 = "2030-03-09"', "ends before `due`"),
        (RULE + '[extensions]\nn.otera = "2031-03-09"', "the whole id"),
        (RULE + "most_percent = 0.5", "`most_percent` is in per cent"),
        (RULE.replace("Europe/London", "EST"), "write a place"),
        pytest.param(RULE.replace("23:59", "23:59 IST"), "no name of a zone", marks=pytest.mark.slow),
        ("[adjustments]\n4101 = 20", "more than the whole assignment"),
        ("[adjustments]\nn.otera = 1", "write the adjustment as"),
        ('[adjustments]\ndrop = ["hw1.rate"]', "Move it above"),
        ('drop = ["hw1.rat"]', "not one of: hw1.rate"),
        ('drop = ["hw1.rate", "hw1.years", "hw1.essay"]', "drops every exercise"),
    ],
)
def test_a_slip_in_the_policy_is_named_and_changes_no_grade(room, policy, cause):
    run(room, "", CANVAS)
    before = room.page("gradebook.csv")
    with pytest.raises(BdlearnError, match=cause):
        run(room, policy, CANVAS)
    assert room.page("gradebook.csv") == before


def test_the_offered_policy_changes_nothing_and_works_once_uncommented(room):
    files = {f"x_{who}_880_a.ipynb": notebook(note=who) for who in ("4101", "4102", "4103")}
    assert set(totals(room.run(room.zip(files))).values()) == {"4"}
    lines = room.page("policy.toml").replace("homework_1.risk", "hw1.essay").splitlines()[1:]
    book = run(room, "\n".join(line.removeprefix("# ") for line in lines), files)
    assert totals(book) == {"4101": "4", "4102": "3.6", "4103": "2.5"}
    assert "The figures have no titles." in room.page("feedback/4103.html")


def test_a_regrade_lists_whose_total_moved_and_why(room):
    files = blackboard(ann="2031-03-04-12-00-00", bob="2031-03-05-12-00-00", cy="2031-03-04-12-00-00")
    run(room, "", files)
    assert not (room.out / "changes.csv").exists()
    files["HW_cy_attempt_2031-03-04-13-00-00_a.ipynb"] = notebook(rate=5)
    run(room, RULE, files)
    assert "  bob: from 4 of 6 to 3.4 of 6. The late penalty went from 0 to 0.6." in room.summary.remarks
    room.write("out/marks.csv", "student,exercise,points\nann,hw1.years,1\n")
    run(room, RULE, files)
    assert [(c["regrade"], c["student"], c["why"]) for c in read_csv(room.out / "changes.csv")] == [
        ("1", "bob", "The late penalty went from 0 to 0.6."),
        ("1", "cy", "Another notebook counts. hw1.rate went from 1 to 0, in that notebook."),
        ("2", "ann", "hw1.years went from 3 to 1, by marks.csv."),
    ]
    before = contents(room.out)
    run(room, RULE, files)
    assert contents(room.out) == before


def test_a_first_mark_is_listed_only_beside_another_change(room):
    files = {f"{who}.ipynb": notebook(essay=who) for who in ("ann", "bob")}
    run(room, "", files)
    room.write("out/marks.csv", "student,exercise,points\nann,hw1.essay,2\nbob,hw1.essay,2\n")
    run(room, "[adjustments]\nbob = -1", files)
    assert [
        (c["student"], c["before"], c["after"], c["why"]) for c in read_csv(room.out / "changes.csv")
    ] == [("bob", "4 of 6", "5 of 6", "The adjustment went from 0 to -1. hw1.essay was marked 2.")]
