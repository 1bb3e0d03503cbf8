"""What the launcher does on computers and Pythons that are not ours. tests/installs has the real starts."""

import sys
from pathlib import Path

import pytest

import launch


@pytest.fixture(autouse=True)
def nothing_is_installed(monkeypatch):
    monkeypatch.setattr(launch, "prepare", lambda *_, **__: pytest.fail("It began to install."))


def pretend(monkeypatch, system, machine, release="6.1", libc=("glibc", "2.36")):
    for name, answer in {"system": system, "machine": machine, "release": release, "libc_ver": libc}.items():
        monkeypatch.setattr(launch.platform, name, lambda answer=answer: answer)
    monkeypatch.setattr(launch.platform, "platform", lambda: f"{system}-{machine}")


@pytest.mark.parametrize(
    "computer",
    [
        ("Linux", "armv7l"),
        ("Linux", "x86_64", "6.1", ("", "")),
        ("Linux", "x86_64", "3.10", ("glibc", "2.17")),
        ("Darwin", "x86_64", "20.6.0"),
        ("Windows", "x86"),
        ("FreeBSD", "amd64"),
    ],
)
def test_a_computer_without_wheels_is_told_what_would_work(monkeypatch, computer):
    pretend(monkeypatch, *computer)
    assert "Install 64-bit Windows 10, macOS" in launch.main([])


@pytest.mark.parametrize(
    "computer",
    [
        ("Linux", "aarch64"),
        ("Darwin", "x86_64", "22.6.0"),
        ("Darwin", "arm64", "25.0.0"),
        ("Windows", "ARM64"),
    ],
)
def test_a_computer_with_wheels_is_let_through(monkeypatch, computer):
    pretend(monkeypatch, *computer)
    assert launch.machine_fault() is None


@pytest.mark.parametrize("version", [(3, 9, 6), (3, 15, 0)])
@pytest.mark.parametrize(
    ("computer", "advice"),
    [
        (("Windows", "AMD64"), 'Python 3.14 with its "Windows installer (64-bit)"'),
        (("Darwin", "arm64", "24.0.0"), 'Python 3.14 with its "macOS installer"'),
        (("Linux", "x86_64"), "uv python install 3.14"),
    ],
)
def test_another_python_is_told_what_to_install(monkeypatch, version, computer, advice):
    pretend(monkeypatch, *computer)
    monkeypatch.setattr(launch, "suits", lambda python: False)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "version_info", version)
        message = launch.main([])
    assert f"Python 3.{version[1]}" in message and advice in message


def test_windows_on_arm_is_sent_to_the_x64_python(monkeypatch):
    pretend(monkeypatch, "Windows", "ARM64")
    monkeypatch.setattr(launch.sysconfig, "get_platform", lambda: "win-arm64")
    monkeypatch.setattr(launch, "suits", lambda python: False)
    assert "on an ARM computer too" in launch.main([])


def test_a_suitable_python_on_the_computer_takes_over(monkeypatch):
    monkeypatch.setattr(launch, "python_fault", lambda: "Python 3.15")
    monkeypatch.setattr(launch, "suits", lambda python: python == ["python3.12"])
    monkeypatch.setattr(launch, "run", lambda command: command)
    assert launch.main(["status"]) == ["python3.12", str(launch.ROOT / "launch.py"), "status"]


def test_a_python_is_asked_whether_it_suits(tmp_path):
    assert launch.suits([sys.executable]) and not launch.suits([str(tmp_path / "absent")])


def test_a_long_windows_path_keeps_the_libraries_elsewhere(monkeypatch):
    pretend(monkeypatch, "Windows", "AMD64")
    monkeypatch.setattr(launch, "WINDOWS", True)
    homes = {}
    for name in ("short", "a" * 80, "b" * 80):
        monkeypatch.setattr(launch, "ROOT", Path("/", name))
        homes[launch.environment()] = launch.environment().parent
    assert list(homes.values()) == [Path("/short"), *[Path.home() / ".bdlearn-venvs"] * 2]
    monkeypatch.setattr(launch, "ROOT", Path("/", "a" * 200))
    assert "too long for Windows" in launch.main([])
