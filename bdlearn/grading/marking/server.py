"""Serve the marking page to this computer alone, at an address that holds a random token."""

import json
import os
import secrets
import signal
import threading
import webbrowser
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from bdlearn.grading.marking.desk import Desk
from bdlearn.grading.marking.following import Follower
from bdlearn.grading.marking.showing import Reply
from bdlearn.grading.reports.graded import GradedClass
from bdlearn.grading.reports.marks import Mark
from bdlearn.grading.reports.output import Output
from bdlearn.support.errors import BdlearnError
from bdlearn.support.files import digest, write_whole

PAGE = Path(__file__).parent / "page"
FILES = {path.name: path for path in PAGE.glob("*.js")} | {
    "": PAGE / "marking.html",
    "marking.css": PAGE / "marking.css",
    "page.css": PAGE.parents[1] / "reports/templates/page.css",
}
KINDS = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
}
MAX_REQUEST = 1_000_000  # bytes


class Server(ThreadingHTTPServer):
    allow_reuse_address = os.name != "nt"  # on Windows it would share a port that is in use
    request_queue_size = 32  # a browser asks for the page's modules all at once

    def __init__(self, root: Path, port: int | None = None) -> None:
        GradedClass.load(output := _grading_folder(root))
        # The browser keeps unsaved changes by port and by key, so both are the same next time.
        memory = output.state / "marking.json"
        kept = {"salt": secrets.token_hex(), "port": 0}
        with suppress(OSError, ValueError):
            kept |= json.loads(memory.read_bytes())
        self.desk = Desk(output, str(kept["salt"]))
        self.follower, self.token = Follower(self.desk), secrets.token_urlsafe(24)
        self.folder = digest(f"{kept['salt']}{output.root}".encode(errors="replace"))
        try:
            super().__init__(("127.0.0.1", port or int(str(kept["port"]))), Handler)
        except OSError as error:
            if port:
                raise BdlearnError(
                    f"Port {port} cannot be used ({error.strerror}). Choose another."
                ) from None
            super().__init__(("127.0.0.1", 0), Handler)
        write_whole(memory, json.dumps(kept | {"port": self.server_port}).encode())
        self.address = f"http://127.0.0.1:{self.server_port}/{self.token}/"

    def answer(self, action: str, asked: dict[str, Any]) -> Reply:
        if action == "give":
            mark, seen = Mark(**asked["mark"]), Mark(**asked["seen"])
            key, _, exercise_id = asked["item"].partition("/")
            return self.desk.give(
                key, exercise_id, mark, seen=seen, work=asked["work"], confirm=asked["confirm"]
            )
        if action == "work":
            return self.desk.work(asked["key"], asked["hide"])
        return self.desk.state(asked["known"], asked["hide"]) | {
            "gradebook": self.follower.revision,
            "trouble": self.follower.trouble,
            "setAside": self.follower.set_aside,
        }


def _grading_folder(root: Path) -> Output:
    """`Output` refuses other folders too, but in words meant for `bdlearn grade`."""
    if root.is_dir():
        with suppress(BdlearnError):
            return Output(root.resolve())
    raise BdlearnError(
        f"{root} is not a grading folder. Run `bdlearn grade SUBMISSIONS --out DIR`, then `bdlearn mark DIR`."
    )


class Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 60

    def _route(self) -> str | None:
        """What follows the token. The Host shows a site that has pointed its own name at this computer."""
        token, slash, name = self.path.partition("?")[0].removeprefix("/").partition("/")
        is_local = self.headers.get("Host", "").partition(":")[0] in ("127.0.0.1", "localhost")
        if is_local and slash and secrets.compare_digest(token.encode(), self.server.token.encode()):
            return name
        self._send(403, "text/plain", b"Use the address that `bdlearn mark` printed. It is new each time.")
        return None

    def do_GET(self) -> None:
        if (name := self._route()) in FILES:
            content = FILES[name].read_bytes().replace(b"FOLDER_KEY", self.server.folder.encode())
            self._send(200, KINDS[FILES[name].suffix], content)
        elif name is not None:
            self._send(404, "text/plain", b"There is no such page.")

    def do_POST(self) -> None:
        if (action := self._route()) is None:
            return
        try:
            if not 0 < (size := int(self.headers.get("Content-Length", 0))) <= MAX_REQUEST:
                raise ValueError(size)
            status, reply = 200, self.server.answer(action, json.loads(self.rfile.read(size)))
        except (BdlearnError, OSError) as error:
            status, reply = 409, {"error": str(error)}
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            status, reply = 400, {"error": f"The request was not understood ({type(error).__name__})."}
        self._send(status, "application/json", json.dumps(reply).encode())

    def _send(self, status: int, kind: str, content: bytes) -> None:
        own = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(content))}
        with suppress(ConnectionError):  # a tab that was closed or reloaded
            self.send_response(status)
            for name, value in (HEADERS | own).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, format: str, *arguments: Any) -> None:
        """Every line would hold the token."""


def serve(root: Path, port: int | None, *, hide_names: bool, open_browser: bool) -> list[str]:
    """Until Ctrl-C. Returns what the instructor must know before using the grades."""
    stop = threading.Event()
    with Server(root, port) as server:
        follower = threading.Thread(target=server.follower.follow, args=[stop], daemon=True)
        follower.start()
        address = server.address + ("?hide-names" if hide_names else "")
        try:
            for name in {"SIGINT", "SIGTERM", "SIGHUP"} & set(dir(signal)):
                signal.signal(getattr(signal, name), signal.default_int_handler)
            print(f"Mark at {address}\nPress Ctrl-C when you have finished.", flush=True)
            if open_browser:  # some browsers keep the caller waiting
                threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
            server.serve_forever()
        except KeyboardInterrupt:
            stop.set()
    follower.join()
    try:
        return server.follower.catch_up(write_marks=True)
    except BdlearnError as error:
        raise BdlearnError(f"The marks are saved, but the gradebook may be behind them. {error}") from None
