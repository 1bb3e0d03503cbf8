"""`bdlearn export`: one subcommand for each format."""

from bdlearn.cli import gradescope
from bdlearn.cli.commands import Commands


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("export", help="write questions, slides or a grader for another platform")
    formats = parser.add_subparsers(title="formats", metavar="FORMAT", required=True)
    _add_formats(formats)
    gradescope.add_format(formats)


def _add_formats(formats: Commands) -> None:
    """Each format adds its parser here."""
