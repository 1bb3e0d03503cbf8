"""Real JupyterLab in Chromium, for tests."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple
from urllib.request import ProxyHandler, build_opener

import nbformat
from playwright.sync_api import expect

PATIENCE = 90  # seconds; only a failing test waits this long
_numbers = count(1)
_fetch = build_opener(ProxyHandler({})).open  # loopback, whatever proxy the machine has


class Server(NamedTuple):
    root: Path  # the workspace
    address: str
    token: str


def chromium_path():
    """None leaves it to Playwright, which then uses the browser from `playwright install chromium`."""
    on_path = map(shutil.which, ("chromium", "chromium-browser", "google-chrome", "chrome"))
    return os.environ.get("BDLEARN_CHROMIUM") or next(filter(None, on_path), None)


@contextmanager
def serve(command, folder, browser):
    """A server of its own, and a page on it."""
    with start_server(command, folder) as server:
        yield Lab(browser, server)


@contextmanager
def start_server(command, folder):
    """Run `COMMAND start` on a new workspace inside `folder`, with none of the user's own Jupyter files."""
    root, log = folder / "workspace", folder / "server.log"
    private = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    private += ["JUPYTERLAB_SETTINGS_DIR", "JUPYTERLAB_WORKSPACES_DIR"]
    environment = os.environ | {name: str(folder / name.lower()) for name in private}
    (folder / "jupyter_config_dir").mkdir()
    config = {"LabApp": {"expose_app_in_browser": True}}
    (folder / "jupyter_config_dir" / "jupyter_lab_config.json").write_text(json.dumps(config))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    arguments = [*map(str, command), "start", str(root), "--no-browser", "--port", str(port)]
    with running(arguments, folder, environment, log) as server:
        yield Server(root, *_wait_for(server, folder / "jupyter_runtime_dir", log))


@contextmanager
def running(command, folder, environment, log):
    with log.open("wb") as output:
        server = subprocess.Popen(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
    try:
        yield server
    finally:
        server.terminate()
        try:
            server.wait(20)
        except subprocess.TimeoutExpired:
            server.kill()


def _wait_for(server, runtime, log):
    """The server's own record gives its token and port, which is another if ours was taken meanwhile."""
    deadline = time.monotonic() + PATIENCE
    while server.poll() is None and time.monotonic() < deadline:
        for record in runtime.glob("jpserver-*.json"):
            with suppress(OSError, ValueError):  # half written, or not listening yet
                details = json.loads(record.read_bytes())
                address = f"http://127.0.0.1:{details['port']}"
                _fetch(f"{address}/api", timeout=5).close()
                return address, details["token"]
        time.sleep(0.1)
    raise RuntimeError(f"JupyterLab did not start:\n{log.read_text(errors='replace')}")


class Lab:
    """One page of JupyterLab. Cells are counted from 0, in the notebook that is in front."""

    def __init__(self, browser, server):
        self.root, self.address, self.token = server
        self.page = page = browser.new_page(viewport={"width": 1280, "height": 1000})
        page.set_default_timeout(PATIENCE * 1000)
        page.on("dialog", lambda dialog: dialog.accept())  # "Leave this page?"
        expect.set_options(timeout=PATIENCE * 1000)
        page.goto(f"{server.address}/lab?reset&token={server.token}")
        self._wait_until_restored()

    def reload(self):
        """Load the page again, as F5 does, and lose whatever is not saved."""
        self.page.reload()
        self._wait_until_restored()

    def _wait_until_restored(self):
        page = self.page
        page.wait_for_function("window.jupyterapp !== undefined")
        page.evaluate("async () => { await jupyterapp.restored; jupyterapp.shell.collapseLeft() }")
        expect(page.locator("#jupyterlab-splash")).to_have_count(0)

    @property
    def notebook(self):
        return self.page.locator(".jp-NotebookPanel:not(.lm-mod-hidden)")

    def cell(self, index):
        return self.notebook.locator(".jp-Cell").nth(index)

    def command(self, name, **arguments):
        script = "async ([name, options]) => { await jupyterapp.commands.execute(name, options) }"
        self.page.evaluate(script, [name, arguments])

    def open(self, path):
        """Bring a notebook of the workspace to the front, and wait for its kernel."""
        self.command("docmanager:open", path=path)
        self.wait_until_open(path)

    def wait_until_open(self, path):
        self.page.wait_for_function(
            """path => {
                const context = jupyterapp.shell.currentWidget?.context;
                const kernel = context?.sessionContext.session?.kernel;
                return context?.path === path && context.isReady && kernel?.connectionStatus === "connected";
            }""",
            arg=path,
        )

    def new_notebook(self, *sources, folder="."):
        """Open a new notebook with these code cells, and return its path."""
        path = self.root / folder / f"scratch_{next(_numbers)}.ipynb"
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(text) for text in sources])
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, path)
        self.open(name := path.relative_to(self.root).as_posix())
        return name

    def find_cell(self, text):
        """The first code cell that holds `text`."""
        cells = self.page.evaluate("jupyterapp.shell.currentWidget.model.toJSON().cells")
        return next(
            i for i, cell in enumerate(cells) if cell["cell_type"] == "code" and text in cell["source"]
        )

    def set_cell(self, index, text):
        script = (
            "([i, text]) => jupyterapp.shell.currentWidget.model.cells.get(i).sharedModel.setSource(text)"
        )
        self.page.evaluate(script, [index, text])

    def run_cell(self, index, text=None):
        """Run a cell to its end, after replacing its text if any is given. Returns its output area."""
        if text is not None:
            self.set_cell(index, text)
        self.page.evaluate(
            """async ([index, patience]) => {
                const notebook = jupyterapp.shell.currentWidget.content;
                notebook.deselectAll();
                notebook.activeCellIndex = index;
                const late = new Promise((_, fail) => setTimeout(fail, patience, Error("The cell still runs.")));
                await Promise.race([jupyterapp.commands.execute("notebook:run-cell"), late]);
            }""",
            [index, PATIENCE * 1000],
        )
        return self.cell(index).locator(".jp-Cell-outputArea")

    def start_cell(self, index):
        """Run a cell, without waiting for its end."""
        self.page.evaluate(
            """index => {
                jupyterapp.shell.currentWidget.content.activeCellIndex = index;
                jupyterapp.commands.execute("notebook:run-cell");
            }""",
            index,
        )

    def restart_kernel(self):
        self.page.evaluate("() => jupyterapp.shell.currentWidget.sessionContext.restartKernel()")

    def theme(self, name):
        """`"light"` or `"dark"`."""
        theme = f"JupyterLab {name.title()}"
        self.command("apputils:change-theme", theme=theme)
        expect(self.page.locator("body")).to_have_attribute("data-jp-theme-name", theme)
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)

    def close_all(self):
        """Close every notebook without saving, and stop its kernel."""
        self.page.evaluate(
            """async () => {
                for (const widget of [...jupyterapp.shell.widgets("main")]) widget.dispose();
                await jupyterapp.serviceManager.sessions.shutdownAll();
            }"""
        )
