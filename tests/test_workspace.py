import hashlib
import json

import pytest

from bdlearn.checking.sheets.cells import Cell
from bdlearn.checking.sheets.handout import notebook_text
from bdlearn.cli import main
from bdlearn.support import course, workspace


@pytest.fixture
def release(tmp_path):
    """Ship a one-cell course, update the workspace from it, and return the learner's notebook."""

    def release(code):
        (tmp_path / "course/exercises").mkdir(parents=True, exist_ok=True)
        (tmp_path / "course/exercises/a.ipynb").write_text(notebook_text([Cell("code", code)]))
        workspace.prepare(tmp_path / "mine", tmp_path / "course")
        return tmp_path / "mine/exercises/a.ipynb"

    return release


def test_init_copies_lessons_and_exercises_but_no_solutions(tmp_path):
    assert main(["init", str(tmp_path / "my course")]) == 0
    assert {path.name for path in (tmp_path / "my course").iterdir()} == {
        ".bdlearn",
        "notebooks",
        "exercises",
    }
    assert (tmp_path / "my course/exercises/07_training_evaluation.ipynb").exists()
    assert workspace.find(tmp_path / "my course/notebooks") == tmp_path / "my course"


def test_a_notebook_that_was_only_run_is_refreshed(release):
    mine = release("v1")
    notebook = json.loads(mine.read_text())
    notebook["cells"][0]["execution_count"] = 7
    mine.write_text(json.dumps(notebook))
    assert '"execution_count": 7' in release("v1").read_text()
    assert "v2" in release("v2").read_text()


def paste_picture(text):
    notebook = json.loads(text)
    picture = {"working.png": {"image/png": "AAAA"}}
    notebook["cells"].append({"cell_type": "markdown", "metadata": {}, "source": "", "attachments": picture})
    return json.dumps(notebook)


@pytest.mark.parametrize("edit", [lambda text: text.replace("v1", "my work"), paste_picture])
def test_an_edited_notebook_is_never_overwritten(release, edit):
    mine = release("v1")
    mine.write_text(edited := edit(mine.read_text()))
    release("v1")
    assert [path.name for path in mine.parent.iterdir()] == ["a.ipynb"]
    release("v2")
    beside = mine.with_name("a_new.ipynb")
    assert "v2" in beside.read_text()
    beside.write_text("more work")
    release("v3")
    release("v3")
    assert (mine.read_text(), beside.read_text(), len(list(mine.parent.iterdir()))) == (
        edited,
        "more work",
        3,
    )


def test_the_first_releases_record_still_tells_which_notebooks_are_untouched(release):
    mine = release("v1")
    (mine.parents[1] / ".bdlearn/handed-out.txt").write_text(hashlib.sha256(b'[["code", "v1"]]').hexdigest())
    assert "v2" in release("v2").read_text()


@pytest.mark.slow
@pytest.mark.parametrize(
    "remains", [b"", b"\n", b"\0" * 99, b'{"cells": [{"source": "my wo', b"\xff my work"]
)
def test_a_broken_notebook_is_replaced_and_reported_and_its_remains_are_kept(tmp_path, capsys, remains):
    main(["init", str(tmp_path)])
    mine = tmp_path / "exercises/07_training_evaluation.ipynb"
    clean = mine.read_bytes()
    for _ in range(2):
        mine.write_bytes(remains)
        main(["init", str(tmp_path)])
        assert mine.read_bytes() == clean
        assert f"{mine} was {'damaged' if b'my' in remains else 'empty'}" in capsys.readouterr().out
    kept = [path.read_bytes() for path in mine.parent.glob("*_damaged*")]
    assert kept == ([remains, remains] if b"my" in remains else [])


@pytest.mark.parametrize("backup", [".~a.ipynb", ".ipynb_checkpoints/a-checkpoint.ipynb"])
def test_a_broken_notebook_gets_its_answers_back_from_jupyters_copy(release, backup):
    mine = release("v1")
    (mine.parent / ".ipynb_checkpoints").mkdir()
    (mine.parent / ".~a.ipynb").write_text("{")
    (mine.parent / backup).write_text(mine.read_text().replace("v1", "my work"))
    mine.write_text("")
    assert "my work" in release("v2").read_text()
    assert "v2" in mine.with_name("a_new.ipynb").read_text()


def test_a_lost_record_loses_no_work(release):
    mine = release("v1")
    mine.write_text(mine.read_text().replace("v1", "my work"))
    (mine.parents[1] / ".bdlearn/handed-out.txt").unlink()
    assert "my work" in release("v2").read_text()


def test_a_deleted_notebook_comes_back(release):
    release("v1").unlink()
    assert release("v1").exists()


def test_unusable_folders_get_a_message(tmp_path, capsys):
    (tmp_path / "file").write_text("")
    assert main(["init", str(course.ROOT)]) == main(["init", str(tmp_path / "file")]) == 1
    told = capsys.readouterr().err
    assert "own source" in told and "Errno" not in told
