"""Shut a process in: Landlock and seccomp on Linux, Seatbelt on macOS. docs/confinement.md has the details."""

import ctypes
import json
import os
import struct
import sys
import sysconfig
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import bdlearn
from bdlearn.grading.running import syscalls
from bdlearn.support import course
from bdlearn.support.errors import BdlearnError

SYSTEM_PATHS = """
    /lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /usr/share/fonts /usr/share/zoneinfo /usr/share/locale
    /etc/ld.so.cache /etc/localtime /etc/mime.types /etc/os-release /dev/urandom /proc/cpuinfo /proc/meminfo
    /proc/stat /sys/devices/system/cpu /sys/fs/cgroup /System/Library /Library/Fonts
"""

# From linux/landlock.h. The three system calls have the same numbers on every processor.
CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
EXECUTE, WRITE_FILE, READ_FILE, READ_DIR = 1, 2, 4, 8
MAKE_DEVICE = 1 << 6 | 1 << 11
GET_SECCOMP, NO_NEW_PRIVILEGES = 21, 38
PASS_THROUGH = 0o711  # the mode of a folder that another user may cross, but not list

_libc = ctypes.CDLL(None, use_errno=True) if sys.platform == "linux" else None


def unavailable(cause: str) -> BdlearnError:
    return BdlearnError(
        f"Student code cannot be confined here: {cause}.\n"
        "You can grade on macOS, or on Linux 5.13 or later with Landlock and libseccomp (on Windows, use WSL 2).\n"
        "Or pass --unconfined: student code can then read, change and send whatever you can, so do that only\n"
        "in a throwaway virtual machine or container."
    )


def require_confinement() -> None:
    if sys.platform == "linux":
        if _landlock_version() < 1:
            raise unavailable("this kernel has no Landlock, or has it switched off")
        try:
            syscalls.compiled_filter()
        except OSError as error:
            raise unavailable(str(error)) from None
    elif sys.platform != "darwin":
        raise unavailable(f"bdlearn has no sandbox for {sys.platform}")


def filters_calls(user: int | None) -> bool:
    """Whether sockets and new processes are refused. Only a separate user may do without that."""
    if user is None:
        return True
    assert _libc
    with suppress(OSError):
        return bool(syscalls.compiled_filter()) and _libc.prctl(GET_SECCOMP) >= 0
    return False


def built_in_solutions() -> list[Path]:
    """The folder in use, and any copy that an installation has left among the libraries."""
    copies = [Path(folder, "bdlearn", "_course", "solutions") for folder in sys.path]
    return [course.ROOT / "solutions", *filter(Path.is_dir, copies)]


def readable_paths(private: Sequence[Path]) -> tuple[list[str], list[str]]:
    """Python, its libraries and the system's, less what is private; and the folders that may only be listed.

    A library inside a private folder stays readable, because a course often holds its own `.venv`.
    """
    libraries = [path for path in sys.path if Path(path).name in ("site-packages", "dist-packages")]
    libraries += [sysconfig.get_path("stdlib"), *bdlearn.__path__, *SYSTEM_PATHS.split()]
    libraries += [f"{prefix}/lib" for prefix in (sys.prefix, sys.base_prefix)]
    if any((Path(sys.prefix) / mark).exists() for mark in ("pyvenv.cfg", "conda-meta")):
        libraries.append(
            f"{sys.prefix}/share"
        )  # libraries' data; outside an environment it may be the user's
    hidden = {path.resolve() for path in [*private, *built_in_solutions()]}
    readable: list[str] = []
    listable: list[str] = []

    def grant(path: Path) -> None:
        if path in hidden:
            return
        if not any(secret.is_relative_to(path) for secret in hidden):
            readable.append(str(path))
        elif path.is_dir():
            # Rules can only allow. To leave one thing out, allow each of its neighbours.
            listable.append(str(path))
            for neighbour in path.iterdir():
                if not neighbour.is_symlink():
                    grant(neighbour)

    for library in sorted({Path(path).resolve() for path in libraries if os.access(path, os.R_OK)}):
        grant(library)
    return list(dict.fromkeys(readable)), list(dict.fromkeys(listable))


def confine(scratch: Path, readable: Iterable[str], listable: Iterable[str], user: int | None = None) -> None:
    """There is no way back."""
    if sys.platform == "linux":
        assert _libc
        _must(_libc.prctl(NO_NEW_PRIVILEGES, *map(ctypes.c_ulong, (1, 0, 0, 0))))
        if user is not None:
            _become(user, scratch)
        if user is None or _landlock_version() > 0:
            _apply_landlock(scratch, readable, listable)
        if filters_calls(user):
            syscalls.filter_system_calls(_libc)
    else:
        _confine_macos(scratch, readable, listable)


def _become(user: int, scratch: Path) -> None:
    assert sys.platform == "linux"
    scratch.parent.chmod(PASS_THROUGH)
    for path in [scratch, *scratch.rglob("*")]:
        os.lchown(path, user, user)
    with suppress(OSError):  # if a container runs out of memory, this process goes and the grader stays
        Path("/proc/self/oom_score_adj").write_text("1000")
    os.setgroups([])
    os.setresgid(user, user, user)
    os.setresuid(user, user, user)


def _call(number: int, *arguments: int | bytes | None) -> int:
    assert _libc
    return int(_libc.syscall(*(ctypes.c_long(a) if isinstance(a, int) else a for a in (number, *arguments))))


def _must(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), "the kernel refused the Landlock rules")
    return result


def _landlock_version() -> int:
    return _call(CREATE_RULESET, None, 0, 1)


def _apply_landlock(scratch: Path, readable: Iterable[str], listable: Iterable[str]) -> None:
    assert sys.platform == "linux"
    every_right = (1 << {1: 13, 2: 14}.get(_landlock_version(), 15)) - 1
    ruleset = _must(_call(CREATE_RULESET, struct.pack("=Q", every_right), 8, 0))
    grants = [
        (str(scratch), every_right & ~(EXECUTE | MAKE_DEVICE)),
        (os.devnull, READ_FILE | WRITE_FILE),
        ("/proc/self", READ_FILE | READ_DIR),
        *((path, READ_FILE | READ_DIR) for path in readable),
        *((path, READ_DIR) for path in listable),
    ]
    for path, rights in grants:
        try:
            handle = os.open(path, os.O_PATH)
        except FileNotFoundError:
            continue
        if not os.path.isdir(handle):  # noqa: PTH112
            rights &= READ_FILE | WRITE_FILE
        _must(_call(ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, handle), 0))
        os.close(handle)
    _must(_call(RESTRICT_SELF, ruleset, 0))
    os.close(ruleset)


def seatbelt_profile(scratch: Path, readable: Iterable[str], listable: Iterable[str]) -> str:
    """Whatever is not named is denied, and so are sockets, new programs and the system's services."""

    def paths(kind: str, names: Iterable[str]) -> str:
        return " ".join(f"({kind} {json.dumps(name, ensure_ascii=False)})" for name in names)

    return f"""(version 1)
(deny default)
(allow file-read-metadata sysctl-read)
(allow signal process-info* (target self))
(allow file-read* file-map-executable {paths("subpath", readable)} {paths("literal", listable)})
(allow file-read* file-write* {paths("subpath", [str(scratch)])} {paths("literal", [os.devnull])})
"""


def _confine_macos(scratch: Path, readable: Iterable[str], listable: Iterable[str]) -> None:
    profile, error = seatbelt_profile(scratch, readable, listable), ctypes.c_char_p()
    if ctypes.CDLL(None).sandbox_init(profile.encode(), ctypes.c_uint64(0), ctypes.byref(error)):
        raise OSError(f"macOS refused the Seatbelt profile: {error.value!r}")
