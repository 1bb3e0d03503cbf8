"""Running again, being interrupted, and sharing a folder with other files."""

import pytest
from classroom import Classroom, contents, make_sheet, notebook

from bdlearn.grading.running.limits import Limits
from bdlearn.support.errors import BdlearnError

CLASS = {f"s{n}.ipynb": notebook(years=10 + n, essay=f"Essay {n}.") for n in range(5)}


@pytest.fixture
def room(tmp_path, monkeypatch):
    return Classroom(tmp_path, monkeypatch)


def test_a_second_run_grades_only_what_changed(room):
    folder = room.folder(CLASS)
    room.run(folder)
    first = contents(room.out)
    room.run(folder)
    assert (len(room.starts), len(room.jobs), contents(room.out)) == (1, 5, first)
    room.write("handed_in/s0.ipynb", notebook())
    room.write("handed_in/new.ipynb", notebook(rate=5))
    assert room.scores(folder)["s0"] == "4"
    assert room.summary.notebooks_run == 2


def test_a_new_course_or_new_limits_regrade_everyone(room):
    folder = room.folder(CLASS)
    room.run(folder)
    room.sheets = [make_sheet(essay_points=3)]
    room.run(folder)
    room.run(folder, limits=Limits(cell_seconds=1))
    assert len(room.jobs) == 15


def test_an_interrupted_run_resumes_and_gives_the_same_bytes(room):
    room.run(room.zip(dict(reversed(CLASS.items()))))
    uninterrupted = contents(room.out)
    room.out, room.interrupt_after = room.root / "second", 8
    with pytest.raises(KeyboardInterrupt):
        room.run(room.folder(CLASS))
    room.interrupt_after = None
    room.run(room.folder(CLASS))
    assert (room.summary.notebooks_run, contents(room.out)) == (2, uninterrupted)


def test_a_damaged_stored_result_is_worked_out_again(room):
    folder = room.folder(CLASS)
    book = room.run(folder)
    for path in room.out.rglob("*.json"):
        path.write_bytes(path.read_bytes()[:5])
    assert room.run(folder) == book


def test_output_inside_the_submissions_is_not_a_student(room):
    folder = room.folder(CLASS)
    room.out = folder / "grades" / "first"
    book = room.run(folder)
    assert room.run(folder) == book
    room.out = folder / "grades" / "second"
    assert room.run(folder) == book
    assert len(book) == 5


@pytest.mark.parametrize(
    "theirs", ["gradebook.csv", "feedback/mara.html", "report.html", "upload.csv", "marks.csv"]
)
def test_a_folder_with_someone_elses_files_is_refused(room, theirs):
    room.write(f"out/{theirs}", "mine")
    with pytest.raises(BdlearnError, match=theirs.partition("/")[0]):
        room.run(room.folder(CLASS))
    assert contents(room.out) == {theirs: b"mine"}


def test_the_submissions_folder_is_no_output_folder(room):
    room.out = room.folder(CLASS)
    with pytest.raises(BdlearnError, match="submissions folder itself"):
        room.run(room.out)


def test_stale_pages_go_but_edits_and_other_files_stay(room):
    folder = room.folder(CLASS)
    room.run(folder)
    theirs = ("gradebook.csv", "feedback/s1.html", "feedback/notes.txt")
    for name in theirs:
        room.write(f"out/{name}", f"my {name}")
    (folder / "s0.ipynb").unlink()
    (folder / "s1.ipynb").unlink()
    assert list(room.run(folder)) == ["s2", "s3", "s4"]
    after = contents(room.out)
    assert "feedback/s0.html" not in after and {f"my {name}".encode() for name in theirs} <= set(
        after.values()
    )
    assert any("gradebook-edited-1.csv" in remark for remark in room.summary.remarks)


def test_the_runner_is_confined_and_told_what_is_private(room):
    folder = room.folder(CLASS)
    room.run(folder, roster="id,email\ns1,al@example.edu\n")
    [options] = room.starts
    assert options["confined"]
    assert set(options["private"]) == {
        path.resolve() for path in (folder, room.out, room.root / "roster.csv")
    }
    assert ("s1", "al@example.edu") in [job.student_ids for job in room.jobs]


@pytest.mark.parametrize(
    ("name", "told"), [("hw1.ipynb", "hw1.ipynb changed"), ("data.csv", "A file beside")]
)
def test_a_file_that_changes_during_grading_stops_the_run(room, monkeypatch, name, told):
    folder = room.folder(
        {"ann/hw1.ipynb": notebook(), "ann/data.csv": "1", "bob/hw1.ipynb": notebook(rate=5)}
    )
    grade = room.grade

    def grade_after_a_change(jobs):
        room.write(f"handed_in/ann/{name}", notebook(years=1))
        return grade(jobs)

    monkeypatch.setattr(room, "grade", grade_after_a_change)
    with pytest.raises(BdlearnError, match=told):
        room.run(folder)
