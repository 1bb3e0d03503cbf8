"""Set bdlearn up in `.venv` and run it, with nothing but Python and pip.

python launch.py [ARGUMENTS]   a bdlearn command; with none, `start`
python launch.py test [...]    the tests, with every extra installed
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
LOCK = ROOT / "requirements.lock"


def install(extras: str) -> None:
    """Install the locked versions, unless that is done already: later starts need no network."""
    wanted = hashlib.sha256(
        LOCK.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    ).hexdigest()
    stamp = ENVIRONMENT / f"installed{extras}"
    if stamp.exists() and stamp.read_text() == wanted and PYTHON.exists():
        return
    print(f"Installing into {ENVIRONMENT}. This takes a few minutes, the first time only.", flush=True)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pip = [str(PYTHON), "-m", "pip", "install", "--constraint", LOCK.name, "--editable", f".{extras}"]
    if subprocess.call(pip, cwd=ROOT):
        sys.exit("The installation failed; pip's message above says why. Run the same line again to resume.")
    stamp.write_text(wanted)


def run(arguments: list[str], folder: Path | None = None) -> int:
    process = subprocess.Popen([str(PYTHON), "-m", *arguments], cwd=folder)
    while True:
        try:
            return process.wait()
        except KeyboardInterrupt:
            pass  # the child got the Ctrl-C too, and JupyterLab asks before it shuts down


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this file is what an older Python would be asked to run
        sys.exit("bdlearn needs Python 3.11 or later. You can get it from https://www.python.org/downloads/")
    if arguments[:1] == ["test"]:
        install("[all]")
        return run(
            ["pytest", "--everything", "--numprocesses=auto", "--maxprocesses=4", *arguments[1:]], ROOT
        )
    install("")
    return run(["bdlearn", *(arguments or ["start"])])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
