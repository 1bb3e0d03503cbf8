"""`bdlearn status`."""

import argparse

from bdlearn.cli.commands import Commands, add_workspace
from bdlearn.support import workspace
from bdlearn.support.errors import BdlearnError


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("status", help="show your progress and what to do next")
    add_workspace(parser)
    parser.set_defaults(run=status)


def status(options: argparse.Namespace) -> None:
    from bdlearn.study.pages import Page
    from bdlearn.study.progress import Progress
    from bdlearn.study.store import Store

    folder = (options.dir or workspace.default()).expanduser()
    if store := Store.at(folder):
        print(f"Workspace: {store.folder}\n\n{Page('progress', Progress.of(store))}")
    elif options.dir:
        raise BdlearnError(f"{folder} is not a workspace, or inside one. `bdlearn init DIR` makes one.")
    else:
        print(f"No progress yet: there is no workspace here or at {folder}. `bdlearn start` makes one.")
