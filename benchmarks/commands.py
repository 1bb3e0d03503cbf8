"""How long each everyday command takes, beside a bare Python: `python benchmarks/commands.py`."""

import subprocess
import sys
import tempfile
import time

from bdlearn.support import course

SOLUTIONS = str(course.ROOT / "solutions" / "07_training_evaluation.ipynb")
COMMANDS = [
    ["--help"],
    ["init", "workspace"],
    ["status", "workspace"],
    ["list", "--json"],
    ["new", "course"],
    ["build", "course"],
    ["check", SOLUTIONS],
    ["grade", SOLUTIONS, "--out", "grades"],
    ["grade", SOLUTIONS, "--out", "grades"],  # again, with nothing changed
    ["project", "workspace/loans"],
    ["export", "moodle", "07", "--out", "07.xml"],
    ["export", "qti", "07", "--out", "07.zip", "--draws", "100"],
    ["export", "slides", "07", "--out", "07.html"],
    ["export", "gradescope", "--course", "course", "--out", "autograder.zip"],
]


def seconds(arguments: list[str], folder: str) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, *arguments], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - started


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        bare = min(seconds(["-c", "pass"], folder) for _ in range(5))
        for command in COMMANDS:
            taken = seconds(["-m", "bdlearn", *command], folder)
            name = " ".join(command[:2]) if command[0] == "export" else command[0]
            print(f"{name:18}{taken:6.2f} s {taken / bare:6.0f} times a bare Python")
