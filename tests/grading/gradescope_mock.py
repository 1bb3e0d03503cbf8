"""Gradescope's folders under a temporary one. Run as a script, it takes kernel features away from a command."""

import ctypes
import errno
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from importlib import metadata
from pathlib import Path

AS_ROOT = ["sudo", "-n"] if os.name == "posix" and os.geteuid() else []
ANN = {"id": 77, "sid": "4101", "email": "ann@example.edu", "name": "Ann Bell"}


def link(source, target):
    try:
        os.link(os.path.realpath(source), target)
    except FileExistsError:  # two libraries may share a folder
        pass
    except OSError:
        shutil.copy(source, target)


def link_all(source, target, *ignored):
    if source.is_dir():
        ignore = shutil.ignore_patterns(*ignored)
        shutil.copytree(source, target, ignore=ignore, copy_function=link, dirs_exist_ok=True)
    elif source.is_file() and not target.exists():
        link(source, target)


def with_dependencies(names):
    from packaging.requirements import Requirement

    found = {}
    while names:
        library = metadata.distribution(names.pop())
        if found.setdefault(library.name, library) is library:
            needs = map(Requirement, library.requires or [])
            names += [need.name for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
    return found.values()


class Mock:
    def __init__(self, top):
        self.top, self.root = top, top / "autograder"
        for folder in (top / "tmp", self.root / "results", self.root / "submission"):
            folder.mkdir(parents=True)
        top.chmod(0o755)
        self.zip, self.python = top / "tmp/autograder.zip", self.root / "runtime/env/bin/python"

    def unpack(self):
        shutil.rmtree(self.root / "source", ignore_errors=True)
        with zipfile.ZipFile(self.zip) as archive:
            archive.extractall(self.root / "source")
        shutil.copy(self.root / "source/run_autograder", self.root)

    def install(self):
        """In place of setup.sh's downloads. This Python and its libraries may lie where no other user can go."""
        base, stdlib = self.root / "runtime/python", Path(sysconfig.get_path("stdlib"))
        (base / "bin").mkdir(parents=True)
        shutil.copy(sys.executable, base / "bin/python")
        link_all(stdlib, base / stdlib.relative_to(sys.base_prefix), "site-packages", "test", "config-*")
        for shared in stdlib.parent.glob("*.so*"):
            link_all(shared, base / stdlib.parent.name / shared.name)
        subprocess.run(
            [base / "bin/python", "-m", "venv", "--without-pip", base.with_name("env")], check=True
        )
        [libraries] = base.with_name("env").glob("lib/*/site-packages")
        for library in with_dependencies((self.root / "source/requirements.txt").read_text().split()):
            for name in {file.parts[0] for file in library.files} - {"..", "__pycache__"}:
                link_all(Path(library.locate_file(name)), libraries / name)
        shutil.copytree(self.root / "source/package", libraries, dirs_exist_ok=True)

    def run(self, *command, without=(), **variables):
        variables = {"AUTOGRADER_ROOT": self.root, "TMPDIR": self.top / "tmp", "HOME": self.top} | variables
        environment = ["env", "-i", f"PATH={os.defpath}", *(f"{k}={v}" for k, v in variables.items())]
        command = [*AS_ROOT, *environment, sys.executable, __file__, ",".join(without), *command]
        finished = subprocess.run(command, cwd=self.root, capture_output=True, text=True, timeout=900)
        if AS_ROOT:
            subprocess.run([*AS_ROOT, "chown", "-hR", str(os.getuid()), self.top], check=True)
        self.log = finished.stdout + finished.stderr
        return finished.returncode

    def lay_out(self, files, users=(ANN,)):
        shutil.rmtree(self.root / "submission")
        (self.root / "submission").mkdir()
        for name, content in files.items():
            (path := self.root / "submission" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        (self.root / "submission_metadata.json").write_text(json.dumps({"users": users}))

    def hand_in(self, files, users=(ANN,), **options):
        self.lay_out(files, users)
        self.status = self.run("bash", self.root / "run_autograder", **options)
        return json.loads((self.root / "results/results.json").read_bytes(), parse_constant=int)


def take_away(features):
    """The kernel then answers as one that was built without them."""
    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(0x7FFF0000))
    fail, equals, prctl = 0x50000, 4, library.seccomp_syscall_resolve_name(b"prctl")
    if "landlock" in features:
        assert not library.seccomp_rule_add_array(context, fail | errno.ENOSYS, 444, 0, None)
    for option in (21, 22) if "seccomp" in features else ():
        first_argument = (ctypes.c_uint64 * 3)(equals << 32, option, 0)
        assert not library.seccomp_rule_add_array(context, fail | errno.EINVAL, prctl, 1, first_argument)
    assert not library.seccomp_load(context)


if __name__ == "__main__":
    take_away(sys.argv[1])
    os.execvp(sys.argv[2], sys.argv[2:])
