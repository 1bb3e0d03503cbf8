"""Set bdlearn up in `.venv` and run it, with nothing but Python and pip.

python launch.py [ARGUMENTS]   a bdlearn command; with none, `start`
python launch.py test [...]    the tests, with every extra installed

Python 3.6 must be able to run this file, to be told that it is too old. So the newer annotations are quoted.
"""

import hashlib
import os
import platform
import subprocess
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent
LOCK = ROOT / "requirements.lock"
WINDOWS = os.name == "nt"

# requirements.lock has wheels for these.
VERSIONS = ("3.14", "3.13", "3.12", "3.11")
OLDEST_GLIBC = "2.28"
OLDEST_MACOS = "13"

# Windows stops at 260 characters a path. The libraries' deepest files need about 195, and our own about 90.
LONGEST_WITH_LIBRARIES = 60
LONGEST_ROOT = 165


def numbers(version: str) -> "list[int]":  # A SyntaxError here means Python 2. Type: python3 launch.py
    return [int(part) for part in version.split(".")]


def machine_fault() -> "str | None":
    """What no other Python would cure."""
    system, processor = platform.system(), platform.machine().lower()
    if system == "Windows":
        if len(str(ROOT)) > LONGEST_ROOT:
            return f"This folder's path is too long for Windows. Move it to {Path.home() / 'bdlearn'}."
        if processor in ("amd64", "arm64"):
            return None
    elif system == "Darwin":
        # A Python built for an old macOS is told "10.16" by every newer one, so ask the kernel: 22 is macOS 13.
        if numbers(platform.release())[0] - 9 >= int(OLDEST_MACOS):
            return None
    elif system == "Linux" and processor in ("x86_64", "aarch64"):
        library, version = platform.libc_ver()
        if library == "glibc" and (
            sys.version_info[:2] < (3, 8) or numbers(version) >= numbers(OLDEST_GLIBC)
        ):
            return None
    return (
        f"The course's libraries are not built for this computer ({platform.platform()}).\n"
        f"Install 64-bit Windows 10, macOS {OLDEST_MACOS}, Debian 10 or Ubuntu 20.04, or anything later, on an x64 or\n"
        "ARM64 processor. Or install nothing and work in Colab: see docs/installing.md."
    )


def python_fault() -> "str | None":
    version = ".".join(map(str, sys.version_info[:2]))
    if version not in VERSIONS:
        return f"Python {version}"
    if platform.python_implementation() != "CPython":
        return platform.python_implementation()
    if sysconfig.get_config_var("Py_GIL_DISABLED"):
        return "free-threaded Python"
    if sys.maxsize < 2**32:
        return "32-bit Python"
    if sysconfig.get_platform() == "win-arm64":
        return "Python for ARM64 Windows"
    return None


def python_advice() -> str:
    newest = VERSIONS[0]
    return {
        "Windows": f'Install Python {newest} with its "Windows installer (64-bit)", on an ARM computer too, from\n'
        "https://www.python.org/downloads/windows/",
        "Darwin": f'Install Python {newest} with its "macOS installer", from https://www.python.org/downloads/macos/',
    }.get(
        platform.system(),
        f"Install your system's package python{newest}, or any from python{VERSIONS[-1]} up to it. If it has none,\n"
        f"get uv from https://docs.astral.sh/uv/ and run: uv python install {newest}",
    )


def suits(python: "list[str]") -> bool:
    question = "import runpy, sys; sys.exit(runpy.run_path(sys.argv[1])['python_fault']())"
    command = [*python, "-I", "-c", question, str(ROOT / "launch.py")]
    nothing = subprocess.DEVNULL
    try:
        return subprocess.call(command, stdin=nothing, stdout=nothing, stderr=nothing) == 0
    except OSError:
        return False


def another_python() -> "list[str] | None":
    candidates = [[str(python_in(environment()))]]
    for version in VERSIONS:
        candidates.append([f"python{version}"])
        if WINDOWS:
            candidates.append(["py", f"-{version}-64"])
    return next(filter(suits, candidates), None)


def environment() -> Path:
    if WINDOWS and len(str(ROOT)) > LONGEST_WITH_LIBRARIES:
        return Path.home() / ".bdlearn-venvs" / hashlib.sha256(bytes(ROOT)).hexdigest()[:8]
    return ROOT / ".venv"


def python_in(folder: Path) -> Path:
    return folder / ("Scripts/python.exe" if WINDOWS else "bin/python")


def call(*command: "str | Path") -> bool:
    return subprocess.call([str(part) for part in command], cwd=ROOT) == 0


def must(*command: "str | Path") -> None:
    if not call(*command):
        sys.exit(
            "The installation stopped, and the message above says why. It needs a connection and 1 GB of disk.\n"
            "Once that is put right, the same line carries on from here."
        )


def make_environment(folder: Path) -> None:
    """An environment with pip and uv in it."""
    python = str(python_in(folder))
    if not suits([python]):
        if not find_spec("pip") and not find_spec("ensurepip"):
            sys.exit(f"This Python has no pip. Run: sudo apt install python3.{sys.version_info[1]}-venv")
        must(sys.executable, "-m", "venv", "--clear", "--without-pip", folder)
    uv = next(line for line in LOCK.read_text(encoding="utf-8").splitlines() if line.startswith("uv=="))
    install = ["install", "--quiet", "--disable-pip-version-check", "--no-warn-script-location", uv]
    if has_recent_pip():  # borrowing it is seconds quicker than ensurepip
        must(sys.executable, "-m", "pip", "--python", python, *install)
    else:
        must(python, "-m", "ensurepip")
        must(python, "-m", "pip", *install)


def has_recent_pip() -> bool:
    if not find_spec("pip"):
        return False
    import pip

    return int(pip.__version__.split(".")[0]) >= 23


def install(folder: Path, extras: str) -> None:
    python = str(python_in(folder))
    uv = [python, "-m", "uv", "pip", "install", "--python", python, "--system-certs"]
    pip = [python, "-m", "pip", "install", "--disable-pip-version-check"]
    locked = ["--constraint", LOCK.name]

    print(f"[1/3] Making an environment in {folder}", flush=True)
    make_environment(folder)
    print("[2/3] Installing the libraries. Later starts skip this, and need no connection.", flush=True)
    if extras and not (platform.system() == "Darwin" and platform.machine() == "x86_64"):
        # uv reads none of pip's settings, and they are how a machine offers a small CPU build of PyTorch.
        must(python, "-m", "ensurepip")
        must(*pip, *locked, "--no-compile", "torch")
    wanted = [*locked, "--editable", f".{extras}", "pip"]
    if not call(*uv, "--reinstall-package=bdlearn", "--reinstall-package=pip", *wanted):
        print(
            "Trying again with pip, which is slower but follows your own mirror and proxy settings.",
            flush=True,
        )
        must(python, "-m", "ensurepip")
        must(*pip, *wanted)
    print("[3/3] Starting. This too is slower the first time.", flush=True)


def prepare(folder: Path, extras: str, compiled: bool) -> None:
    """Install the locked versions, unless that is done already."""
    recipe = [LOCK, ROOT / "pyproject.toml", ROOT / "tools/build_hook.py"]
    wanted = hashlib.sha256(b"".join(file.read_bytes() for file in recipe) + bytes(ROOT)).hexdigest()

    def done(step: str) -> bool:
        return (folder / step).exists() and (folder / step).read_text() == wanted

    if not (done(f"installed{extras}") and suits([str(python_in(folder))])):
        install(folder, extras)
        for step in ("installed", f"installed{extras}"):
            (folder / step).write_text(wanted)
    if compiled and not done(f"compiled{extras}"):
        print("Compiling the libraries, once, so that confined code imports them quickly.", flush=True)
        call(
            python_in(folder),
            "-W",
            "ignore",
            "-m",
            "compileall",
            "-qq",
            "-j0",
            folder / "lib",
        )
        (folder / f"compiled{extras}").write_text(wanted)


def activate(folder: Path) -> None:
    """From here on, `pip`, `python` and `bdlearn` are the environment's, in cells and terminals too."""
    os.environ["PATH"] = os.pathsep.join([str(python_in(folder).parent), os.environ.get("PATH", os.defpath)])
    os.environ["VIRTUAL_ENV"] = str(folder)


def run(command: "list[str]", folder: "Path | None" = None) -> int:
    if not WINDOWS:  # becoming the command passes every signal on to it
        os.chdir(folder or ".")
        os.execvp(command[0], command)
    process = subprocess.Popen(command, cwd=folder)
    while True:
        try:
            return process.wait()
        except KeyboardInterrupt:
            pass  # the child got the Ctrl-C too, and JupyterLab asks before it shuts down


def main(arguments: "list[str]") -> "int | str":
    fault = machine_fault()
    if fault:
        return fault
    fault = python_fault()
    if fault:
        other = another_python()
        if other:
            return run([*other, str(ROOT / "launch.py"), *arguments])
        return (
            f"The course's libraries are not built for {fault}, so nothing has been installed.\n{python_advice()}\n"
            "Then run the same line again in a new terminal. It will find the new Python by itself."
        )

    folder = environment()
    command = arguments[0] if arguments else "start"
    prepare(
        folder, "[all]" if command == "test" else "", compiled=command in ("test", "grade") and not WINDOWS
    )
    activate(folder)
    python = str(python_in(folder))
    if command == "test":
        options = ["--everything", "--numprocesses=auto", "--maxprocesses=4"]
        return run([python, "-m", "pytest", *options, *arguments[1:]], ROOT)
    return run([python, "-P", "-m", "bdlearn", command, *arguments[1:]])


if __name__ == "__main__":
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="replace")  # a Windows pipe may lack a letter of the folder's name
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit("\nStopped. The same line carries on from here.")
