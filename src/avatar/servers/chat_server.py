"""OpenAI's chat completions over HTTP."""

import asyncio
import hmac
import ipaddress
import json
import logging
import socket
import sqlite3
import threading
from collections.abc import AsyncIterator
from contextlib import suppress
from urllib.parse import urlsplit

import uvicorn
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from avatar.console import note
from avatar.llm.select import select_model
from avatar.llm.stopping import StoppedError
from avatar.schemas.errors import AvatarError, ModelError
from avatar.servers.completions import Completions
from avatar.servers.protocol import ApiError, ChatRequest, Completion, Ending, Json
from avatar.store.workspace import Workspace

MOST_BYTES = 1_000_000
MOST_WAITING = 32  # requests

Event = str | Ending | ApiError

log = logging.getLogger(__name__)


def run_server(host: str, port: int, key: str | None, user: str, llm: str | None) -> None:
    if not key and not _is_loopback(host):
        raise AvatarError(
            f"Others could reach {host or 'every address'}. "
            "Set AVATAR_SERVE_KEY to a long random key, or leave --host out."
        )
    if (model := select_model(llm)) is None:
        raise AvatarError("Serving needs a model, and --llm is none. Use --llm local, or name another.")
    model.check()
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise AvatarError(
            f"Cannot listen on {host}, port {port} ({error.strerror}). Give another --port."
        ) from error
    model.start_loading()
    print(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/v1", flush=True)
    note("Give that address to your client. Ctrl-C stops the server.")
    note("A model's @N is the last chapter read. `avatar progress BOOK N` changes the one that is listed.")
    app = Api(Completions(Workspace.at(), user, model), key).app
    with listener, suppress(KeyboardInterrupt):
        uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2)).run([listener])


def _is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


class Api:
    def __init__(self, completions: Completions, key: str | None) -> None:
        self.completions, self.key = completions, key
        self.places = threading.Semaphore(MOST_WAITING)
        routes = [
            Route("/v1/models", self.models),
            Route("/v1/models/{model:path}", self.model),
            Route("/v1/chat/completions", self.chat, methods=["POST"]),
        ]
        self.app = Starlette(
            routes=routes, exception_handlers=dict.fromkeys((ApiError, HTTPException, Exception), _refusal)
        )

    def _admit(self, request: Request) -> None:
        """A page in a browser sends its origin, and one that has rebound its name sends that as the host."""
        is_own_host = self.key or _is_loopback(urlsplit(f"//{request.headers.get('host', '')}").hostname)
        if "origin" in request.headers or not is_own_host:
            raise ApiError(
                403, "Web pages may not call this server. Use a client that calls it from its own server."
            )
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if self.key and not (
            scheme.lower() == "bearer" and hmac.compare_digest(given.encode("latin-1"), self.key.encode())
        ):
            raise ApiError(401, "The API key is missing or wrong. Send AVATAR_SERVE_KEY.", "invalid_api_key")

    async def models(self, request: Request) -> Response:
        self._admit(request)
        ids = await run_in_threadpool(self.completions.model_ids)
        return JSONResponse({"object": "list", "data": [_model(each) for each in ids]})

    async def model(self, request: Request) -> Response:
        self._admit(request)
        await run_in_threadpool(self.completions.find, request.path_params["model"])
        return JSONResponse(_model(request.path_params["model"]))

    async def chat(self, request: Request) -> Response:
        self._admit(request)
        chat = await _read(request)
        if not self.places.acquire(blocking=False):
            raise ApiError(
                429, "Too many requests are waiting for the model. Try again.", "rate_limit_exceeded"
            )
        events: asyncio.Queue[Event] = asyncio.Queue()
        is_gone = threading.Event()
        threading.Thread(
            target=self._work, args=(chat, asyncio.get_running_loop(), events, is_gone), daemon=True
        ).start()
        completion, text = Completion(chat.model), ""
        # The status waits for the first piece, since most faults come before it.
        watcher = asyncio.create_task(_watch(request, events, is_gone))
        try:
            while isinstance(event := await events.get(), str) and not chat.stream:
                text += event
        finally:
            watcher.cancel()
        if isinstance(event, ApiError):
            raise event
        if isinstance(event, Ending) and not chat.stream:
            return JSONResponse(completion.whole(text, event))
        return StreamingResponse(
            _stream(chat, completion, event, events, is_gone), media_type="text/event-stream"
        )

    def _work(
        self,
        chat: ChatRequest,
        loop: asyncio.AbstractEventLoop,
        events: asyncio.Queue[Event],
        is_gone: threading.Event,
    ) -> None:
        """In a thread of its own, so that a client that reads slowly does not hold the model."""

        def emit(event: Event) -> None:
            loop.call_soon_threadsafe(events.put_nowait, event)

        try:
            self.completions.answer(chat, emit, is_gone)
        except StoppedError:
            pass  # nobody is left to tell
        except Exception as error:  # noqa: BLE001 - the client must hear of it
            emit(_as_api_error(error))
        finally:
            self.places.release()


async def _read(request: Request) -> ChatRequest:
    too_large = ApiError(
        413, f"A request may have {MOST_BYTES:,} bytes. Send less of the history.", "request_too_large"
    )
    if int(request.headers.get("content-length", 0)) > MOST_BYTES:
        raise too_large
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise ApiError(415, "Send the request as application/json.")
    body = bytearray()
    async for piece in request.stream():
        if len(body := body + piece) > MOST_BYTES:
            raise too_large
    try:
        return ChatRequest.model_validate_json(body)
    except ValidationError as error:
        fault = error.errors()[0]
        param = ".".join(map(str, fault["loc"])) or None
        raise ApiError(400, f"{param or 'The request'}: {fault['msg']}.", param=param) from error


async def _watch(request: Request, events: asyncio.Queue[Event], is_gone: threading.Event) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
    is_gone.set()
    events.put_nowait(ApiError(499, "The client hung up."))


async def _stream(
    chat: ChatRequest,
    completion: Completion,
    event: Event,
    events: asyncio.Queue[Event],
    is_gone: threading.Event,
) -> AsyncIterator[str]:
    try:
        yield _data(completion.chunk({"role": "assistant", "content": ""}))
        while isinstance(event, str):
            yield _data(completion.chunk({"content": event}))
            event = await events.get()
        if isinstance(event, ApiError):
            yield _data(event.body)
            return
        yield _data(completion.chunk({}, event.finish_reason))
        if chat.stream_options and chat.stream_options.include_usage:
            yield _data(completion.chunk({}) | {"choices": [], "usage": event.usage})
        yield "data: [DONE]\n\n"
    finally:
        if not isinstance(event, Ending):  # after a whole reply, the character still reflects on it
            is_gone.set()


def _data(value: Json) -> str:
    return f"data: {json.dumps(value)}\n\n"


def _model(model_id: str) -> Json:
    return {"id": model_id, "object": "model", "created": 0, "owned_by": "avatar"}


def _as_api_error(error: Exception) -> ApiError:
    if isinstance(error, ApiError):
        return error
    if isinstance(error, HTTPException):
        return ApiError(error.status_code, f"{error.detail}. There are /v1/models and /v1/chat/completions.")
    if isinstance(error, AvatarError):
        is_the_disk = isinstance(error.__cause__, OSError | sqlite3.Error)
        return ApiError(502 if isinstance(error, ModelError) else 500 if is_the_disk else 400, str(error))
    log.error("A request failed.", exc_info=error)
    return ApiError(500, "Avatar failed. The server's terminal says where.")


def _refusal(_request: Request, error: Exception) -> Response:
    refusal = _as_api_error(error)
    return JSONResponse(
        refusal.body, refusal.status, {"Connection": "close"} if refusal.status == 413 else None
    )
