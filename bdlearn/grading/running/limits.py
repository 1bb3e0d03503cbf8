"""What one submission may use."""

import os
from dataclasses import dataclass

MB = 2**20
MAX_FILES = 10_000


@dataclass(frozen=True)
class Limits:
    """Seconds are those spent computing or sleeping. Waiting for a busy machine's processor is free."""

    cell_seconds: float = 60
    total_seconds: float = 600
    memory_mb: int = 2048  # on top of the libraries
    processes: int = 256  # threads count too; confined code can start threads only
    disk_mb: int = 512
    output_mb: int = 64  # the answers handed back; what is printed is dropped


def overfills(folder: str, limits: Limits) -> bool:
    """Whether the folder holds too many bytes or files, or hides some from the count."""
    size = files = 0
    waiting = [folder]
    while waiting:
        try:
            with os.scandir(waiting.pop()) as entries:
                for entry in entries:
                    files += 1
                    size += entry.stat(follow_symlinks=False).st_size
                    if files > MAX_FILES or size > limits.disk_mb * MB:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):  # removed while we counted
            continue
        except OSError:
            return True
    return False
