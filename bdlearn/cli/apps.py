"""`bdlearn app costs` and `bdlearn app industry`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from bdlearn.cli.commands import Commands
from bdlearn.support.extras import needs

PAGES = Path(__file__).parent / "pages"
SETTINGS = {
    "server.address": "127.0.0.1",
    "browser.serverAddress": "127.0.0.1",
    "browser.gatherUsageStats": "false",
    "server.showEmailPrompt": "false",
    "server.fileWatcherType": "none",
    "server.maxUploadSize": "50",  # megabytes, the table reader's limit
    "client.toolbarMode": "minimal",  # no "Deploy" button beside confidential data
    "theme.primaryColor": "#0072b2",
}


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("app", help="open a tool in your browser")
    pages = parser.add_subparsers(title="tools", metavar="TOOL", required=True)
    _add_page(pages, "costs", "cases", "find parts whose cost has left its usual band")
    industry = _add_page(pages, "industry", "deep", "suggest industry codes for descriptions of firms")
    industry.add_argument(
        "--models",
        metavar="FOLDER",
        default="",
        help="where models are kept; default: models/ in your workspace",
    )
    industry.add_argument(
        "--encoder",
        metavar="NAME",
        default="sentence-transformers/all-MiniLM-L6-v2",
        help="the Hugging Face model or folder that training on a CSV starts from; default: %(default)s",
    )
    industry.set_defaults(run=lambda options: open_page(options, [options.encoder, options.models]))


def _add_page(pages: Commands, name: str, extra: str, purpose: str) -> argparse.ArgumentParser:
    parser = pages.add_parser(name, help=purpose)
    parser.add_argument("--port", type=_port, help="default: the first free one from 8501")
    parser.add_argument("--no-browser", action="store_true", help="print the address and open no browser")
    parser.set_defaults(run=open_page, page=name, extra=extra)
    return parser


def _port(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 2**16):
        raise argparse.ArgumentTypeError("a port is a whole number from 1 to 65535")
    return int(text)


def open_page(options: argparse.Namespace, page_arguments: Sequence[str] = ()) -> None:
    """Serve the page until Ctrl+C. It finds `page_arguments` in `sys.argv`."""
    needs(options.extra)
    from streamlit.web.cli import main

    settings = SETTINGS | {"server.headless": options.no_browser}
    if options.port:
        settings["server.port"] = options.port
    flags = [f"--{name}={value}" for name, value in settings.items()]
    main(["run", str(PAGES / f"{options.page}.py"), *flags, "--", *page_arguments], prog_name="streamlit")
