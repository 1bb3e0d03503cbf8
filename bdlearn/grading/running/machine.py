"""Faults of the grading machine. They stop the run, so that no student is blamed and nothing is kept."""

import errno
import shutil
import tempfile
from pathlib import Path

from bdlearn.grading.running.limits import MB, Limits
from bdlearn.grading.running.trace import Trace
from bdlearn.support.errors import BdlearnError

NO_ROOM = f"[Errno {errno.ENOSPC}]"


def machine_fault(cause: str, remedy: str) -> BdlearnError:
    return BdlearnError(
        f"Grading stopped, because {cause}. {remedy} Then run the same command: what was graded is kept."
    )


def no_room(root: Path, cause: str = "No space left on device") -> BdlearnError:
    return machine_fault(
        f"the temporary folder {root.parent} cannot be written ({cause})",
        "Free some space there, or set TMPDIR to another folder.",
    )


def too_busy() -> BdlearnError:
    return machine_fault(
        "this machine is too busy to run a notebook", "Close other programs, or use fewer --workers."
    )


def require_room(root: Path, trace: Trace, limits: Limits) -> None:
    """What a submission says about the disk is believed only if the disk agrees."""
    said = [mishap.text for mishap in trace.mishaps.values()]
    said += [sighting.observation[:2000].decode(errors="replace") for sighting in trace.sightings.values()]
    if any(NO_ROOM in text for text in said) and shutil.disk_usage(root).free < limits.disk_mb * MB:
        raise no_room(root)
    if trace.mishaps or not trace.done:
        with tempfile.TemporaryFile(dir=root) as trial:
            trial.write(bytes(MB // 4))
