"""What the marking page's server lets in, saves and refuses."""

import json
import re
import threading
from http.client import HTTPConnection
from pathlib import Path

import pytest
from classroom import Classroom, notebook, read_csv, zipped
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bdlearn.checking.verdict import Verdict
from bdlearn.cli import main
from bdlearn.grading.intake.roster import Student
from bdlearn.grading.marking.desk import Desk
from bdlearn.grading.marking.following import Follower
from bdlearn.grading.marking.hiding import WITHHELD, masked, without_names
from bdlearn.grading.marking.server import Server
from bdlearn.grading.marking.showing import work_reply
from bdlearn.grading.reports.choosing import RULE
from bdlearn.grading.reports.gradebook import Row
from bdlearn.grading.reports.marks import Mark
from bdlearn.grading.reports.output import Output
from bdlearn.grading.reports.result_store import ResultStore
from bdlearn.grading.scoring.identity import Identity
from bdlearn.grading.scoring.results import AnswerResult, NotebookResult
from bdlearn.grading.scoring.scorer import better_reading
from bdlearn.support.errors import BdlearnError

RELEASED = "student,name,exercise,points,out_of,comment,answer,note,assignment,marked_for,format\n"
BLANK = Mark()


@pytest.fixture
def room(tmp_path, monkeypatch):
    room = Classroom(tmp_path, monkeypatch)
    room.work = room.folder({"007.ipynb": notebook(essay="Risk."), "Noé.ipynb": notebook(essay="Luck.")})
    room.run(room.work)
    return room


@pytest.fixture
def desk(room):
    return Desk(Output(room.out), "salt")


def give(desk, mark, seen=BLANK, student=0, exercise="hw1.essay"):
    row = desk.state("", False)["rows"][student]
    return desk.give(row["key"], exercise, mark, seen=seen, work=row["work"], confirm=True)


def cells(room, name, **options):
    return [line[name] for line in read_csv(room.out / "marks.csv", **options)]


def test_only_the_token_and_this_computers_name_get_in(room):
    def fetch(method, path, body=None, **headers):
        connection = HTTPConnection("127.0.0.1", server.server_port)
        connection.request(method, path, body, headers)
        return connection.getresponse()

    with Server(room.out) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        home, asked = f"/{server.token}/", json.dumps({"known": "", "hide": False})
        assert "default-src 'none'" in fetch("GET", home).headers["Content-Security-Policy"]
        assert len(json.load(fetch("POST", f"{home}state", asked))["rows"]) == 2
        refused = [
            fetch("GET", "/"),
            fetch("POST", "/wrong/state", asked),
            fetch("GET", home, Host="another.invalid"),
            fetch("GET", f"{home}../marks.csv"),
            fetch("POST", f"{home}give", "[]"),
        ]
        assert [response.status for response in refused] == [403, 403, 403, 404, 400]
        with pytest.raises(BdlearnError, match="Choose another"):
            Server(room.out, server.server_port)
        server.shutdown()


def test_another_folder_gets_the_command_to_run(room, capsys):
    (room.out / ".bdlearn-grading/class.json").unlink()  # as earlier releases left it
    for folder in (room.out, room.work, room.root / "nowhere", room.out / "marks.csv"):
        assert main(["mark", str(folder), "--no-browser"]) == 1
        assert "Run `bdlearn grade SUBMISSIONS --out" in capsys.readouterr().err
    assert not (room.work / ".bdlearn-grading").exists()


def test_a_released_file_keeps_its_marks_columns_and_separator(room):
    text = f"Week 1\n{RELEASED[:-1]},mine\n'007,,hw1.essay,1,2,Fair,Risk.,,hw1,x456e1b3bf0,1,kept\n"
    room.write("out/marks.csv", text.replace(",", ";"))
    desk = Desk(Output(room.out), "salt")
    assert give(desk, Mark("1.125", ticks="line1"), student=1)["mark"]["points"] == "1.125"
    title, _, first, second = room.page("marks.csv").splitlines()
    assert (title[1:], first) == ("Week 1", text.splitlines()[2].replace(",", ";") + ";")
    assert ";1,1250;" in second
    assert [row["total"] for row in room.run(room.work).values()] == ["5", "5.125"]


@pytest.mark.slow
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(comment=st.text(st.sampled_from("a'=-@,;\" \t\r\n\0é") | st.characters(codec="utf-8"), max_size=12))
def test_a_comment_reads_back_from_the_file_as_the_page_was_told(room, desk, comment):
    room.write("out/marks.csv", RELEASED)
    told = give(desk, Mark("1", comment))["mark"]
    assert list(Desk(Output(room.out), "salt").state("", False)["marks"].values()) == [told]


@pytest.mark.parametrize(
    "mark", [Mark("2.5"), Mark("-1"), Mark("nan"), Mark("1,200"), Mark("1", "x" * 10_001)]
)
def test_a_bad_mark_is_refused(room, desk, mark):
    assert give(desk, mark).keys() == {"refused"} and cells(room, "points") == ["", ""]


def test_a_mark_for_work_or_over_a_mark_that_the_page_has_not_seen_is_a_conflict(room, desk):
    give(desk, Mark("2"))
    assert give(desk, Mark("1"))["conflict"] == "mark"
    assert "conflict" not in give(desk, Mark("2"))  # the same again, after a lost reply
    row = desk.state("", False)["rows"][1]
    room.write("handed_in/Noé.ipynb", notebook(essay="Skill."))
    room.run(room.work)
    reply = desk.give(row["key"], "hw1.essay", Mark("1"), seen=BLANK, work=row["work"], confirm=True)
    assert reply["conflict"] == "work" and cells(room, "points") == ["2", ""]


def test_two_rows_that_disagree_are_settled_together(room, desk):
    room.write("out/marks.csv", "student,exercise,points\n007,hw1.essay,1\n7,hw1.essay,2\n")
    [mark] = desk.state("", False)["marks"].values()
    assert mark["points"] == "1 or 2" and "different marks" in mark["problem"]
    assert not give(desk, Mark("1.5"), Mark("1 or 2"))["mark"]["problem"]
    assert room.run(room.work)["007"]["total"] == "5.5"


def test_a_locked_or_missing_file_is_not_called_saved(room, desk, monkeypatch):
    def locked(*paths):
        raise PermissionError

    give(desk, Mark("1"))
    with monkeypatch.context() as patch, pytest.raises(BdlearnError, match="open in a spreadsheet"):
        patch.setattr(Path, "replace", locked)
        give(desk, Mark("2"), student=1)
    assert [mark["points"] for mark in desk.state("", False)["marks"].values() if mark["points"]] == ["1"]
    room.write("out/~$marks.csv", "")
    assert desk.state("", False)["spreadsheet"]
    (room.out / "marks.csv").unlink()
    with pytest.raises(BdlearnError, match="has gone"):
        give(desk, Mark("2"), student=1)


def test_copies_are_kept_of_what_others_save_and_not_of_each_keystroke(room, desk):
    for length in range(10):
        give(desk, Mark("", "x" * (length + 1)), Mark("", "x" * length))
    from_page = (room.out / "marks.csv").read_bytes()
    assert len(list(room.out.rglob("earlier-marks/*"))) == 2
    room.write("out/marks.csv", RELEASED)
    give(desk, Mark("1"))
    assert {from_page, RELEASED.encode()} < {path.read_bytes() for path in room.out.rglob("earlier-marks/*")}


@pytest.mark.slow
def test_grading_saving_and_following_can_all_go_on_at_once(room, desk):
    stop, replies, follower = threading.Event(), [], Follower(desk)

    def mark():
        while not stop.is_set():
            count = len(replies)
            replies.append(give(desk, Mark("1", str(count + 1)), Mark("1", str(count)) if count else BLANK))
            try:
                follower.catch_up(write_marks=False)
            except BdlearnError as error:
                assert "Another grading run" in str(error)
            stop.wait(0.06)

    marker = threading.Thread(target=mark)
    marker.start()
    try:
        for late in range(5):
            room.write(f"handed_in/late{late}.ipynb", notebook(essay=f"Sorry {late}."))
            room.run(room.work)
        assert marker.is_alive()
    finally:
        stop.set()
        marker.join()
    assert all("to" in reply for reply in replies)
    assert cells(room, "comment") == [str(len(replies))] + [""] * 6


def test_a_flag_that_is_ticked_off_leaves_the_gradebook_until_the_work_changes(room, desk):
    room.write("handed_in/007.ipynb", "{")
    assert room.run(room.work)["007"]["needs_a_look"]
    give(desk, Mark(ticks=" ".join(desk.state("", False)["rows"][0]["flags"])), exercise="total")
    assert not room.run(room.work)["007"]["needs_a_look"]
    room.write("handed_in/007.ipynb", notebook(rate=..., years=..., warm_up=...))
    assert room.run(room.work)["007"]["needs_a_look"]


def test_an_exercise_that_is_dropped_leaves_the_page_at_once(room, desk):
    room.write("out/policy.toml", 'drop = ["hw1.essay"]')
    state = desk.state("", False)
    assert "hw1.essay" not in [exercise["id"] for exercise in state["exercises"]]
    assert [(row["waits"], row["most"]) for row in state["rows"]] == [([], 4), ([], 4)]


def test_with_names_hidden_none_is_sent_and_the_order_is_not_the_rosters(room):
    names = [f"pupil{letter}" for letter in "abcdefgh"]
    room.run(room.folder({f"{name}.ipynb": notebook(essay="The same.") for name in names}, "twins"))
    desk = Desk(Output(room.out), "salt")
    shown, hidden = (desk.state("", hide) for hide in (False, True))
    sent = [hidden, *(desk.work(row["key"], True) for row in hidden["rows"])]
    assert "pupil" in json.dumps(desk.work(shown["rows"][0]["key"], False)["flags"])
    assert not re.search("pupil|ipynb", json.dumps(sent))
    assert [row["key"] for row in shown["rows"]] != [row["key"] for row in hidden["rows"]]


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("By ANN PRICE (s4101)", "By ▒▒▒ (▒▒▒)"),
        ("PRICE, ANN; price_ann", "▒▒▒; ▒▒▒"),
        ("C:/Users/ann/ann_price.csv", "C:/Users/▒▒▒/▒▒▒.csv"),
        ("The price rose by 12, says Ann. Annual.", "The price rose by 12, says ▒▒▒. Annual."),
        ("![](data:image/png;base64,x/Ann+y)", "![](data:image/png;base64,x/Ann+y)"),
    ],
)
def test_a_students_own_name_is_blanked_and_the_answer_is_not(written, shown):
    assert without_names(written, [Row(Student("s4101", "Ann Price", ("12",)), None, "graded")]) == shown


def hidden_work(room):
    desk = Desk(Output(room.out), "salt")
    return [desk.work(row["key"], True) for row in desk.state("", False)["rows"]]


def test_everyone_who_handed_in_a_file_is_blanked_in_it(room):
    shared = notebook(essay="By Ann Bell and Zoe Cole.")
    work = room.folder({"4101.ipynb": shared, "4102.ipynb": shared}, "pair")
    room.run(work, roster="id,name\n4101,Ann Bell\n4102,Zoe Cole\n")
    assert [each["answers"]["hw1.essay"]["text"] for each in hidden_work(room)] == ["By ▒▒▒ and ▒▒▒."] * 2


def test_with_names_hidden_a_reason_stays_and_its_students_and_files_go(room):
    essay = (
        "A fund that must pay pensions every month is hurt by a long fall in prices "
        "and never by any sudden gain at all, so its trustees should look at the worst "
        "drawdown of each decade and ask how many years it took to earn that back"
    )
    damaged = zipped({"quill.ipynb": ""}).replace(b"quill", b"quilt", 1)  # the error quotes both names
    files = {
        "4101.ipynb": notebook(essay=f"{essay}."),
        "4102.ipynb": notebook(essay=f"{essay}!"),
        "4103/quill. The end.ipynb": "",
        "4104/quill.pdf": "",
        "4105/quill.ipynb": notebook(rate=...),
        "4105/quill 2.ipynb": notebook(),
        "4106/quill.zip": damaged,
        "4107.ipynb": notebook(rate=..., years=..., warm_up=...),
        "quill.ipynb": notebook(rate=1),
    }
    room.run(room.folder(files, "odd"), roster="id\n" + "".join(f"{4101 + n}\n" for n in range(7)))
    assert [each["flags"] for each in hidden_work(room)] == [
        ["Closely matches the work of ▒▒▒ in hw1.essay."],
        ["Closely matches the work of ▒▒▒ in hw1.essay."],
        ["Could not grade ▒▒▒. The file is empty."],
        ["There is no .ipynb file, only ▒▒▒."],
        [f"Graded ▒▒▒, and not ▒▒▒. {RULE}"],
        ["Could not grade ▒▒▒. The zip is damaged at this file (▒▒▒)."],
        ["No exercise is attempted. This may be the untouched handout."],
        [WITHHELD],
    ]


def test_a_reason_from_the_run_keeps_its_exercise_and_loses_a_typed_id():
    wrong, right = (
        NotebookResult("hw1", (AnswerResult("hw1.risk", Verdict.not_attempted("hw1.risk"), points, ""),))
        for points in (0, 1)
    )
    [older] = better_reading(wrong, right, "on Colab's older libraries").flags
    assert masked(older) == older

    [borrowed] = Identity(["007"], {"hw1.rate": "s4102"}).flags(["s4102"])
    assert masked(borrowed).startswith("STUDENT_ID is ▒▒▒, which is a classmate's.")


def test_an_old_mark_on_a_dropped_exercise_asks_for_no_look(room, desk):
    give(desk, Mark("1"))
    room.write("handed_in/007.ipynb", notebook(essay="Second thoughts."))
    assert "has changed" in room.run(room.work)["007"]["needs_a_look"]
    room.write("out/policy.toml", 'drop = ["hw1.essay"]')
    assert not room.run(room.work)["007"]["needs_a_look"]


def test_an_answer_whose_text_is_only_its_doubt_shows_its_code(tmp_path):
    store, verdict = ResultStore(Output(tmp_path)), Verdict.not_attempted("hw1.rate")
    answer = AnswerResult("hw1.rate", verdict, 0, "rate = 5", text="Cannot tell.", doubt="Cannot tell.")
    store.save("key", NotebookResult("hw1", (answer,)))
    row = Row(Student("4101"), None, "graded", result_key="key")
    shown = work_reply(row, store, [])["answers"]["hw1.rate"]
    assert (shown["doubt"], shown["text"], shown["code"]) == ("Cannot tell.", "", "rate = 5")
