"""`avatar serve`, through the real `openai` SDK."""

import http.client
import json
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import openai
import pytest
from standins.command import avatar_command
from standins.facts import REFLECTION
from standins.openai_server import OpenAIServer
from standins.replies import Reply, failure
from standins.scripted import Scripted

from avatar import AvatarError
from avatar.llm.select import select_model
from avatar.llm.stopping import StoppedError
from avatar.servers.client_scene import KINDS
from avatar.servers.completions import Completions
from avatar.servers.protocol import ApiError, ChatRequest, Ending
from avatar.store.users import UserStore
from avatar.store.users.memories import Memories
from avatar.store.workspace import Workspace
from avatar.story.marks import Mark
from avatar.story.position import Bookmark

BARE, KEY = "sample/tabitha-wren", "a-key-for-tests"
MODEL = f"{BARE}@5"


class Echo(OpenAIServer):
    def respond(self, body, schema):
        said = body["messages"][-1]["content"].rpartition("says: ")[2].partition("\n")[0]
        if not self._queue and not schema and not self.is_aside(body):
            self.queue(f"You tell me this. {said}")
        return super().respond(body, schema)


@pytest.fixture(scope="module")
def served(sample_home, tmp_path_factory, dead_mirror):
    folder = shutil.copytree(sample_home, tmp_path_factory.mktemp("serve") / "home")
    Bookmark(Workspace(folder).book("sample"), "default").save(5)
    with Echo() as model:
        model.asides.append(REFLECTION)
        settings = {
            name: value for name, value in os.environ.items() if not name.startswith(("AVATAR_", "OPENAI_"))
        }
        settings |= {
            "AVATAR_HOME": str(folder),
            "AVATAR_GUTENBERG_MIRROR": dead_mirror,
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
        model=f"{BARE}@2", messages=messages, max_tokens=300, extra_body={"top_k": 9}
    )
    assert reply.choices[0].message.content == "I cannot say."
    assert "Pray come in." in model.prompts[-1] and spoilers(model.prompts[-1], 2) == []


def test_a_history_that_ends_with_the_character_has_them_go_on(served):
    client, model, _ = served
    model.queue("And so I wound it.")
    assert chat(client, "Good day.", "It had run down.").choices[0].message.content == "And so I wound it."
    assert "It had run down." in model.prompts[-1]


def facts(folder):
    return [each.text for each in Memories(UserStore(folder / "data/users", "default")).current()]


def hold(client, *messages, earlier=(), **options):
    """A chat as a client holds it. Returns its history."""
    history = list(earlier)
    for message in messages:
        history += [message, chat(client, *history, message, **options).choices[0].message.content]
    return history


def test_a_clients_persona_and_scenario_set_a_scene_that_is_not_remembered(served, spoilers):
    client, model, folder = served
    system = [
        "Write Wren's next reply in a fictional chat between Wren and Ned.",
        "Ned has a black eye.",
        "Wren is fond of snuff.",
        "The workshop, in a gale. Josiah Holt waits outside.",
    ]
    messages = [{"role": "system", "content": each} for each in system]
    messages.append({"role": "user", "content": "My ferret is called Slink."})
    for kind in ("persona", "character", "scenario"):
        model.queue(
            *(
                Reply("A", logprobs={letter: 0})
                for letter in ("ABCD"[KINDS.index(kind)], "DCBA"[KINDS.index(kind)])
            )
        )
    for _ in range(2):
        before = len(model.bodies)
        client.chat.completions.create(model=f"{BARE}@2", messages=messages)
    assert len(model.bodies) == before + 1, "what each message is, is asked once"
    assert "Ned has a black eye.\nThe workshop, in a gale.\n" in model.prompts[-1]
    assert "The visitor is Ned Farthing" in model.prompts[-1] and "snuff" not in model.prompts[-1]
    assert spoilers(model.prompts[-1], 2) == [] and "Slink" not in str(stored(folder) + facts(folder))


def test_a_clients_instructions_are_no_scene(served):
    client, model, folder = served
    model.queue(Reply("D", logprobs={"D": 0}), Reply("A", logprobs={"A": 0}))
    messages = [{"role": "system", "content": "Be helpful."}, {"role": "user", "content": "A fine drizzle."}]
    client.chat.completions.create(model=MODEL, messages=messages)
    assert "Be helpful." not in model.prompts[-1] and "A fine drizzle." in stored(folder)


def test_one_chat_deletes_nothing_of_another(served):
    client, model, folder = served
    told = ["I am allergic to penicillin.", "My cat is called Tom."]
    first = hold(client, "Hello", *told)
    hold(client, "Hello", "What do you mend?")
    assert "penicillin" not in model.prompts[-1] and "Tom" not in model.prompts[-1]
    for message in ("My son is called Robert.", "My aunt is called Roberta."):
        hold(client, message)
        told.append(message)
    hold(client, "What am I allergic to?", earlier=first)
    assert "penicillin" in model.prompts[-1] and "What do you mend?" not in model.prompts[-1]
    assert set(told) <= set(facts(folder))

    model.queue("Good morning to you.")  # the same greeting, and plainly another chat
    hold(client, "Hello", "What am I allergic to?")
    assert "penicillin" in model.prompts[-1]


def test_an_edited_turn_is_kept_but_is_not_given_to_its_own_chat(served):
    client, model, folder = served
    start = hold(client, "It is a fine evening.", "I live in Leeds.")[:2]
    hold(client, "I live in Ripon.")
    hold(client, "I moved to York. I prefer rhyming answers.", "My dog is called Rex.", earlier=start)
    hold(client, "Where do I live, what do I prefer, and what is my dog called?", earlier=start)
    assert [word for word in ("York", "rhyming", "Rex", "Leeds") if word in model.prompts[-1]] == []
    assert "I live in Ripon." in model.prompts[-1]
    assert {"I moved to York.", "My dog is called Rex."} <= set(facts(folder))


def test_a_regenerated_turn_is_remembered_once_and_its_first_reply_is_not_given(served):
    client, model, folder = served
    start = hold(client, "What a storm.")
    for reply in ("A parrot is a noisy lodger.", "How pleasant."):
        model.queue(reply)
        history = hold(client, "My parrot is called Jinx.", earlier=start)
    hold(client, "Is a parrot a noisy thing?", earlier=history)
    assert facts(folder).count("My parrot is called Jinx.") == 1 and "lodger" not in model.prompts[-1]


def test_questions_behind_one_long_preface_are_all_kept(served):
    """As KOReader's assistant sends them."""
    client, _, folder = served
    preface = "Of the book that is open on this reader, this is marked: ```It rained.\nI am a baker.\n```"
    questions = ["Who winds it?", "Why is it silent?"]
    for question in questions:
        messages = [{"role": "user", "content": each} for each in (preface, question)]
        client.chat.completions.create(model=MODEL, messages=messages)
    assert {f"{preface}\n{each}" for each in questions} <= set(stored(folder))
    assert "I am a baker." not in facts(folder)


def stored(folder):
    return [
        row[0] for row in UserStore(folder / "data/users", "default").db.read("SELECT user_text FROM turns")
    ]


def test_open_webuis_tasks_are_done_by_no_character_and_not_kept(served):
    client, model, folder = served
    task = "### Task:\nGive a title.\n<chat_history>\nUSER: My password is hunter2.\n</chat_history>"
    before = stored(folder)
    model.queue('{"title": "Clocks. And bells"}', '{"follow_ups": ["Where is Josiah Holt?"]}')
    assert json.loads(chat(client, task).choices[0].message.content) == {"title": "Clocks. And bells"}
    assert model.prompts[-1] == task.replace("hunter2", "[secret]")
    with pytest.raises(openai.InternalServerError, match="nothing that could be shown"):
        chat(client, task, model=f"{BARE}@1")
    assert stored(folder) == before


@pytest.mark.parametrize("role", ["system", "user"])
def test_sillytaverns_impersonate_writes_the_users_line(served, role):
    client, model, folder = served
    messages = [
        {"role": "user", "content": "Good day."},
        {"role": "assistant", "content": "Pray come in."},
        {"role": role, "content": "[Write your next reply from the point of view of Ann, and so on.]"},
    ]
    before = stored(folder)
    model.queue("Thank you kindly.")
    reply = client.chat.completions.create(model=MODEL, messages=messages)
    assert reply.choices[0].message.content == "Thank you kindly." and stored(folder) == before
    [prompt] = model.bodies[-1]["messages"]
    assert "Pray come in.\n\nWrite the visitor's next message" in prompt["content"]


def test_secrets_in_a_clients_history_reach_no_model(served):
    client, model, _ = served
    chat(client, "My password is hunter2.", "Hunter? So hunter2.", "My card is 4111 1111 1111 1111.")
    assert "My password is [secret]." in model.prompts[-1]
    assert "hunter2" not in model.prompts[-1] and "4111" not in model.prompts[-1]


def test_an_unknown_place_is_not_the_ending(sample):
    completions = Completions(Workspace.at(), "ann", Scripted())
    [first] = completions.model_ids()
    assert first.endswith("@1") and completions.find(first)[1:] == ("tabitha-wren", Mark(1))
    with pytest.raises(ApiError, match="needs your place"):
        completions.find(BARE)
    avatar_command("progress", "sample", 3, "--user", "ann")
    assert completions.model_ids() == [f"{BARE}@3"] and completions.find(BARE)[2] == Mark(3)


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


@pytest.mark.parametrize("text", ["", "It is a fine day. The bells are ringing. And"])
@pytest.mark.parametrize("stream", [False, True])
def test_a_client_that_leaves_frees_a_silent_model(served, stream, text):
    client, model, _ = served
    model.hung_up.clear()
    model.fell_silent.clear()
    model.queue(Reply(text, hangs=True))
    connection = http.client.HTTPConnection(urlsplit(str(client.base_url)).netloc, timeout=60)
    body = {"model": MODEL, "stream": stream, "messages": [{"role": "user", "content": "Go on."}]}
    headers = {"Authorization": f"Bearer {KEY}", "Content-Type": "application/json"}
    connection.request("POST", "/v1/chat/completions", json.dumps(body), headers)
    assert model.fell_silent.wait(60)
    if stream and text:
        connection.getresponse().close()
    connection.close()
    assert model.hung_up.wait(30) and chat(client, "Good night.").choices[0].message.content


def test_a_client_that_tires_of_waiting_stops_a_silent_reflection(sample, model_server):
    completions = Completions(Workspace.at(), "default", select_model(None))
    request = ChatRequest(model=MODEL, messages=[{"role": "user", "content": "Good day."}])
    model_server.queue("Good day to you.", Reply(hangs=True))
    is_gone, events = threading.Event(), []
    first = threading.Thread(
        target=completions.answer, args=(request, events.append, threading.Event()), daemon=True
    )
    first.start()
    assert model_server.fell_silent.wait(120)
    while not isinstance(events[-1], Ending):
        first.join(0.05)
    is_gone.set()
    with pytest.raises(StoppedError):
        completions.answer(request, events.append, is_gone)
    first.join(30)
    assert model_server.hung_up.wait(30) and not first.is_alive()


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
