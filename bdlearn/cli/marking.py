"""`bdlearn mark`."""

import argparse
from pathlib import Path

from bdlearn.cli.apps import _port
from bdlearn.cli.commands import Commands


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("mark", help="mark written answers and settle flags in your browser")
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="the --out folder of `bdlearn grade`")
    add("--hide-names", action="store_true", help="start with names, ids and file names hidden")
    add("--port", type=_port, help="default: the one used last time, or any free one")
    add("--no-browser", action="store_true", help="print the address and open no browser")
    parser.set_defaults(run=mark)


def mark(options: argparse.Namespace) -> None:
    from bdlearn.grading.marking.server import serve

    remarks = serve(
        options.folder, options.port, hide_names=options.hide_names, open_browser=not options.no_browser
    )
    print(f"\nThe gradebook, feedback and report in {options.folder} are up to date.")
    for remark in filter(None, remarks):
        print(
            "".join(c if c.isprintable() else "?" for c in remark)
        )  # a file's name could steer the terminal
