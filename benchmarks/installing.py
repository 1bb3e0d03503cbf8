"""The first `python launch.py` against plain pip: `python benchmarks/installing.py`.

Both start with empty caches. The launcher's clock runs until JupyterLab is serving. Pip's covers only
`pip install` of seven of the libraries, into an environment that is already made.
"""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SEVEN = ["pandas", "scikit-learn", "scipy", "nltk", "matplotlib", "plotnine", "jupyterlab"]


def cold(folder: Path) -> dict[str, str]:
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return variables | {"PIP_CACHE_DIR": str(folder / "pip-cache"), "UV_CACHE_DIR": str(folder / "uv-cache")}


def pip_seconds(folder: Path) -> float:
    venv.create(folder / "plain", with_pip=True)
    pip = folder / "plain" / ("Scripts" if os.name == "nt" else "bin") / "pip"
    started = time.perf_counter()
    subprocess.run([pip, "install", *SEVEN], env=cold(folder), check=True, capture_output=True)
    return time.perf_counter() - started


def launcher_seconds(folder: Path) -> float:
    clone = shutil.copytree(ROOT, folder / "clone", ignore=shutil.ignore_patterns(".*", "__pycache__"))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [
        sys.executable,
        "launch.py",
        "start",
        str(folder / "workspace"),
        "--no-browser",
        f"--port={port}",
    ]
    started = time.perf_counter()
    with subprocess.Popen(
        command, cwd=clone, env=cold(folder), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as launcher:
        assert launcher.stdout
        for line in launcher.stdout:
            if "is running at" in line:
                seconds = time.perf_counter() - started
                launcher.terminate()
                launcher.communicate()
                return seconds
    raise RuntimeError("JupyterLab did not start. Run `python launch.py` to see why.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        ours, theirs = launcher_seconds(Path(first)), pip_seconds(Path(second))
    print(f"launch.py, to a running JupyterLab  {ours:5.1f} s")
    print(f"pip, seven libraries                {theirs:5.1f} s")
    print(f"ratio                               {ours / theirs:5.2f}")
