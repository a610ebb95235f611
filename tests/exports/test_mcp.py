import asyncio
import json
import os
import sys

import pytest
from mcp import Client, StdioServerParameters
from standins.command import avatar_command
from standins.replies import CHAT_TEXT, Reply, failure

from avatar.servers.mcp import make_server


@pytest.fixture
def server(sample, model_server):
    avatar_command("progress", "sample", 5)
    return make_server("default", None)


def result_of(server, tool, **arguments):
    async def ask():
        async with Client(server) as client:
            return await client.call_tool(tool, arguments)

    return asyncio.run(ask())


def call(server, tool, **arguments):
    result = result_of(server, tool, **arguments)
    assert not result.is_error, result.content
    return result.structured_content


def test_characters_are_listed_at_the_saved_progress(server):
    avatar_command("progress", "sample", 1)
    [ready], [everyone] = (
        call(server, "list_characters", whole_cast=each)["books"] for each in (False, True)
    )
    assert ready["position"] == 1 and ["Wren" in each["name"] for each in ready["characters"]] == [True]
    assert {"Ned Farthing": False}.items() <= {
        c["name"]: c["profiled"] for c in everyone["characters"]
    }.items()


def test_a_profile_and_a_search_take_a_heading(server):
    profile = call(server, "read_profile", character="wren", at="Ninety-One Steps")
    assert len(profile["big_five"]) == 5 and [each["chapter"] for each in profile["snapshots"]] == [2]
    assert "character_id" not in json.dumps(profile)
    [passage] = call(server, "search_scenes", book="sample", query="bowline knot", count=1)["passages"]
    assert "bowline" in passage["text"]


@pytest.mark.parametrize("position", range(6))
def test_nothing_later_gets_out(server, spoilers, position):
    avatar_command("progress", "sample", position)
    question = "Who stopped the clock, and where is the key?"
    answers = [
        call(server, "list_characters", whole_cast=True),
        call(server, "read_profile", character="Wren"),
        call(server, "search_scenes", book="sample", query=question, count=20),
        call(server, "chat", character="Wren", message=question),
        *(result_of(server, "read_profile", character=name).content[0].text for name in ("Hol", "Captain")),
    ]
    text = json.dumps(answers, ensure_ascii=False)
    assert spoilers(text, position) == []
    assert position == 0 or spoilers(text, position - 1)


def test_a_conversation_goes_on_until_a_new_one_is_asked_for(server, model_server, monkeypatch):
    monkeypatch.setenv("AVATAR_OFF", "few_shot")

    def opening_of_chat(**more):
        sent = len(model_server.bodies)
        assert call(server, "chat", character="Wren", message="And the key?", **more)["reply"] == CHAT_TEXT
        return [
            each["content"] for each in model_server.bodies[sent]["messages"] if each["role"] == "assistant"
        ]

    model_server.queue("It was tied with flannel.")
    first = call(server, "chat", character="Wren", message="What of the pendulum?")
    assert first["reply"] == "It was tied with flannel." and first["sources"]
    assert opening_of_chat() == [first["reply"]]
    assert opening_of_chat(new=True) == []


def test_feelings_rise_fade_and_are_shared_with_the_command_line(server):
    rest = call(server, "show_emotion", character="Wren")
    stirred = call(server, "feel_emotion", character="Wren", deltas={"anger": 0.5})
    faded = call(server, "tick_emotion", character="Wren", hours=2)
    assert len(rest) == 8 and rest["anger"] < faded["anger"] < stirred["anger"]
    assert json.loads(avatar_command("emotion", "show", "Wren").out) == pytest.approx(faded, abs=0.01)
    assert call(make_server("another", None), "show_emotion", character="Wren", at=5) == rest
    assert call(server, "feel_emotion", character="Helper", plain=True, deltas={"joy": 0.5})["joy"] > 0.5


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("show_emotion", {"character": "Wrenn"}, "list_characters"),
        ("read_profile", {"character": "Wren", "at": 9}, "no position 9"),
        ("search_scenes", {"book": "../sample", "query": "key"}, "no book"),
        ("search_scenes", {"book": "sample", "query": " "}, "query is empty"),
        ("chat", {"character": "Wren", "message": ""}, "message is empty"),
        ("feel_emotion", {"character": "Wren", "deltas": {"glee": 1}}, "eight emotions"),
        ("tick_emotion", {"character": "Wren", "hours": -1}, "0 or more"),
    ],
)
def test_the_client_is_told_the_cause(server, tool, arguments, message):
    result = result_of(server, tool, **arguments)
    assert result.is_error and message in result.content[0].text


def test_the_server_outlives_a_failing_model(server, model_server):
    model_server.queue(failure(401, "Bad key"))
    result = result_of(server, "chat", character="Wren", message="Good morning.")
    assert result.is_error and "OPENAI_API_KEY" in result.content[0].text
    assert call(server, "chat", character="Wren", message="Good morning.")["reply"] == CHAT_TEXT


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("read_profile", {"character": "Wren"}),
        ("search_scenes", {"book": "sample", "query": "key"}),
        ("recap", {"book": "sample"}),
        ("who", {"book": "sample", "name": "Ned"}),
        ("ask", {"book": "sample", "question": "Who did it?"}),
        ("chat", {"character": "Wren", "message": "Who did it?"}),
        ("group_chat", {"characters": ["Wren@1", "Wren"], "message": "Who did it?"}),
        ("show_emotion", {"character": "Wren"}),
    ],
)
def test_a_tool_with_no_known_place_asks_for_it(server, model_server, tool, arguments):
    result = result_of(make_server("newcomer", None), tool, **arguments)
    assert result.is_error and "needs the user's place in sample" in result.content[0].text
    assert not model_server.requests


def test_a_book_with_no_known_place_is_listed_without_its_people(server):
    newcomers = make_server("newcomer", None)
    [book] = call(newcomers, "list_characters")["books"]
    assert (book["position"], book["characters"]) == (None, []) and "place" in book["notice"]
    assert call(newcomers, "list_characters", at=1)["books"][0]["characters"]


def test_a_cancelled_call_frees_a_silent_model(server, model_server):
    arguments = {"character": "Wren", "message": "Good morning."}
    model_server.queue(Reply(hangs=True))

    async def give_up_and_ask_again():
        async with Client(server) as client:
            first = asyncio.create_task(client.call_tool("chat", arguments))
            assert await asyncio.to_thread(model_server.fell_silent.wait, 120)
            first.cancel()
            assert await asyncio.to_thread(model_server.hung_up.wait, 30)
            return await client.call_tool("chat", arguments)

    assert asyncio.run(give_up_and_ask_again()).structured_content["reply"] == CHAT_TEXT


def test_over_stdio(server, model_server):
    command = StdioServerParameters(
        command=sys.executable, args=["-m", "avatar", "mcp"], env=dict(os.environ)
    )
    strays = []

    async def on_message(message):
        strays.append(message)  # a line on stdout that is not JSON-RPC would arrive here

    async def talk():
        async with Client(command, message_handler=on_message) as client:
            listed = await client.list_tools()
            return listed.tools, await client.call_tool("chat", {"character": "Wren", "message": "Café?"})

    tools, result = asyncio.run(talk())
    assert len(tools) == 12 and all(tool.description for tool in tools)
    assert result.structured_content["reply"] == CHAT_TEXT and "Café?" in model_server.prompts[0]
    assert strays == []
