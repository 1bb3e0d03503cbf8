import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import threading
from contextlib import closing, contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

from bdlearn import check, exam, keep_progress, past_exam, progress, quiz, review
from bdlearn.checking import catalogue
from bdlearn.checking.verdict import Verdict
from bdlearn.cli import main
from bdlearn.study import store
from bdlearn.study.records import Event
from bdlearn.study.store import Store, StoreError
from bdlearn.support.errors import BdlearnError

EVENT = Event(1.7e9, "question", "some.question", 1)
WRITER = """
import sys
from bdlearn.study.store import Event, Store
print(flush=True)
sys.stdin.readline()
for i in range(40):
    Store.here().add([Event(1.7e9, "question", f"{sys.argv[1]}.{i}", 1)])
"""
# A tiny cache makes SQLite spill the half-finished transaction into the file itself.
INTERRUPTED = """
import sys
from bdlearn.study.store import Store
with Store.here()._transaction("IMMEDIATE") as database:
    database.execute("PRAGMA cache_size = 1")
    database.execute("DELETE FROM events")
    database.executemany("INSERT INTO events VALUES (1, 'question', ?, 1, '')", [["x" * 999]] * 999)
    print(flush=True)
    sys.stdin.readline()
"""


@pytest.fixture(autouse=True)
def echo_exercise(monkeypatch):
    """An exercise whose verdict is whatever status it is given."""
    entry = SimpleNamespace(check=lambda status: Verdict("echo", status, ""))
    monkeypatch.setitem(catalogue.registered, "echo", entry)


def checked(status):
    """Check, and wait for the record even on a machine so busy that `check` does not."""
    before = set(threading.enumerate())
    verdict = check("echo", status)
    for writer in set(threading.enumerate()) - before:
        writer.join()
    return verdict


def started(script, *arguments):
    process = subprocess.Popen(
        [sys.executable, "-c", script, *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    assert process.stdout.readline()
    return process


def test_only_passes_and_failures_are_recorded(home):
    for status in ("not attempted", "failed", "recorded", "passed"):
        checked(status)
    assert [event[1:4] for event in home.events()] == [("exercise", "echo", 0), ("exercise", "echo", 1)]


def test_outside_a_workspace_all_works_and_nothing_is_written(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    assert checked("passed")
    assert "Question 2" in quiz(7).answer("A")
    assert "not inside a workspace" in repr(progress())
    assert "not inside a workspace" in repr(review())
    assert not list(tmp_path.iterdir())
    assert not capsys.readouterr().err


def test_reading_creates_no_file(home):
    assert home.events() == []
    assert not home.path.exists()


def test_a_process_killed_while_writing_loses_nothing_older(home):
    home.add([EVENT])
    size = home.path.stat().st_size
    with started(INTERRUPTED) as process:
        assert home.path.stat().st_size > size
        process.kill()
    assert home.events() == [EVENT]
    home.add([EVENT])
    assert len(home.events()) == 2


def test_writers_that_start_together_on_no_file_lose_nothing(home):
    writers = [started(WRITER, name) for name in "abc"]
    for writer in writers:
        writer.stdin.write(b"\n")
        writer.stdin.flush()
    for writer in writers:
        writer.communicate()
        assert writer.returncode == 0
    assert sorted(e.item for e in home.events()) == sorted(f"{name}.{i}" for name in "abc" for i in range(40))


def test_a_moved_workspace_keeps_its_progress(home, tmp_path, monkeypatch):
    checked("failed")
    monkeypatch.chdir(tmp_path)
    moved = (tmp_path / "workspace").rename(tmp_path / "Zoë's #1 100% course")
    monkeypatch.chdir(moved / "exercises")
    checked("passed")
    assert [event.score for event in Store(moved).events()] == [0, 1]
    assert not (tmp_path / "workspace").exists()


def test_a_check_returns_while_the_store_is_locked_and_is_recorded_after(home):
    home.add([EVENT])
    before = set(threading.enumerate())
    with closing(sqlite3.connect(home.path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert check("echo", "passed")
        (writer,) = set(threading.enumerate()) - before
    writer.join()
    assert home.events()[-1].item == "echo"


def test_a_lock_that_stays_is_not_called_damage(home, monkeypatch):
    monkeypatch.setattr(store, "LOCK_WAIT", 0)
    with closing(sqlite3.connect(home.path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert "locked" in store.save([EVENT])


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def overwrite(path, start):
    content = path.read_bytes()
    path.write_bytes(content[:start] + b"\xff" * 200 + content[start + 200 :])


SPOILERS = {
    "text": (lambda path: path.write_text("my notes\n" * 50), "is damaged"),
    "cut short": (lambda path: path.write_bytes(path.read_bytes()[:9000]), "is damaged"),
    "header": (lambda path: overwrite(path, 0), "is damaged"),
    "inner page": (lambda path: overwrite(path, 3 * 4096), "is damaged"),
    "schema": (lambda path: path.write_bytes(path.read_bytes().replace(b"TABLE", b"T\xffBLE")), "is damaged"),
    "no table": (lambda path: run_sql(path, "DROP TABLE events"), "is damaged"),
    "not ours": (lambda path: run_sql(path, "PRAGMA user_version = 0"), "is damaged"),
    "newer": (lambda path: run_sql(path, "PRAGMA user_version = 2"), "newer bdlearn"),
}


@pytest.mark.parametrize(("spoil", "cause"), SPOILERS.values(), ids=SPOILERS)
def test_an_unusable_file_is_named_left_alone_and_stops_nothing(home, capsys, spoil, cause):
    home.add([EVENT] * 600)
    spoil(home.path)
    content = home.path.read_bytes()
    assert checked("passed") and checked("passed")
    assert capsys.readouterr().err.count(cause) == 1
    assert cause in quiz(7).answer("A")
    assert cause in exam(3).answer("A") and exam(3).choices
    assert cause in repr(progress()) and cause in repr(review())
    assert main(["status"]) == 1
    assert str(home.path) in capsys.readouterr().err
    assert home.path.read_bytes() == content
    assert list(home.path.parent.iterdir()) == [home.path]


@pytest.mark.parametrize("change", ["at = 'soon'", "at = 1e300", "score = 'high'"])
def test_an_impossible_value_is_damage(home, change):
    home.add([EVENT])
    run_sql(home.path, f"UPDATE events SET {change}")
    with pytest.raises(StoreError, match="is damaged"):
        home.events()


@contextmanager
def as_an_ordinary_user():
    """File modes do not bind root."""
    if root := hasattr(os, "setresuid") and os.getuid() == 0:
        os.setresuid(65534, 65534, 0)
    try:
        yield
    finally:
        if root:
            os.setresuid(0, 0, 0)


@pytest.mark.parametrize("folder_mode", [0o777, 0o555])
def test_a_read_only_store_is_still_read_and_stops_nothing(monkeypatch, capsys, folder_mode):
    with (
        tempfile.TemporaryDirectory() as name,
        monkeypatch.context() as patch,
    ):  # no one else may enter tmp_path
        Path(name).chmod(0o755)
        home = Store(Path(name).resolve())
        Path(name, ".bdlearn").mkdir()
        patch.chdir(name)
        sitting = quiz(7)
        sitting.answer("A")
        before = repr(progress())  # also imports what that user could not read
        home.path.chmod(0o666 if folder_mode == 0o555 and os.name == "posix" else 0o444)
        home.path.parent.chmod(folder_mode)
        with as_an_ordinary_user():
            assert checked("passed")
            sitting.choose(0)
            after = repr(progress())
        assert "read-only" in capsys.readouterr().err
        assert "read-only" in sitting.notice
        assert "read-only" in after and after.startswith(before)
        assert len(home.events()) == 1


def test_an_unreadable_paper_is_damage(home):
    exam(2)
    run_sql(home.path, "UPDATE papers SET content = '{}'")
    assert "is damaged" in repr(progress())


def test_the_first_releases_store_opens_whole_and_takes_new_papers(home):
    """Written by that release: three checks, a quiz of four, a passed exam and an abandoned one."""
    released = Path(__file__).with_name("stores") / "0.1.0.sqlite"
    shutil.copyfile(released, home.path)
    with closing(sqlite3.connect(home.path)) as database:
        rows = database.execute("SELECT * FROM events").fetchall()
    assert len(rows) == 21 and home.events() == rows
    assert "80% of 10 questions, passed.\n" in repr(progress())
    assert home.path.read_bytes() == released.read_bytes()
    exam(1).answer("A")
    result = exam(1).hand_in()
    assert home.events()[:-2] == rows and repr(past_exam(1)) == repr(result)
    assert repr(progress()).count("Mock exam on") == 3


def test_with_no_workspace_progress_goes_to_a_named_folder(tmp_path, monkeypatch, restart, capsys):
    monkeypatch.chdir(tmp_path)
    keep_progress("My Drive é")
    kept = tmp_path / "My Drive é/bdlearn-progress.sqlite"
    assert str(kept) in capsys.readouterr().out
    monkeypatch.chdir(tmp_path.parent)
    checked("passed")
    exam(3).answer("A")
    restart()
    keep_progress(kept.parent)
    assert exam(3).choices == {0: 0} and store.history()[0].item == "echo"
    assert [path for path in tmp_path.rglob("*") if path != kept.parent] == [kept]
    assert main(["status", str(kept.parent)]) == 0
    assert "Finish your mock exam" in capsys.readouterr().out


def test_naming_a_workspace_uses_its_progress(home, tmp_path, monkeypatch):
    home.add([EVENT])
    monkeypatch.chdir(tmp_path)
    keep_progress(home.folder)
    assert store.history() == [EVENT]


@pytest.mark.parametrize(
    ("folder", "cause"), [("drive/MyDrive/course", "mount that first"), ("file", "as a folder")]
)
def test_a_folder_that_cannot_hold_progress_is_refused(home, folder, cause):
    Path("file").touch()
    with pytest.raises(BdlearnError, match=cause):
        keep_progress(folder)
    assert Store.here() == home and not Path("drive").exists()
