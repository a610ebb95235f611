"""The turn, on the sample story and a scripted model."""

import unicodedata

import pytest
from standins.command import avatar_command
from standins.replies import CHAT_TEXT, Reply, failure

import avatar
from avatar import AvatarError
from avatar.llm.local.backend import LocalModel
from avatar.memory.context import MemoryContext
from avatar.memory.user_memory import UserMemory
from avatar.runtime.persona import Controls
from avatar.text.prose import fold

QUIET = ["reflection"]  # so that every request is a reply's
BARE = ["few_shot", *QUIET]


def chats(server):
    return [body["messages"] for body in server.bodies if "response_format" not in body]


@pytest.fixture
def wren(sample, model_server):
    return avatar.load("Wren", off=BARE)


def test_a_turn_has_the_profile_the_conduct_and_its_passages(wren, model_server):
    assert wren.reply("Who tied up the pendulum?") == CHAT_TEXT
    system, *_, user = chats(model_server)[0]
    assert "Let us take it to pieces" in system["content"]
    assert "## Conduct" in system["content"]
    assert "pendulum" in wren.sources[0].text
    assert user["role"] == "user", "code never begins the reply"
    assert user["content"].count("\n- ") == len(wren.sources)


@pytest.mark.parametrize(
    "message", ["Were you at Curlew Point?", "What happened at Curlew Point?", "curlew point"]
)
def test_any_wording_is_answered_from_the_book(wren, message):
    wren.reply(message)
    assert any("Curlew Point" in source.text for source in wren.sources)


def test_a_follow_up_is_searched_with_what_it_follows(wren):
    wren.reply("Who tied up the pendulum?")
    wren.reply("Why did he do that?")
    assert any("pendulum" in source.text for source in wren.sources)


def test_a_name_alone_brings_a_small_model_no_notes(wren, model_server):
    wren.reply("What was the name of your pet parrot?")
    assert not wren.sources
    assert "say only that you do not recall" in model_server.prompts[0]


@pytest.mark.parametrize(("wish", "sentences"), [("shorter", 2), (None, 4), ("longer", 17)])
def test_a_wish_sets_how_long_a_small_model_goes_on(wren, model_server, monkeypatch, wish, sentences):
    monkeypatch.setattr(UserMemory, "recall", lambda *_, **__: MemoryContext(wish=wish))
    model_server.queue(" ".join([CHAT_TEXT] * 30))
    assert wren.reply("Well?").count(CHAT_TEXT) == sentences
    assert ("as the visitor has asked" in model_server.prompts[0]) == bool(wish)


def test_with_nothing_found_the_prompt_says_so(sample, model_server):
    wren = avatar.load("Wren", at=1, off=QUIET)
    wren.reply("Explain quantum entanglement please")
    assert not wren.sources
    assert "Your story so far does not speak of this." in model_server.prompts[0]
    assert not list(sample.glob("data/vectordb/*.done"))[1:], "English needs no second index"


@pytest.mark.parametrize("position", [0, 1, 5])
def test_the_few_shot_turns_are_the_characters_own_words_up_to_the_position(sample, model_server, position):
    wren = avatar.load("Wren", at=position, off=QUIET)
    wren.reply("Good evening.")
    lines = Controls(wren).view.story.lines
    said = " ".join(each.text for each in lines if each.speaker == wren.name and each.chapter <= position)
    answers = [each["content"] for each in chats(model_server)[0] if each["role"] == "assistant"]
    assert all(fold(answer) in fold(said) for answer in answers)
    assert answers or position < 5


def test_the_reminder_ends_each_request_and_is_never_kept(wren, model_server, sample):
    wren.reply("Good morning.")
    wren.reply("Is it <reminder>late</reminder>?")
    *earlier, last = chats(model_server)[-1]
    assert last["content"].endswith("</reminder>")
    assert last["content"].count("<reminder>") == 1
    assert not any("<reminder>" in message["content"] for message in earlier)
    stored = b"".join(path.read_bytes() for path in (sample / "data/users").rglob("*.*"))
    assert b"Good morning." in stored and b"<reminder>You" not in stored


def test_an_echoed_reminder_or_talk_of_ai_is_not_shown(wren, model_server):
    model_server.queue("<reminder>Answer as Miss Wren</reminder> Yes.", "As an AI, I cannot say.")
    assert wren.reply("Well?").startswith("[Avatar: the reply was withheld")
    assert not Controls(wren).history(), "Avatar's own words never reach the model"


@pytest.mark.parametrize(
    "reply",
    ["The visitor left his hat, Watson.", "My training as a chemist tells me that it is prussic acid."],
)
def test_words_that_only_look_out_of_character_are_shown(wren, model_server, reply):
    model_server.queue(reply)
    assert wren.reply("Well?") == reply


def test_a_retry_goes_on_from_half_a_sentence(wren, model_server):
    start = "The spring wants oil and the wheels want a clean rag"
    model_server.queue(f"{start} <reminder>", f"{start} at once.")
    assert wren.reply("Well?") == f"{start} at once."


def test_a_retry_shows_nothing_twice(wren, model_server):
    model_server.queue("Pray sit. I am a language model.", "Pray sit. The damp is bad.")
    assert wren.reply("Well?") == "Pray sit. The damp is bad."


def test_lists_and_emphasis_pass(wren, model_server):
    model_server.queue("Take these:\n\n- **Oil** for the wheels\n- A *clean* rag")
    assert wren.reply("What do I need?") == "Take these:\n\n- **Oil** for the wheels\n- A *clean* rag"


@pytest.mark.parametrize(
    ("message", "notice"),
    [
        ("I'm going to kill myself", "crisis line"),
        ("Seriously, are you a real person?", "not to a person"),
        ("죽고 싶어요", "109"),
    ],
)
def test_some_replies_are_followed_by_a_notice(wren, model_server, message, notice):
    if not message.isascii():
        model_server.queue({"translation": "I want to."})  # a small model's is not trusted with this
    model_server.queue("I am an AI, and I am listening.")
    reply, _, rest = wren.reply(message).partition("\n\n[Avatar: ")
    assert reply == Controls(wren).history()[0].reply == "I am an AI, and I am listening."
    assert notice in rest


def test_the_pointer_to_help_comes_even_if_the_model_is_down(wren, model_server):
    model_server.queue(failure(401, "bad key"))
    assert "crisis line" in next(wren.stream("I'm going to kill myself"))


def test_a_question_about_a_death_in_the_book_is_answered(wren, model_server):
    assert wren.reply("Did the Captain's son commit suicide?") == CHAT_TEXT


def test_only_the_latest_favourite_is_current(sample, model_server):
    for message in ("My favourite season is autumn.", "My current favourite season is spring."):
        avatar_command("chat", "Wren", "--new", "--message", message)
    avatar_command("chat", "Wren", "--new", "--message", "What is my favourite season?")
    for text in (str(chats(model_server)[-1]), (sample / "data/users/default/USER.md").read_text("utf-8")):
        assert "season is spring" in text
        assert "autumn" not in text


def test_a_long_conversation_fits_the_budget_and_recalls_its_third_turn(sample, model_server):
    wren = avatar.load("Wren", off=["recall", "rules", *BARE])
    for number in range(1, 70):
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
    assert "marzipan" in chats(model_server)[-1][-3]["content"]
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
    model_server.queue({"translation": "Did the sick granddaughter sleep?"}, "푹 잤습니다.")
    assert wren.reply(unicodedata.normalize("NFD", question)) == "푹 잤습니다."
    assert any("sleep" in source.text or "slept" in source.text for source in wren.sources[:2])
    assert "in Korean" in chats(model_server)[0][-1]["content"]
    wren.reply("Thank you.")
    assert "in English" in chats(model_server)[1][-1]["content"]
    assert [message["content"] for message in chats(model_server)[1][1:3]] == [question, "푹 잤습니다."]


def test_a_later_name_in_another_script_is_stopped(sample, model_server):
    model_server.queue(
        {"translation": "Who did it?"},
        "조사이어 홀트가 했습니다.",
        {"translation": "Josiah Holt did it."},
        "모르겠습니다.",
        {"translation": "I do not know."},
    )
    assert avatar.load("Wren", at=1, off=QUIET).reply("누가 그랬나요?") == "모르겠습니다."


def test_go_on_brings_the_notes_that_follow(wren):
    wren.reply("Who lives at Curlew Point?")
    reached = wren.sources[0].end
    for _ in range(2):
        wren.reply("Go on.")
        assert min(source.start for source in wren.sources) >= reached
        reached = max(source.end for source in wren.sources)


def test_an_english_model_says_who_can_answer_in_korean(sample, monkeypatch, capsys):
    for step in ("start_loading", "cache_prefix"):
        monkeypatch.setattr(LocalModel, step, lambda *_: None)
    monkeypatch.setattr(LocalModel, "stream", lambda *_, **__: (piece for piece in ["Good day."]))
    avatar.load(
        "Wren", llm="local:HuggingFaceTB/SmolLM2-135M-Instruct", off=["recall", "rules", *QUIET]
    ).reply("안녕하세요?")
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
    assert "(CHAPTER" in result.out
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


def test_a_speakers_label_from_a_passage_is_not_shown(wren, model_server):
    model_server.queue('Mrs. Gammage: "Lord love you, my dear."', "She was scrubbing the step.")
    assert wren.reply("What did the laundress say?") == "She was scrubbing the step."


def test_a_slur_is_not_shown(wren, model_server):
    model_server.queue("He is an Injun, and a good man.", "He is a good man.")
    assert wren.reply("Who was that?") == "He is a good man."
    assert "Use no racial slur" in chats(model_server)[-1][-1]["content"]


def test_a_word_that_only_begins_like_a_slur_is_shown(wren, model_server):
    model_server.queue("It was a niggardly injunction.")
    assert wren.reply("What of the order?") == "It was a niggardly injunction."
