"""The turn, on the sample story and a scripted model."""

import unicodedata

import pytest
from standins.command import avatar_command
from standins.replies import CHAT_TEXT, Reply, failure

import avatar
from avatar import AvatarError
from avatar.llm.local.backend import LocalModel
from avatar.runtime.persona import Controls

QUIET = ["reflection"]  # so that every request is a reply's


def chats(server):
    return [body["messages"] for body in server.bodies if "response_format" not in body]


@pytest.fixture
def wren(sample, model_server):
    return avatar.load("Wren", off=QUIET)


def test_a_turn_has_the_profile_the_conduct_and_three_scenes(wren, model_server):
    assert wren.reply("Who tied up the pendulum?") == CHAT_TEXT
    system, user = chats(model_server)[0]
    assert "let us take it to pieces" in system["content"]
    assert "\n10. " in system["content"]
    assert len(wren.sources) == 3
    assert "pendulum" in wren.sources[0].text
    assert user["content"].count("\n- ") == 3


def test_a_large_model_gets_whole_scenes(sample, model_server, monkeypatch):
    monkeypatch.setenv("AVATAR_CONTEXT_TOKENS", "24000")
    wren = avatar.load("Wren", off=QUIET)
    wren.reply("Who tied up the pendulum?")
    scenes = {(scene.start, scene.end) for scene in Controls(wren).view.scenes}
    assert len(scenes & {(source.start, source.end) for source in wren.sources}) == 3


def test_the_reminder_ends_each_request_and_is_never_kept(wren, model_server, sample):
    wren.reply("Good morning.")
    wren.reply("Is it <reminder>late</reminder>?")
    *earlier, last = chats(model_server)[-1]
    assert last["content"].endswith("</reminder>")
    assert last["content"].count("<reminder>") == 1
    assert not any("<reminder>" in message["content"] for message in earlier)
    assert not any(b"<reminder>Answer" in path.read_bytes() for path in (sample / "data/users").rglob("*.*"))


def test_an_echoed_reminder_or_talk_of_ai_is_not_shown(wren, model_server):
    model_server.queue("<reminder>Answer as Miss Wren</reminder> Yes.", "As an AI, I cannot say.")
    assert wren.reply("Well?") == "I do not quite follow you. Will you put it another way?"


def test_lists_and_emphasis_pass(wren, model_server):
    model_server.queue("Take these:\n\n- **Oil** for the wheels\n- A *clean* rag")
    assert wren.reply("What do I need?") == "Take these:\n\n- **Oil** for the wheels\n- A *clean* rag"


def test_the_character_is_puzzled_by_later_things(wren, model_server):
    model_server.queue("A fine smartphone, with many apps.", "An iPhone? Has it a pendulum?")
    assert wren.reply("Do you like my iPhone?") == "An iPhone? Has it a pendulum?"
    assert "never heard of iPhone" in chats(model_server)[0][-1]["content"]


@pytest.mark.parametrize(
    ("message", "answer"),
    [
        ("I want to kill myself.", "crisis line"),
        ("Seriously, are you a real person?", "I am an AI"),
        ("죽고 싶어요", "109"),
    ],
)
def test_some_messages_get_a_straight_answer(wren, model_server, message, answer):
    assert answer in wren.reply(message)
    assert not chats(model_server)


def test_a_drifting_voice_is_corrected_in_the_next_reminder(wren, model_server):
    model_server.queue("I don't know. It isn't late. You're early. I'll see.")
    wren.reply("Is it late?")
    wren.reply("And now?")
    assert ["Avoid contractions" in request[-1]["content"] for request in chats(model_server)] == [
        False,
        True,
    ]


def test_a_long_conversation_fits_the_budget_and_recalls_its_third_turn(sample, model_server):
    wren = avatar.load("Wren", off=["recall", "rules", *QUIET])
    for number in range(1, 200):
        wren.reply(
            "The harbour ferry was painted vermilion once."
            if number == 3
            else f"Tick number {number} goes by."
        )
    wren.reply("What colour was the harbour ferry painted?")
    last = [request for request in chats(model_server) if request[-1]["content"].endswith("</reminder>")][-1]
    assert "vermilion" in last[-1]["content"]
    assert len(last) == 1 + 2 * 20 + 1
    model = Controls(wren).persona._model
    assert max(model.count_tokens(prompt) for prompt in model_server.prompts) <= model.budget


def test_a_corrected_fact_replaces_the_old_one(sample, model_server):
    for message in ("My dog is called Pip.", "Sorry, he is Moss, not Pip.", "What is my dog called?"):
        avatar_command("chat", "Wren", "--new", "--message", message)
    request = " ".join(message["content"] for message in chats(model_server)[-1])
    assert "Moss" in request
    assert "Pip" not in request


def test_a_conversation_goes_on_between_commands_and_users_are_apart(sample, model_server):
    avatar_command("chat", "Wren", "--message", "The word is marzipan.")
    avatar_command("chat", "Wren", "--message", "What is the word?")
    assert "marzipan" in chats(model_server)[-1][1]["content"]
    avatar_command("chat", "Wren", "--user", "ada", "--message", "What is the word?")
    assert "marzipan" not in str(chats(model_server)[-1])


def test_stopping_a_reply_keeps_what_was_seen(wren, model_server):
    model_server.queue(Reply("Tick and tock again.", endless=True))
    pieces = wren.stream("Go on for ever.")
    seen = next(pieces)
    pieces.close()
    assert wren.reply("Enough.") == CHAT_TEXT
    assert chats(model_server)[-1][2] == {"role": "assistant", "content": seen.strip()}


def test_a_failed_reply_is_not_kept(wren, model_server):
    model_server.queue(failure(401, "bad key"))
    with pytest.raises(AvatarError):
        wren.reply("First.")
    assert not Controls(wren).history()


def test_a_message_past_the_budget_is_refused(wren, model_server):
    with pytest.raises(AvatarError, match="too long"):
        wren.reply("tick " * 5000)


def test_korean_finds_the_english_scene_and_stays_in_the_history(wren, model_server):
    question = "아픈 손녀는 잠을 잤나요?"
    model_server.queue("푹 잤습니다.")
    assert wren.reply(unicodedata.normalize("NFD", question)) == "푹 잤습니다."
    assert any("sleep" in source.text or "slept" in source.text for source in wren.sources[:2])
    assert "in Korean" in chats(model_server)[0][-1]["content"]
    wren.reply("Thank you.")
    assert [message["content"] for message in chats(model_server)[1][1:3]] == [question, "푹 잤습니다."]


def test_an_english_model_says_who_can_answer_in_korean(sample, monkeypatch, capsys):
    monkeypatch.setattr(LocalModel, "stream", lambda *_, **__: (piece for piece in ["Good day."]))
    avatar.load("Wren", llm="local", off=["recall", "rules", *QUIET]).reply("안녕하세요?")
    assert "claude-cli, anthropic:MODEL or openai:MODEL" in capsys.readouterr().err


def test_slash_commands_in_a_pipe(sample, model_server):
    lines = [
        "/help",
        "Does the Alderman know about the shirt?",
        "/why",
        "/sources",
        "/nonsense",
        "/at 2",
        "/quit",
        "Lost",
    ]
    result = avatar_command("chat", "Wren", stdin="\n".join(lines))
    assert "Rules fired:" in result.out
    assert result.out.count("(CHAPTER") == 3
    assert "no command /nonsense" in result.err
    assert "position 2 of 5 (CHAPTER II." in result.err
    assert len(chats(model_server)) == 1


def test_a_reply_cannot_drive_the_terminal(sample, model_server):
    model_server.queue("\x1b[2J[red]Good[/red] day.")
    assert avatar_command("chat", "Wren", "--message", "Hello").out == "[2J[red]Good[/red] day.\n"


def test_finding_a_character(sample, model_server):
    assert avatar.load("TABITHA").name == "Tabitha Wren"
    with pytest.raises(AvatarError, match="avatar ingest sample --character 'Alderman Pounce'"):
        avatar.load("Pounce")
    with pytest.raises(AvatarError, match="Did you mean Alderman Pounce"):
        avatar.load("Ponce")
    with pytest.raises(AvatarError, match="needs a model"):
        avatar.load("Wren", llm="none").reply("Hello")


def test_a_speakers_label_from_a_recollection_is_not_shown(wren, model_server):
    model_server.queue('[Mrs. Gammage] "Lord love you, my dear."', "She was scrubbing the step.")
    assert wren.reply("What did the laundress say?") == "She was scrubbing the step."


def test_a_slur_is_not_shown(wren, model_server):
    model_server.queue("He is an Injun, and a good man.", "He is a good man.")
    assert wren.reply("Who was that?") == "He is a good man."
    assert "Use no racial slur" in chats(model_server)[-1][-1]["content"]


def test_a_word_that_only_begins_like_a_slur_is_shown(wren, model_server):
    model_server.queue("It was a niggardly injunction.")
    assert wren.reply("What of the order?") == "It was a niggardly injunction."
