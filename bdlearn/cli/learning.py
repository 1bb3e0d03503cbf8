"""`bdlearn start` and `bdlearn init`."""

import argparse
import os
from importlib.util import find_spec
from pathlib import Path

from bdlearn.cli.commands import Commands
from bdlearn.support import workspace
from bdlearn.support.errors import BdlearnError

FIRST_PAGE = "/lab/tree/notebooks/00_start_here.ipynb"
# Save every five seconds, and ask nothing about news. A learner's own settings still win over these.
LAB_DEFAULTS = Path(__file__).with_name("jupyter")


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("start", help="make or update your workspace and open JupyterLab")
    parser.add_argument(
        "dir", nargs="?", type=Path, help=f"default: the one you are in, or ~/{workspace.DEFAULT_NAME}"
    )
    parser.add_argument("--port", type=int, default=8888, help="the first port to try (default: 8888)")
    parser.add_argument("--no-browser", action="store_true", help="print the address and open no browser")
    parser.add_argument(
        "--hub", nargs=argparse.REMAINDER, help="for JupyterHub's spawner; what follows goes to the server"
    )
    parser.set_defaults(run=start)

    parser = commands.add_parser("init", help="make or update a workspace, and open nothing")
    parser.add_argument("dir", type=Path)
    parser.set_defaults(run=init)


def init(options: argparse.Namespace) -> None:
    _prepare(options.dir)


def start(options: argparse.Namespace) -> None:
    if options.hub is not None and not (find_spec("jupyterhub") and "JUPYTERHUB_API_TOKEN" in os.environ):
        raise BdlearnError("--hub is for JupyterHub to run, with `jupyterhub` installed beside bdlearn.")
    root = _prepare(options.dir or workspace.default())
    config_folders = [os.environ.get("JUPYTER_CONFIG_PATH"), str(LAB_DEFAULTS)]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, config_folders))
    settings = [
        f"--ServerApp.root_dir={root}",
        "--ServerApp.allow_root=True",  # containers have no other user
        # The course works offline, so JupyterLab need not ask about news or look for updates.
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    if options.hub is not None:
        from jupyterhub.singleuser import main as serve_for_hub

        serve_for_hub([*settings, f"--ServerApp.default_url={FIRST_PAGE}", *options.hub])
        return
    from jupyterlab.labapp import LabApp

    settings += ["--ip=127.0.0.1", f"--port={options.port}", f"--LabApp.default_url={FIRST_PAGE}"]
    LabApp.launch_instance([*settings, "--no-browser"] if options.no_browser else settings)


def _prepare(folder: Path) -> Path:
    root = folder.expanduser().resolve()
    changes = workspace.prepare(root)
    print(
        f"Your workspace is {root} ({len(changes.added)} notebooks added, {len(changes.refreshed)} refreshed)."
    )
    for repair in changes.repaired:
        print(repair)
    for path in changes.set_beside:
        print(f"You edited a notebook that has since changed. Yours is as you left it; the new one is {path}")
    return root
