import os
import shutil

import pytest

from bdlearn.support import course


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A copy of the repository. Windows' western code page has no letter for the second byte of Á in UTF-8."""
    folder = tmp_path_factory.mktemp("c") / "Zoë Á"
    return shutil.copytree(course.ROOT, folder, ignore=shutil.ignore_patterns(".*", "__pycache__", "dist"))


@pytest.fixture(scope="session")
def variables():
    """The environment variables, less any that would lead a new Python to this checkout."""
    return {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "VIRTUAL_ENV")}
