"""A model that says nothing can be stopped, and is given up in the end."""

import json
import os
import threading
import time

import pytest
from standins.claude import delta
from standins.loopback import Response
from standins.replies import CHAT_TEXT, Reply
from standins.sketch import CHAT, Sketch, sketch

from avatar.llm.claude_cli import ClaudeCli
from avatar.llm.stopping import StoppedError, stopped_by
from avatar.schemas.errors import ModelError
from avatar.schemas.model import Request

SILENCES = {"from the start": Response(None), "midway": Reply("So", hangs=True)}
CALLS = {
    "stream": lambda model: list(model.stream(CHAT, max_tokens=50)),
    "generate_json": lambda model: model.generate_json(CHAT, Sketch, max_tokens=99),
    "generate_json_each": lambda model: list(model.generate_json_each([Request(CHAT, Sketch, 99)])),
}


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("silence", SILENCES)
def test_stopping_hangs_up_on_a_silent_server(service, silence, call):
    model = service.model()
    service.queue(SILENCES[silence])
    with stopped_by(service.fell_silent):
        for _ in range(2):
            with pytest.raises(StoppedError):
                CALLS[call](model)
    assert service.hung_up.wait(30)
    assert len(service.requests) == 1
    assert "".join(CALLS["stream"](model)) == CHAT_TEXT


@pytest.mark.parametrize("silence", SILENCES)
def test_silence_ends_in_an_error(service, silence, monkeypatch):
    monkeypatch.setenv("AVATAR_SILENCE_SECONDS", "2")
    model = service.model()
    model.silence /= 10
    service.queue(SILENCES[silence])
    with pytest.raises(ModelError, match="sent nothing for 0 s.*AVATAR_SILENCE_SECONDS"):
        CALLS["stream"](model)


def test_calls_that_nobody_waits_for_are_stopped(service):
    service.queue(Response(None), sketch())
    answers = service.model().generate_json_each([Request(CHAT, Sketch, 99)] * 2)
    next(answers)
    assert service.fell_silent.wait(30)
    answers.close()
    assert service.hung_up.wait(30)


def test_a_long_json_answer_may_take_longer_than_a_reply(service):
    def late(request):
        time.sleep(0.6)
        return answer(request)

    answer, service.answer = service.answer, late
    model = service.model()
    model.silence = 0.2
    service.queue(Response(200, b"".join(service.events({"messages": []}, Reply(json.dumps(sketch()))))))
    assert model.generate_json(CHAT, Sketch, max_tokens=12_000).model_dump() == sketch()
    with pytest.raises(ModelError, match="sent nothing"):
        CALLS["stream"](model)


@pytest.mark.parametrize("call", ["stream", "generate_json"])
def test_stopping_ends_a_silent_claude(claude, call):
    def stop_once_it_runs():
        while not any(path.stat().st_size for path in claude.folder.glob("run-*.json")):
            time.sleep(0.01)
        stop.set()

    stop = threading.Event()
    claude.queue(hang=True)
    threading.Thread(target=stop_once_it_runs, daemon=True).start()
    with stopped_by(stop), pytest.raises(StoppedError):
        CALLS[call](ClaudeCli(None))
    with pytest.raises(ProcessLookupError):
        os.kill(claude.runs[0]["pid"], 0)


def test_a_silent_claude_is_given_up(claude):
    model = ClaudeCli(None)
    model.silence = 0.3
    claude.queue(delta("So"), hang=True)
    with pytest.raises(ModelError, match="sent nothing.*claude -p hello"):
        CALLS["stream"](model)
