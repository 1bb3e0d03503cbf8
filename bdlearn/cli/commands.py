"""What the modules that add subcommands share."""

import argparse
from pathlib import Path
from typing import TypeAlias

from bdlearn.support.workspace import DEFAULT_NAME

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_workspace(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "dir", nargs="?", type=Path, help=f"default: the workspace you are in, or ~/{DEFAULT_NAME}"
    )
