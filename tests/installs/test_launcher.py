"""A real first start, in a folder with a space and accents."""

import subprocess
import sys
from importlib import metadata

import pytest

from launch import python_in


@pytest.fixture(scope="module")
def run(clone, variables):
    def run(*command, **more):
        result = subprocess.run(
            command, cwd=clone.parent, env=variables | more, capture_output=True, text=True, errors="replace"
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    return run


@pytest.fixture(scope="module")
def first_start(clone, run):
    return run(sys.executable, clone / "launch.py", "init", "my work")


@pytest.fixture(scope="module")
def libraries(clone, first_start):
    return next(clone.glob(".venv/**/site-packages"))


def test_it_shows_its_steps_and_runs_the_command_where_it_was_typed(clone, first_start):
    assert all(f"[{step}/3]" in first_start for step in (1, 2, 3))
    assert "Trying again with pip" not in first_start
    assert (clone.parent / "my work/notebooks/00_start_here.ipynb").is_file()


def test_the_prices_come_without_solvers(clone, libraries, run):
    installed = {package.name.lower() for package in metadata.distributions(path=[str(libraries)])}
    assert "pandas" in installed and not installed & {"skfolio", "cvxpy-base", "clarabel", "plotly"}
    code = "from bdlearn.data import load_stock_prices as load; print(load().shape)"
    assert run(python_in(clone / ".venv"), "-c", code).strip() == "(8313, 20)"


def test_no_solution_lies_among_the_libraries(libraries):
    ours = next(metadata.distributions(name="bdlearn", path=[str(libraries)]))
    assert {file.suffix for file in ours.files} & {".ipynb", ".py", ".toml"} == set()


def test_nothing_asks_an_index_for_our_name(libraries):
    ours = next(metadata.distributions(name="bdlearn", path=[str(libraries)]))
    assert any("extra == 'all'" in need for need in ours.requires)
    assert not any(need.startswith("bdlearn") for need in ours.requires)


def test_the_path_files_read_alike_in_every_locale(libraries):
    assert (libraries / "bdlearn.pth").is_file()
    assert all(file.read_bytes().isascii() for file in libraries.glob("*.pth"))


def test_a_second_start_installs_nothing(clone, first_start, run):
    offline = {"UV_OFFLINE": "1", "UV_NO_CACHE": "1", "PIP_NO_INDEX": "1"}
    assert run(sys.executable, clone / "launch.py", "status", "my work", **offline).startswith("Workspace")


def test_the_doctor_finds_nothing_wrong(clone, first_start, run):
    report = run(sys.executable, clone / "launch.py", "doctor", "my work")
    assert "Nothing is wrong" in report and "cases lacks" in report
    assert len(report.splitlines()) <= 24
