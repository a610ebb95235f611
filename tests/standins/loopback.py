"""The HTTP server under every stand-in."""

import json
import select
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SILENCE = object()  # as a piece of a body: nothing more is sent, and the connection stays open


@dataclass
class Request:
    path: str
    headers: Message
    body: dict | None


@dataclass
class Response:
    """`body` is bytes, a dict to send as JSON, or pieces to stream. No status means no answer."""

    status: int | None = 200
    body: bytes | dict | Iterable[bytes] = b""
    headers: dict[str, str] = field(default_factory=dict)


class Loopback:
    """Serves `answer` at `url` inside a `with` block, and keeps every request."""

    def __init__(self):
        self.requests: list[Request] = []
        self.hung_up = threading.Event()  # a client left before the end of an answer
        self.fell_silent = threading.Event()
        self.closing = threading.Event()

    def receive(self, request: Request) -> Response:
        self.requests.append(request)
        return self.answer(request)

    def answer(self, request: Request) -> Response:
        raise NotImplementedError

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.standin = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_error):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        standin = self.server.standin
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.path, self.headers, json.loads(sent) if sent else None)
        response = standin.receive(request)
        if response.status is None:
            self._stay_silent()
            return
        try:
            self._send(response)
        except ConnectionError:
            standin.hung_up.set()

    def _stay_silent(self):
        standin = self.server.standin
        standin.fell_silent.set()
        while not standin.closing.is_set():
            if select.select([self.connection], [], [], 0.01)[0]:  # all that can come now is the end
                standin.hung_up.set()
                return

    do_POST = do_GET

    def _send(self, response):
        body, headers = response.body, dict(response.headers)
        if isinstance(body, dict):
            body = json.dumps(body).encode()
            headers.setdefault("Content-Type", "application/json")
        if isinstance(body, bytes):
            headers.setdefault("Content-Length", str(len(body)))
            body = [body]
        self.send_response(response.status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        for piece in body:
            if piece is SILENCE:
                self._stay_silent()
                return
            self.wfile.write(piece)

    def log_message(self, *_details):
        pass
