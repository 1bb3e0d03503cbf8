"""The `bdlearn` command. Each module here adds its own subcommands, and imports its machinery only when run."""

import argparse
import io
import sys
from collections.abc import Sequence

from bdlearn.cli import (
    apps,
    authoring,
    checking,
    doctor,
    exporting,
    grading,
    learning,
    marking,
    project,
    studying,
)
from bdlearn.support.errors import BdlearnError


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="bdlearn", description="A course on big-data projects in finance.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for group in (
        learning,
        project,
        checking,
        studying,
        doctor,
        authoring,
        grading,
        marking,
        exporting,
        apps,
    ):
        group.add_commands(commands)
    options = parser.parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a Windows pipe may have no ✓
    try:
        return int(options.run(options) or 0)
    except (BdlearnError, OSError) as error:
        about_a_file = (
            isinstance(error, OSError) and error.filename and f"{error.filename}: {error.strerror}."
        )
        print(f"bdlearn: {about_a_file or error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
