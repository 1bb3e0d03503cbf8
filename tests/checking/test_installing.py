"""The cell that installs bdlearn on a host such as Colab."""

import json
import os
import subprocess
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from bdlearn.checking.sheets.installing import install_address, install_cell
from bdlearn.cli import main
from bdlearn.support.errors import BdlearnError

GIT = "git+https://example.org/course/bdlearn.git@v1"


def set_address(root, address):
    (root / "course.toml").write_text(f"install_from = {json.dumps(address)}", encoding="utf-8")


@pytest.mark.parametrize(
    "address",
    [GIT, "https://example.org/bdlearn-1-py3-none-any.whl", "/content/My Drive/b-1-py3-none-any.whl"],
)
def test_a_git_address_or_a_wheel_is_taken(tmp_path, address):
    set_address(tmp_path, address)
    assert install_address(tmp_path) == address


@pytest.mark.parametrize(
    "address", ["bdlearn", "bdlearn==1", "https://example.org/b", 'a" "b.whl', "$HOME/b.whl", 7]
)
def test_any_other_address_is_refused(tmp_path, address):
    set_address(tmp_path, address)
    with pytest.raises(BdlearnError, match=r"git\+https"):
        install_address(tmp_path)


@pytest.mark.slow
def test_a_private_handout_installs_from_its_own_courses_address_and_is_still_scored(tmp_path, capsys):
    assert main(["new", str(tmp_path)]) == 0
    set_address(tmp_path, GIT)
    assert main(["build", str(tmp_path)]) == 0
    handout = tmp_path / "exercises/homework_1.ipynb"
    first = next(cell for cell in json.loads(handout.read_bytes())["cells"] if cell["cell_type"] == "code")
    assert f'%pip install --quiet "{GIT}"' in "".join(first["source"])
    assert first["metadata"]["jupyter"]["source_hidden"]
    capsys.readouterr()
    assert main(["check", str(handout)]) == 0
    told = capsys.readouterr().out
    assert "Not attempted" in told and "Error" not in told


@pytest.mark.slow
def test_on_a_host_without_bdlearn_the_cell_installs_it_once_or_says_how(tmp_path):
    venv.create(tmp_path / "host", with_pip=True)
    paths = sysconfig.get_paths("venv", vars={"base": tmp_path / "host", "platbase": tmp_path / "host"})
    # The host borrows every library here but bdlearn, as links in a folder of its own.
    (borrowed := tmp_path / "borrowed").mkdir()
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if "bdlearn" not in entry.name:
            (borrowed / entry.name).symlink_to(entry)
    Path(paths["purelib"], "borrowed.pth").write_text(str(borrowed))
    (tmp_path / "bdlearn").mkdir()  # a clone of the repository, which is not the package
    (tmp_path / "My Drive").mkdir()
    wheel = tmp_path / "My Drive/bdlearn-1-py3-none-any.whl"

    def run(*sources):
        """The cells, one after the other, in the host's IPython."""
        script = "import sys, IPython\nshell = IPython.InteractiveShell.instance()\n"
        script += "for cell in sys.argv[1:]: shell.run_cell(cell)"
        environment = os.environ | {"PYTHONPATH": "", "PIP_NO_INDEX": "1", "IPYTHONDIR": str(tmp_path)}
        environment.pop("VIRTUAL_ENV", None)  # or IPython would add that environment, and bdlearn with it
        command = [Path(paths["scripts"], "python"), "-c", script, *sources]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True).stdout

    unset, installing = install_cell("").source, install_cell(wheel.as_posix()).source
    assert run(unset, installing).count(": bdlearn is not installed. Get its .whl file") == 2  # no wheel yet
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("bdlearn/__init__.py", "print('the stub')")
        archive.writestr("bdlearn-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: bdlearn\nVersion: 1")
        archive.writestr("bdlearn-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        archive.writestr("bdlearn-1.dist-info/RECORD", "")
    told = run(installing, "import bdlearn")
    assert "the stub" in told and "RuntimeError" not in told
    assert run(unset, installing) == ""
