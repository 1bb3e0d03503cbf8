"""The built wheel and the launcher, each in a new environment away from the checkout, as a learner meets them."""

import os
import shutil
import subprocess
import sys
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest
from lab import serve
from playwright.sync_api import expect
from uv import find_uv_bin

from bdlearn.support import course


@pytest.fixture(scope="module")
def installed(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")

    def uv(*arguments, cwd=folder):
        subprocess.run([find_uv_bin(), "--quiet", *map(str, arguments)], cwd=cwd, check=True)

    uv("build", "--out-dir", folder, cwd=course.ROOT)  # through the source archive, so both are whole
    uv("venv", "environment")
    scripts = folder / "environment" / ("Scripts" if os.name == "nt" else "bin")
    wheel, lock = next(folder.glob("*.whl")), course.ROOT / "requirements.lock"
    uv("pip", "install", "--compile-bytecode", "--python", scripts.parent, "--constraint", lock, wheel)
    with serve([scripts / "bdlearn"], folder, browser) as running:
        yield running


def test_the_server_wants_its_token_and_listens_on_loopback_only(installed):
    with pytest.raises(HTTPError, match="403"):
        build_opener(ProxyHandler({})).open(f"{installed.address}/api/contents")
    port = int(installed.address.rpartition(":")[2])
    sockets = [
        socket for child in psutil.Process().children(recursive=True) for socket in child.net_connections()
    ]
    assert {s.laddr.ip for s in sockets if s.status == "LISTEN" and s.laddr.port == port} == {"127.0.0.1"}


def test_it_opens_at_the_start_page(installed, browser):
    with browser.new_page() as page:
        page.goto(f"{installed.address}/?token={installed.token}")
        expect(page.get_by_role("heading", name="Start here")).to_be_visible()


def test_a_mistake_is_named_and_then_the_right_answer_passes(installed):
    installed.open("exercises/07_training_evaluation.ipynb")
    installed.run_cell(installed.find_cell("from bdlearn import"))
    answer = installed.find_cell("precision = ...")
    installed.run_cell(answer)
    expect(installed.run_cell(answer + 1)).to_contain_text("Not attempted")

    def enter(text):
        installed.cell(answer).locator(".cm-content").click()
        installed.page.keyboard.press("ControlOrMeta+a")
        installed.page.keyboard.type(text)
        installed.run_cell(answer)
        return installed.run_cell(answer + 1)

    expect(enter("precision = 18 / 21")).to_contain_text("That is recall")
    expect(enter("precision = 18 / 29")).to_contain_text("Correct")


def test_a_notebook_that_needs_an_extra_gives_the_command(installed):
    installed.close_all()
    installed.new_notebook("import bdlearn\nbdlearn.needs('cases')")
    output = installed.run_cell(0)
    expect(output).to_contain_text("%pip install")
    expect(output).not_to_contain_text("Traceback")


def test_the_wheel_has_the_share_prices(installed):
    installed.close_all()
    installed.new_notebook("from bdlearn.data import load_stock_prices\nload_stock_prices().shape")
    expect(installed.run_cell(0)).to_contain_text("(8313, 20)")


def test_in_the_launched_jupyterlab_the_commands_are_ours(browser, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    clone = shutil.copytree(
        course.ROOT, tmp_path / "Zoë B", ignore=shutil.ignore_patterns(".*", "__pycache__")
    )
    command = [sys.executable, clone / "launch.py"]
    subprocess.run([*command, "--help"], check=True)
    with serve(command, tmp_path, browser) as lab:
        where = "import shutil; print(shutil.which('bdlearn'))"
        lab.new_notebook("!pip --version", "%pip --version", where, "!bdlearn status")
        for cell in range(3):
            expect(lab.run_cell(cell)).to_contain_text(str(clone / ".venv"))
        expect(lab.run_cell(3)).to_contain_text(f"Workspace: {lab.root}")
