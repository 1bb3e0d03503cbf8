"""`bdlearn doctor` names each fault with its next step, and `needs` heeds versions."""

import json
import subprocess
import sys

import pytest

from bdlearn import BdlearnError, needs
from bdlearn.cli import doctor, main
from bdlearn.data.packaged import packaged_file
from bdlearn.grading.running import confinement
from bdlearn.study.records import Event
from bdlearn.study.store import Store
from bdlearn.support import course, extras

pytestmark = pytest.mark.slow


@pytest.fixture
def report(tmp_path, monkeypatch, capsys):
    (tmp_path / ".bdlearn").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(doctor, "LIBRARIES", {"simpleeval": "simpleeval"})  # quick to import
    monkeypatch.setattr(confinement, "require_confinement", lambda: None)

    def report(*arguments, status=1):
        assert main(["doctor", *arguments]) == status
        return " ".join(capsys.readouterr().out.split())

    return report


def pretend_installed(monkeypatch, versions):
    real = extras.installed_version
    monkeypatch.setattr(extras, "installed_version", lambda name: versions.get(name, real(name)))


def test_a_sound_install_has_no_next_step(report):
    text = report(status=0)
    assert sys.executable in text and "FIX" not in text and text.endswith("Nothing is wrong.")


def test_an_old_library_is_named_with_the_command(report, monkeypatch):
    pretend_installed(monkeypatch, {"pandas": "1.5.3"})
    text = report()
    assert "FIX Versions" in text and '-m pip install "pandas>=' in text


@pytest.mark.parametrize(
    ("code", "cause"),
    [("raise ImportError('DLL load failed')", "DLL load failed"), ("import os; os._exit(9)", "code 9")],
)
def test_a_broken_library_is_named(report, tmp_path, code, cause):
    (tmp_path / "simpleeval").mkdir()
    (tmp_path / "simpleeval/__init__.py").write_text(code)
    text = report()
    assert "simpleeval does not import" in text and cause in text


def test_a_file_that_hides_a_library_is_named(report, tmp_path):
    (tmp_path / "simpleeval.py").touch()
    assert "simpleeval.py another name" in report()


def test_a_kernel_left_by_another_python_is_named(report, tmp_path, monkeypatch):
    kernel = tmp_path / "kernels/python3"
    kernel.mkdir(parents=True)
    (kernel / "kernel.json").write_text(json.dumps({"argv": [str(tmp_path / "gone")], "display_name": "Old"}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    assert f"Delete the folder {kernel}" in report()


def test_a_damaged_store_is_named_and_left_alone(report, tmp_path):
    store = tmp_path / ".bdlearn/progress.sqlite"
    store.write_bytes(b"not a database" * 99)
    assert "progress cannot be read" in report()
    assert store.read_bytes() == b"not a database" * 99


def test_a_missing_workspace_is_named(report):
    assert "make a workspace" in report("elsewhere")


def test_a_folder_named_for_progress_is_no_fault(report, tmp_path_factory):
    folder = tmp_path_factory.mktemp("drive")
    Store(folder).add([Event(1.7e9, "question", "q", 1)])
    assert f"{folder}; 1 records" in report(str(folder), status=0)


def test_the_news_corpus_is_looked_for_once_its_extra_is_there(report, tmp_path, monkeypatch):
    (tmp_path / "corpora").mkdir()
    (tmp_path / "corpora/reuters.zip").touch()
    monkeypatch.setenv("NLTK_DATA", str(tmp_path))
    assert "finance is installed; module 20's news corpus was found" in report(status=0)
    pretend_installed(monkeypatch, {"arch": None})
    text = report(status=0)
    assert "finance lacks arch" in text and "news corpus" not in text


@pytest.mark.slow
@pytest.mark.parametrize("command", ["check", "grade"])
def test_a_command_names_the_extra_that_a_module_could_not_run_without(
    command, tmp_path, monkeypatch, capsys
):
    def stop(*arguments):
        raise BdlearnError("cell 35 fails")

    monkeypatch.setattr("bdlearn.grading.scoring.examiners.Examiners", stop)
    arguments = [command, str(course.ROOT / "exercises/22_finance_backtest.ipynb")]
    arguments += ["--out", str(tmp_path / "out")] if command == "grade" else []
    assert main(arguments) == 1 and "cell 35 fails" in capsys.readouterr().err
    pretend_installed(monkeypatch, {"arch": None})
    assert main(arguments) == 1 and "needs the `finance` extra" in capsys.readouterr().err


def test_no_confinement_is_explained_but_is_no_fault(report, monkeypatch):
    def refuse():
        raise BdlearnError("This kernel has no Landlock.")

    monkeypatch.setattr(confinement, "require_confinement", refuse)
    assert "no Landlock" in report(status=0)


@pytest.mark.slow
def test_it_reports_with_no_library_at_all(tmp_path):
    bare = [sys.executable, "-S", "-m", "bdlearn", "doctor", tmp_path]
    result = subprocess.run(bare, cwd=doctor.course.ROOT, capture_output=True, text=True)
    assert result.returncode == 1 and "Traceback" not in result.stderr
    assert (
        "not installed" in result.stdout and "Confinement" in result.stdout and "launch.py" in result.stdout
    )


def test_needs_refuses_an_old_version(monkeypatch):
    pretend_installed(monkeypatch, {"catboost": "1.1"})
    with pytest.raises(BdlearnError, match=r'(?s)your catboost 1\.1.*%pip install .*"catboost>='):
        needs("cases")


def test_colabs_xgboost_stands_in_for_the_cpu_build(monkeypatch):
    pretend_installed(monkeypatch, {"xgboost-cpu": None, "xgboost": "3.2.0"})
    assert not [need for need in extras.unmet("cases") if "xgboost" in need.name]


def test_a_missing_file_never_sends_anyone_to_our_name_on_an_index():
    with pytest.raises(BdlearnError, match=r"`pip install \.`"):
        packaged_file("bdlearn", "absent.csv")
    with pytest.raises(BdlearnError, match='%pip install "mlba[<>]'):
        packaged_file("mlba", "absent.csv")
