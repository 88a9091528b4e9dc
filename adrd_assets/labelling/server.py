"""The labelling page's server. It shows patient text, so it answers only this machine, and only with its token."""

import json
import secrets
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from adrd_assets.labelling.desk import Desk
from adrd_assets.labelling.tasks import TASKS

LOOPBACK = "127.0.0.1"
_STATIC = Path(__file__).parent / "static"
_MAX_BODY_BYTES = 10_000


class LabelServer(ThreadingHTTPServer):
    def __init__(self, desk: Desk, *, port: int, retrain: Callable[[str], str], explain: Callable[[Exception], str]):
        """`retrain` brings a task's model up to date and says how that went; `explain` words an error safely."""
        super().__init__((LOOPBACK, port), _Handler)
        self.desk, self.explain, self.token = desk, explain, secrets.token_urlsafe(24)
        self._retrain, self._trainer = retrain, ThreadPoolExecutor(1)
        self._training: Future[str] | None = None

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.server_port}/?token={self.token}"

    def start_training(self, task: str) -> None:
        if self._training is None or self._training.done():
            self._training = self._trainer.submit(self._retrain, task)

    def describe_training(self) -> dict[str, Any]:
        if self._training is None or not self._training.done():
            return {"is_running": self._training is not None, "message": "Training…" if self._training else ""}
        return {"is_running": False, "message": self._training.result()}

    def handle_error(self, *_: Any) -> None:
        """A browser that hangs up is no news, and a traceback could quote a note."""


class _Handler(BaseHTTPRequestHandler):
    server: LabelServer
    timeout = 30

    def do_GET(self) -> None:
        address = urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        # Any port, for a tunnel. Any other name is a web page that has pointed its own domain at this machine.
        if self.headers.get("Host", "").rsplit(":", 1)[0] not in (LOOPBACK, "localhost"):
            self._send(HTTPStatus.FORBIDDEN, {"error": f"Open this page at {LOOPBACK}."})
        elif not secrets.compare_digest(query.get("token", "").encode(), self.server.token.encode()):
            self._send(HTTPStatus.FORBIDDEN, {"error": "Open the address that adrd label printed, token included."})
        else:
            try:
                self._send(*self._route(f"{self.command} {address.path}", query))
            except Exception as error:
                self._send(HTTPStatus.INTERNAL_SERVER_ERROR, {"error": self.server.explain(error)})

    do_POST = do_GET

    def _route(self, route: str, query: dict[str, str]) -> tuple[HTTPStatus, Any]:
        task, back = query.get("task", "sentences"), query.get("back", "0")
        if task not in TASKS or not (back.isascii() and back.isdigit() and len(back) < 9):
            return HTTPStatus.BAD_REQUEST, {"error": "There is no such task or passage."}
        match route:
            case "GET /":
                return HTTPStatus.OK, (_STATIC / "page.html").read_text(encoding="utf-8")
            case "GET /passage":
                return HTTPStatus.OK, self.server.desk.show(task, back=int(back)) | {"task": TASKS[task]._asdict()}
            case "POST /answer":
                try:
                    size = min(max(int(self.headers.get("Content-Length", 0)), 0), _MAX_BODY_BYTES)
                    body = json.loads(self.rfile.read(size))
                    self.server.desk.answer(task, body["key"], body["answer"])
                except (ValueError, KeyError, TypeError, RecursionError):
                    return HTTPStatus.BAD_REQUEST, {"error": "That answer was not saved. Reload the page."}
                return HTTPStatus.OK, {}
            case "POST /training" | "GET /training":
                if self.command == "POST":
                    self.server.start_training(task)
                return HTTPStatus.OK, self.server.describe_training()
        return HTTPStatus.NOT_FOUND, {"error": "There is no such page."}

    def _send(self, status: HTTPStatus, content: Any) -> None:
        nonce, is_page = secrets.token_hex(16), isinstance(content, str)
        if is_page:
            for tag, name in (("style", "page.css"), ("script", "page.js")):
                inside = (_STATIC / name).read_text(encoding="utf-8")
                content = content.replace(f"<{tag}></{tag}>", f'<{tag} nonce="{nonce}">{inside}</{tag}>')
        body = (content if is_page else json.dumps(content)).encode()
        self.send_response(status)
        for name, value in {
            "Content-Type": "text/html; charset=utf-8" if is_page else "application/json",
            "Content-Length": str(len(body)),
            "Cache-Control": "no-store",
            "Referrer-Policy": "no-referrer",
            "X-Content-Type-Options": "nosniff",
            "Content-Security-Policy": f"default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; "
            "connect-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
        }.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Every address holds the token, so none is logged."""
