"""`avatar serve`, through the real `openai` SDK."""

import http.client
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import openai
import pytest
from standins.command import avatar_command
from standins.openai_server import OpenAIServer
from standins.replies import Reply, failure

from avatar import AvatarError
from avatar.store.users import UserStore
from avatar.store.users.memories import Memories

MODEL, KEY = "sample/tabitha-wren", "a-key-for-tests"


class Echo(OpenAIServer):
    def respond(self, body, schema):
        said = body["messages"][-1]["content"].rpartition("says: ")[2].partition("\n")[0]
        if not self._queue and not schema:
            self.queue(f"You tell me this. {said}")
        return super().respond(body, schema)


@pytest.fixture(scope="module")
def served(sample_home, tmp_path_factory, dead_mirror):
    folder = shutil.copytree(sample_home, tmp_path_factory.mktemp("serve") / "home")
    with Echo() as model:
        settings = {
            name: value for name, value in os.environ.items() if not name.startswith(("AVATAR_", "OPENAI_"))
        }
        settings |= {
            "AVATAR_HOME": str(folder),
            "AVATAR_GUTENBERG_MIRROR": dead_mirror,
            "AVATAR_OFF": "reflection",
        }
        settings |= {"OPENAI_BASE_URL": model.base_url, "AVATAR_SERVE_KEY": KEY}
        command = [sys.executable, "-m", "avatar", "serve", "--port", "0", "--llm", "openai:stand-in"]
        with subprocess.Popen(command, env=settings, stdout=subprocess.PIPE, text=True) as process:
            try:
                yield (
                    openai.OpenAI(base_url=process.stdout.readline().strip(), api_key=KEY, max_retries=0),
                    model,
                    folder,
                )
            finally:
                process.kill()


def chat(client, *texts, model=MODEL, **options):
    messages = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]
    return client.chat.completions.create(model=model, messages=messages, **options)


def test_models_and_replies(served):
    client = served[0]
    assert [each.id for each in client.models.list()] == [MODEL]
    whole = chat(client, "Good day.")
    assert whole.choices[0].message.content == "You tell me this. Good day."
    assert whole.usage.total_tokens == whole.usage.prompt_tokens + whole.usage.completion_tokens > 100
    *chunks, last = chat(client, "Good day.", stream=True, stream_options={"include_usage": True})
    assert "".join(each.choices[0].delta.content or "" for each in chunks) == whole.choices[0].message.content
    assert chunks[-1].choices[0].finish_reason == "stop" and last.usage.completion_tokens


def test_what_sillytavern_sends_gets_a_position_and_the_spoiler_check(served, spoilers):
    client, model, _ = served
    messages = [
        {"role": "system", "content": "A card that tells of Josiah Holt."},
        {"role": "system", "name": "example_user", "content": "Who is Lucy?"},
        {"role": "system", "content": "[Start a new Chat]"},
        {"role": "assistant", "content": "Pray come in."},
        {"role": "user", "content": [{"type": "text", "text": "Who stopped the clock?"}]},
        {"role": "system", "content": "Write the next reply."},
    ]
    model.queue("It was Josiah Holt.", "I cannot say.")
    reply = client.chat.completions.create(
        model=f"{MODEL}@2", messages=messages, max_tokens=300, extra_body={"top_k": 9}
    )
    assert reply.choices[0].message.content == "I cannot say."
    assert "Pray come in." in model.prompts[-1] and spoilers(model.prompts[-1], 2) == []


def test_a_history_that_ends_with_the_character_has_them_go_on(served):
    client, model, _ = served
    model.queue("And so I wound it.")
    assert chat(client, "Good day.", "It had run down.").choices[0].message.content == "And so I wound it."
    assert "It had run down." in model.prompts[-1]


def test_a_regenerated_or_edited_turn_is_remembered_once(served):
    client, model, folder = served
    for message in ("My dog is called Rex.", "My dog is called Rex.", "My cat is called Tib."):
        chat(client, "It is a fine evening.", "So it is.", message)
    chat(client, "What is my cat called?")
    assert [each.text for each in Memories(UserStore(folder / "data/users", "default")).current()] == [
        "My cat is called Tib."
    ]
    assert "Tib" in model.prompts[-1] and "Rex" not in model.prompts[-1]


def test_eight_clients_get_their_own_replies(served):
    with ThreadPoolExecutor(8) as pool:
        replies = list(
            pool.map(lambda n: chat(served[0], f"Number {n}.").choices[0].message.content, range(8))
        )
    assert replies == [f"You tell me this. Number {n}." for n in range(8)]


def test_a_client_that_hangs_up_frees_the_model(served):
    client, model, _ = served
    chat(client, "Good day.")
    model.hung_up.clear()
    model.queue(Reply("- Tick tock.", endless=True))
    with chat(client, "Go on.", stream=True) as stream:
        next(stream)
    assert model.hung_up.wait(60) and chat(client, "Good night.").choices[0].message.content


def test_errors_have_openais_shape(served):
    client, model, _ = served
    with pytest.raises(openai.NotFoundError) as refusal:
        chat(client, "Good day.", model="sample/holt")
    assert refusal.value.code == "model_not_found" and "Josiah" not in refusal.value.message
    with pytest.raises(openai.BadRequestError, match="no message"):
        chat(client, " ")
    with pytest.raises(openai.AuthenticationError):
        client.with_options(api_key="another").models.list()
    with pytest.raises(openai.PermissionDeniedError):
        client.models.list(extra_headers={"Origin": "https://site.test"})
    model.queue(failure(404, "No such model"))
    with pytest.raises(openai.InternalServerError, match="No such model"):
        chat(client, "Good day.", stream=True)


@pytest.mark.parametrize(
    ("headers", "body", "status"),
    [
        ({"Content-Length": "9000000000"}, None, 413),
        ({"Content-Type": "text/plain"}, "{}", 415),
        ({}, "[" * 9999, 400),
    ],
)
def test_a_bad_request_is_refused_before_it_is_read(served, headers, body, status):
    connection = http.client.HTTPConnection(urlsplit(str(served[0].base_url)).netloc, timeout=60)
    usual = {"Authorization": f"Bearer {KEY}", "Content-Type": "application/json"}
    connection.request("POST", "/v1/chat/completions", body, usual | headers)
    response = connection.getresponse()
    assert response.status == status and json.load(response)["error"]["message"]
    connection.close()


def test_another_host_needs_a_key():
    with pytest.raises(AvatarError, match="AVATAR_SERVE_KEY"):
        avatar_command("serve", "--host", "0.0.0.0")
