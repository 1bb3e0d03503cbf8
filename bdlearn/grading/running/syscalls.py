"""The system calls that confined code may make on Linux. Any other fails with "Operation not permitted".

Landlock decides which files can be opened. This filter covers the rest: sockets of every kind, new
processes, signals to other processes, and changes to a file's mode or owner.
"""

import ctypes
import errno
import os
from functools import cache

ALLOWED = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek close close_range dup dup2 dup3
    stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat getdents64
    getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 symlink symlinkat umask
    ftruncate fsync fdatasync flock fadvise64 sendfile copy_file_range listxattr llistxattr flistxattr
    brk mmap munmap mremap mprotect madvise msync mincore membarrier get_mempolicy mbind
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity sched_getparam sched_getscheduler
    sched_get_priority_min sched_get_priority_max getcpu getpriority arch_prctl exit exit_group wait4 waitid
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack
    restart_syscall pause alarm getitimer setitimer nanosleep clock_nanosleep clock_gettime clock_getres
    gettimeofday time times getrusage getrlimit getrandom uname sysinfo
    getpid getppid gettid getpgrp getuid geteuid getgid getegid getgroups getresuid getresgid
    pipe pipe2 poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    sendto recvfrom getsockname getpeername getsockopt shutdown
"""
# Landlock cannot tell whose file these would change. They succeed and do nothing, so `shutil.copy` works.
IGNORED = "chmod fchmod fchmodat utimensat"
# The C library falls back to `clone` and `openat`, whose flags a filter can read.
ABSENT = "clone3 openat2"

ALLOW, FAIL_WITH = 0x7FFF0000, 0x00050000
MASKED_EQUAL = 7
ALL_BITS = 2**64 - 1
CLONE_THREAD = 0x10000
UNIX, STREAM = 1, 1
TERMINAL_AND_PIPE_QUERIES = (0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451)
DESCRIPTOR_AND_LOCK_COMMANDS = (0, 1, 2, 3, 4, 5, 6, 7, 1030)  # not F_SETOWN, which can aim a signal
PLACEHOLDER_PID = 0x7EADBEEF


class _Condition(ctypes.Structure):
    _fields_ = [
        ("argument", ctypes.c_uint),
        ("operator", ctypes.c_int),
        ("mask", ctypes.c_uint64),
        ("value", ctypes.c_uint64),
    ]


class _Program(ctypes.Structure):
    _fields_ = [("instructions", ctypes.c_ushort), ("code", ctypes.c_char_p)]


def _allowed_if() -> list[tuple[str, list[tuple[int, int, int]]]]:
    """Calls that are allowed when `argument & mask == value` for each (argument, mask, value)."""
    rules = [
        ("clone", [(0, CLONE_THREAD, CLONE_THREAD)]),
        ("kill", [(0, ALL_BITS, PLACEHOLDER_PID)]),
        ("tgkill", [(0, ALL_BITS, PLACEHOLDER_PID)]),
        ("prlimit64", [(2, ALL_BITS, 0)]),  # reading a limit, not setting one
        ("socketpair", [(0, ALL_BITS, UNIX), (1, 0xF, STREAM)]),  # for asyncio; it leads nowhere else
        *(("ioctl", [(1, ALL_BITS, request)]) for request in TERMINAL_AND_PIPE_QUERIES),
        *(("fcntl", [(1, ALL_BITS, command)]) for command in DESCRIPTOR_AND_LOCK_COMMANDS),
    ]
    # Before Linux 6.2, Landlock lets a file that is opened for reading be truncated.
    for name, flags in (("open", 1), ("openat", 2)):
        rules += [(name, [(flags, os.O_TRUNC, 0)])]
        rules += [(name, [(flags, 3, mode)]) for mode in (os.O_WRONLY, os.O_RDWR)]
    return rules


@cache
def compiled_filter() -> bytes:
    """Compiled once, by libseccomp, which knows each processor's numbers for the calls."""
    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(FAIL_WITH | errno.EPERM))

    def add(action: int, name: str, conditions: list[tuple[int, int, int]]) -> None:
        number = library.seccomp_syscall_resolve_name(name.encode())
        array = (_Condition * len(conditions))(
            *(_Condition(n, MASKED_EQUAL, *test) for n, *test in conditions)
        )
        # A negative number is a call that this processor lacks.
        if number >= 0 and library.seccomp_rule_add_array(context, action, number, len(conditions), array):
            raise OSError(f"libseccomp refused the rule for {name}")

    for action, names in ((ALLOW, ALLOWED), (FAIL_WITH, IGNORED), (FAIL_WITH | errno.ENOSYS, ABSENT)):
        for name in names.split():
            add(action, name, [])
    for name, conditions in _allowed_if():
        add(ALLOW, name, conditions)
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as exported:
        failed = library.seccomp_export_bpf(context, writing)
        os.close(writing)
        library.seccomp_release(context)
        if failed:
            raise OSError("libseccomp could not compile the filter")
        return exported.read()


def filter_system_calls(libc: ctypes.CDLL) -> None:
    placeholder, own = (bytes(ctypes.c_uint32(pid)) for pid in (PLACEHOLDER_PID, os.getpid()))
    code = compiled_filter().replace(placeholder, own)
    set_seccomp, filter_mode = 22, 2
    if libc.prctl(set_seccomp, ctypes.c_ulong(filter_mode), ctypes.byref(_Program(len(code) // 8, code))):
        raise OSError(ctypes.get_errno(), "the kernel refused the seccomp filter")
