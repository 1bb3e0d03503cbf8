"""A class of two on a real JupyterHub, installed and configured as docs/jupyterhub.md says."""

import os
import re
import secrets
import socket
import subprocess
import time
from contextlib import ExitStack
from typing import NamedTuple

import pytest
from lab import PATIENCE, Lab, running
from playwright.sync_api import expect
from uv import find_uv_bin

from bdlearn import quiz
from bdlearn.cli import main
from bdlearn.study.store import Store
from bdlearn.support import course, workspace

pytestmark = pytest.mark.skipif(os.name == "nt", reason="JupyterHub does not run on Windows")
HUB = [
    "jupyterhub==6.1.1",
    "configurable-http-proxy==0.4.0",
]  # the proxy's Python port, which needs no Node.js
TEST_SETTINGS = """
c.JupyterHub.bind_url = "http://127.0.0.1:{ports[0]}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{ports[1]}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{ports[2]}"
c.JupyterHub.authenticator_class = "shared-password"
c.SharedPasswordAuthenticator.user_password = {password!r}
c.Authenticator.allowed_users = {{"ann", "zoe"}}
c.Authenticator.allow_all = False
c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = {homes!r}
c.Spawner.args = ["--LabApp.expose_app_in_browser=True"]
c.Spawner.http_timeout = {patience}
"""


class Hub(NamedTuple):
    address: str
    password: str
    homes: os.PathLike


class Student(Lab):
    def __init__(self, browser, hub, name):
        self.root = hub.homes / name / workspace.DEFAULT_NAME
        self.page = page = browser.new_page(viewport={"width": 1280, "height": 1000})
        page.set_default_timeout(PATIENCE * 1000)
        expect.set_options(timeout=PATIENCE * 1000)
        page.goto(hub.address)
        page.get_by_label("Username").fill(name)
        page.get_by_label("Password").fill(hub.password)
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_url(f"**/user/{name}/lab/**")
        self._wait_until_restored()


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hub")
    shared = folder / "shared"
    lock = f"--constraint={course.ROOT / 'requirements.lock'}"
    for arguments in (["venv", shared], ["pip", "install", f"--python={shared}", lock, course.ROOT, *HUB]):
        subprocess.run([find_uv_bin(), "--quiet", *arguments], check=True)
    with ExitStack() as held:
        ports = [
            held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(3)
        ]
    hub = Hub(f"http://127.0.0.1:{ports[0]}", secrets.token_hex(), folder / "home")
    [documented] = re.findall(
        r"```py\n(.*?)```", (course.ROOT / "docs/jupyterhub.md").read_text("utf-8"), re.S
    )
    settings = TEST_SETTINGS.format(
        ports=ports, password=hub.password, homes=str(hub.homes / "{username}"), patience=PATIENCE
    )
    (folder / "jupyterhub_config.py").write_text(settings + documented.replace("/opt/bdlearn", str(shared)))
    variables, log = {"PATH": f"{shared / 'bin'}{os.pathsep}{os.defpath}"}, folder / "hub.log"
    with running([shared / "bin/jupyterhub"], folder, variables, log) as process:
        deadline = time.monotonic() + PATIENCE
        while "JupyterHub is now running" not in log.read_text():
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield hub


@pytest.fixture(scope="module")
def students(browser, hub):
    return [Student(browser, hub, name) for name in ("ann", "zoe")]


def test_each_student_lands_on_the_start_page_and_its_links_work(students):
    for student in students:
        student.wait_until_open("notebooks/00_start_here.ipynb")
        expect(student.page.get_by_role("heading", name="Start here")).to_be_visible()
    ann = students[0]
    ann.notebook.get_by_role("link", name=course.find_module(1).title).first.click()
    ann.wait_until_open(f"notebooks/{course.find_module(1).id}.ipynb")


def test_each_student_keeps_their_own_answers_and_progress(students):
    [question] = quiz(7, 1, seed=1).questions
    for student, option in zip(students, [question.key, (question.key + 1) % 3], strict=True):
        student.close_all()
        student.new_notebook("from bdlearn import quiz\nquiz(7, 1, seed=1)", folder="exercises")
        output = student.run_cell(0)
        output.locator(".bd-choice button").nth(option).click()
        output.get_by_role("button", name="See the result").click()
        expect(output).to_contain_text(f"{int(option == question.key)} of 1 right")
    assert [[event.score for event in Store(student.root).events()] for student in students] == [[1], [0]]

    # The result sends Zoe, who was wrong, to the lesson: her own copy, in the same JupyterLab.
    zoe = students[1]
    zoe.notebook.locator(f"a[href*='{course.find_module(7).id}']").first.click()
    zoe.wait_until_open(f"notebooks/{course.find_module(7).id}.ipynb")
    assert "/user/zoe/" in zoe.page.url and len(zoe.page.context.pages) == 1


def test_an_answer_saves_itself_and_only_in_that_students_copy(students):
    ann, zoe = students
    name = "exercises/07_training_evaluation.ipynb"
    ann.close_all()
    ann.open(name)
    ann.set_cell(ann.find_cell("precision = ..."), "precision = 18 / 29")
    deadline = time.monotonic() + PATIENCE  # less than JupyterLab's own two minutes between saves
    while b"precision = 18 / 29" not in (ann.root / name).read_bytes():
        assert time.monotonic() < deadline
        ann.page.wait_for_timeout(200)
    assert (zoe.root / name).read_bytes() == (course.ROOT / name).read_bytes()


def test_a_student_has_no_way_in_to_a_classmates_server(students, hub):
    request = students[0].page.request
    assert request.get(f"{hub.address}/user/ann/api/contents").ok
    assert request.get(f"{hub.address}/user/zoe/api/contents").status == 403


def test_away_from_a_hub_the_option_is_refused_and_makes_nothing(tmp_path, capsys, monkeypatch):
    monkeypatch.delenv("JUPYTERHUB_API_TOKEN", raising=False)
    assert main(["start", str(tmp_path), "--hub"]) == 1
    assert "is for JupyterHub to run" in capsys.readouterr().err and not list(tmp_path.iterdir())
