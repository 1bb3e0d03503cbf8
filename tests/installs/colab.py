"""An environment with Colab's Python and library versions. It is not Colab."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import nbformat
import pytest
from uv import find_uv_bin

from bdlearn.support import course

VERSIONS = course.ROOT / "tests/installs/colab-versions.txt"
needs_micromamba = pytest.mark.skipif(
    (os.name == "nt" or not shutil.which("micromamba")) and not os.environ.get("CI"),
    reason="Colab's versions are tested on Linux and macOS where micromamba is on PATH, and always in CI",
)
# As nbclient's stand-in for a widget's front end talks to the kernel, it can miss a reply and wait for ever.
EXECUTE = """
import sys, nbclient, nbformat
notebook = nbformat.read(sys.argv[1], 4)
client = nbclient.NotebookClient(notebook, timeout=600, startup_timeout=300)
client.comm_open_handlers.clear()
nbformat.write(client.execute(), sys.argv[1])
"""


class Colab:
    """Starts with what Colab has installed, and without bdlearn, whose wheel lies ready in `wheel`."""

    def __init__(self, folder):
        self.folder, self.home = folder, folder / "python"
        self.python = self.home / "bin/python"
        ours = ("PYTHONPATH", "VIRTUAL_ENV")
        self.variables = {name: value for name, value in os.environ.items() if name not in ours}
        self.variables["PATH"] = f"{self.python.parent}{os.pathsep}{os.environ['PATH']}"
        for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
            self.variables[name] = str(folder / name.lower())
        conda = ["--override-channels", "--channel=conda-forge", "python=3.13", "pip"]
        self.run("micromamba", "create", "--yes", "--quiet", f"--prefix={self.home}", *conda)
        self.run(find_uv_bin(), "build", "--wheel", f"--out-dir={folder}", course.ROOT)
        self.wheel = next(folder.glob("*.whl"))
        self.install(f"--requirements={VERSIONS}")

    def run(self, *command, cwd=None):
        result = subprocess.run(
            command, cwd=cwd or self.folder, env=self.variables, capture_output=True, text=True, timeout=1800
        )
        assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
        return result.stdout

    def install(self, *arguments):
        self.run(find_uv_bin(), "pip", "install", f"--python={self.python}", *arguments)

    def versions(self):
        listed = self.run(find_uv_bin(), "pip", "list", f"--python={self.python}", "--format=json")
        return {package["name"]: package["version"] for package in json.loads(listed)}

    def execute(self, path):
        """Run a notebook where it lies, save it, and return what its cells showed, as text."""
        self.run(self.python, "-c", EXECUTE, path, cwd=Path(path).parent)
        outputs = [output for cell in nbformat.read(path, 4).cells for output in cell.get("outputs", [])]
        return "\n".join(out.get("text") or out.get("data", {}).get("text/plain", "") for out in outputs)


def listed_versions():
    lines = VERSIONS.read_text(encoding="utf-8").splitlines()
    return dict(line.split("==") for line in lines if not line.startswith("#"))
