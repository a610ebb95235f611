"""What only the embedded model is given: a rehearsal, fewer scenes, and a reply's first words."""

import pytest

import avatar
from avatar.llm.local.backend import LocalModel
from avatar.runtime import asks
from avatar.runtime.persona import Controls
from avatar.story.few_shot import diction
from avatar.story.view import View
from avatar.text.prose import fold

EMBEDDED = {"llm": "local:HuggingFaceTB/SmolLM2-135M-Instruct", "off": ["reflection"]}


@pytest.fixture
def requests(sample, monkeypatch):
    seen = []

    def stream(_model, _diction, messages, *, max_tokens):
        seen.append(messages)
        yield "Just so."

    monkeypatch.setattr(LocalModel, "stream_as", stream)
    return seen


@pytest.mark.parametrize("position", [0, 1, 5])
def test_the_rehearsal_is_the_characters_own_words_up_to_the_position(requests, position):
    wren = avatar.load("Wren", at=position, **EMBEDDED)
    wren.reply("Good evening.")
    lines = Controls(wren).view.story.lines
    said = " ".join(
        line.text for line in lines if line.speaker == "Tabitha Wren" and line.chapter <= position
    )
    answers = [each.content for each in requests[0] if each.role == "assistant"]
    assert all(fold(answer) in fold(said) for answer in answers)
    assert answers or position < 5
    assert len(Controls(wren).history()) == 1


def test_small_talk_recalls_no_scene(requests):
    wren = avatar.load("Wren", **EMBEDDED)
    wren.reply("Good evening, Miss Wren. My own clock has stopped.")
    assert not wren.sources
    wren.reply("Who tied up the pendulum?")
    assert wren.sources


def test_a_question_about_the_user_is_answered_in_their_own_words(requests):
    wren = avatar.load("Wren", **EMBEDDED)
    wren.reply("What is my profession?")
    assert requests[-1][-1].content == "You have not told me"
    wren.reply("My dog is called Pip. I am a nurse in Leeds.")
    wren.reply("What is my profession?")
    assert requests[-1][-1].content == 'You told me, "I am a nurse in Leeds."'


@pytest.mark.parametrize(
    ("message", "is_of_events"),
    [
        ("Hello there! How are you today?", False),
        ("I have quarrelled with my oldest friend. What should I do?", False),
        ("What is your opinion of marriage?", False),
        ("Is it ever right to tell a lie?", False),
        ("The gate was shut, but there was mud on the wall.", False),
        ("I want to hear about the goose.", True),
        ("the goose and the jewel", True),
        ("I am reading about a goose. Who stole it?", True),
        ("How did you get into that house?", True),
        ("Do you play the violin?", True),
    ],
)
def test_which_messages_may_bear_on_the_story(message, is_of_events):
    assert asks.is_of_events(message) == is_of_events


@pytest.mark.parametrize(
    ("message", "lead"),
    [
        ("Do you remember the time you fought a dragon in Peru?", "I have no memory of that"),
        ("What do you think of Pounce?", "Alderman Pounce is"),
        ("What was done to the pendulum?", "As I recall,"),
    ],
)
def test_a_reply_is_begun_where_the_model_would_dodge(requests, message, lead):
    avatar.load("Wren", **EMBEDDED).reply(message)
    assert requests[0][-1].content == lead


def test_an_event_is_disclaimed_until_it_has_happened(requests):
    message = (
        "Do you remember the time the Alderman told you that the child fell asleep and asked for an egg?"
    )
    for position, is_disclaimed in (3, True), (4, False):
        avatar.load("Wren", at=position, **EMBEDDED).reply(message)
        assert (requests[-1][-1].content == "I have no memory of that") == is_disclaimed


def test_who_somebody_is_brings_their_introduction(requests):
    wren = avatar.load("Wren", **EMBEDDED)
    wren.reply("Who is Mrs. Gammage?")
    assert "Mrs. Gammage, the laundress" in wren.sources[0].text


def test_the_diction_has_no_names_and_nothing_from_later(sample):
    story = Controls(avatar.load("Wren", **EMBEDDED)).view.story
    early, late = (diction(View(story, position), "tabitha-wren") for position in (1, 2))
    assert "bowline" in late.own and "bowline" not in early.own + early.others + late.others
    assert "One wheel at a time" in early.own and "Ned" not in early.own


def test_a_second_attempt_goes_on_from_what_was_shown(sample, monkeypatch):
    def stream(_model, _diction, messages, *, max_tokens):
        if messages[-1].role == "assistant":
            yield from [messages[-1].content, " The damp is bad."]
        else:
            yield from ["Pray shut the door. ", "Then ", "ask Captain Holt."]

    monkeypatch.setattr(LocalModel, "stream_as", stream)
    assert avatar.load("Wren", at=1, **EMBEDDED).reply("Well?") == "Pray shut the door. The damp is bad."
