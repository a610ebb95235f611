"""Whom the server answers: its own pages, in a browser that has been given the token."""

import hmac
import secrets
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

HOST = "127.0.0.1"


class Access:
    """Stands before every route, the websocket included."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app, self._port = app, port
        self._token, self._tickets = secrets.token_hex(24), list[str]()
        self._cookie = f"avatar-{port}"  # a browser shares its cookies between ports

    @property
    def address(self) -> str:
        return self._address_with(self._token)

    def address_for_one_use(self) -> str:
        """For a browser's command line, which other accounts can read."""
        self._tickets.append(secrets.token_hex(24))
        return self._address_with(self._tickets[-1])

    def _address_with(self, token: str) -> str:
        return f"http://{HOST}:{self._port}/?token={token}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = None if scope["type"] == "lifespan" else self._own_answer(HTTPConnection(scope))
        if answer and scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            await (answer or self._app)(scope, receive, send)

    def _own_answer(self, request: HTTPConnection) -> Response | None:
        """None lets the request through."""
        if not _is_from_own_page(request):
            return PlainTextResponse(f"Open Avatar at {HOST} or localhost.", 403)
        if self._admits(request.query_params.get("token", "")):
            answer = RedirectResponse(request.url.remove_query_params("token"), 303)
            answer.set_cookie(self._cookie, self._token, httponly=True)
            return answer
        if _same(request.cookies.get(self._cookie, ""), self._token):
            return None
        return PlainTextResponse(
            "The token is missing or out of date. Open the whole address that Avatar printed.",
            403,
        )

    def _admits(self, given: str) -> bool:
        unused = [each for each in self._tickets if not _same(given, each)]
        was_a_ticket, self._tickets = unused != self._tickets, unused
        return was_a_ticket or _same(given, self._token)


def _same(given: str, token: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), token.encode())


def _is_from_own_page(request: HTTPConnection) -> bool:
    """Not from another site open in the browser. Streamlit would look up our public address to judge that."""
    origin = f"http://{request.headers.get('host', '')}"
    return (
        urlsplit(origin).hostname in (HOST, "localhost") and request.headers.get("origin", origin) == origin
    )
