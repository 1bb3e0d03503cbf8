"""The launcher and the commands on Windows Python, under Wine. Wine 8 runs neither Python 3.12 nor JupyterLab."""

import csv
import os
import shutil
import subprocess

import pytest
from uv import find_uv_bin

pytestmark = pytest.mark.skipif(
    not (shutil.which("wine") and shutil.which("micromamba")) and not os.environ.get("CI"),
    reason="Windows is tested where wine and micromamba are on PATH, and always in CI",
)
MODULE = "07_training_evaluation.ipynb"


@pytest.fixture(scope="module")
def launch(clone, variables, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wine")
    wine = variables | {"WINEPREFIX": str(folder / "prefix"), "WINEDEBUG": "-all", "LC_ALL": "C.UTF-8"}
    # NumPy needs more of the C runtime than Wine's own has, and Python brings Microsoft's. A crash opens no debugger.
    wine["WINEDLLOVERRIDES"] = "ucrtbase=n,b;winedbg.exe="

    def run(*command, status=0):
        # Python under Wine starts only if all three streams are pipes. It writes them in the Windows code page.
        result = subprocess.run(command, cwd=clone, env=wine, input=b"", capture_output=True, timeout=900)
        output = (result.stdout + result.stderr).decode("cp1252", errors="replace")
        assert status is None or result.returncode == status, output
        return output

    home = folder / "python"
    conda = ["--platform=win-64", "--override-channels", "--channel=conda-forge", "python=3.11"]
    run("micromamba", "create", "--yes", "--quiet", f"--prefix={home}", *conda)
    shutil.rmtree(home / "lib", ignore_errors=True)  # pip, laid out for Linux, which Wine would take for Lib
    python = ["wine", home / "python.exe"]

    # The locked Windows wheels are unpacked from outside, as pip takes minutes under Wine and uv does not start.
    run(*python, "-m", "venv", "--without-pip", ".venv")
    windows = ["--python-platform=x86_64-pc-windows-msvc", "--python-version=3.11.16", "--system-certs"]
    locked = ["--constraint=requirements.lock", "--requirements=pyproject.toml", "pip", "uv"]
    run(find_uv_bin(), "pip", "install", "--target=.venv/Lib/site-packages", *windows, *locked)

    def launch(*arguments, status=0):
        return run(*python, "launch.py", *arguments, status=status)

    assert "Zoë Á\\my work" in launch("init", "my work")
    return launch


def test_a_learner_sees_their_progress(launch):
    assert launch("status", "my work").startswith("Workspace: ")


def test_a_learner_checks_a_notebook(launch):
    report = launch("check", f"my work\\exercises\\{MODULE}")
    assert "Not attempted" in report and "Score: 0 of" in report


def test_the_doctor_reports_on_windows(launch):
    report = launch("doctor", "my work", status=None)
    assert "on Windows" in report and "--unconfined" in report
    faults = [line for line in report.splitlines() if line.startswith("FIX")]
    assert all("jupyterlab does not import" in fault for fault in faults), report  # true under Wine 8


def test_a_class_is_graded_but_only_when_told_to_go_unconfined(launch, clone):
    (clone / "class").mkdir()
    shutil.copy(clone / "solutions" / MODULE, clone / "class/Zoë.ipynb")
    shutil.copy(clone / "exercises" / MODULE, clone / "class/Ann.ipynb")
    assert "--unconfined" in launch("grade", "class", "--out", "grades", status=1)
    launch(
        "grade",
        "class",
        "--out",
        "grades",
        "--unconfined",
        "--workers=1",
        "--cell-seconds=300",
        "--total-seconds=600",
    )
    with (clone / "grades/gradebook.csv").open(encoding="utf-8-sig") as file:
        shares = {
            row["student"]: float(row["score"]) / float(row["max_score"]) for row in csv.DictReader(file)
        }
    assert shares == {"Zoë": 1, "Ann": 0}
