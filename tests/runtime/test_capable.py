"""The turn with a capable model, on the sample story."""

import os
from itertools import pairwise

import pytest
from standins.replies import CHAT_TEXT

import avatar
from avatar.runtime.persona import Controls
from avatar.schemas.manifest import MULTILINGUAL_MODEL
from avatar.store import embedding
from avatar.story.recap import all_known, own_story

QUIET = ["reflection"]


@pytest.fixture
def server(sample, model_server, monkeypatch):
    monkeypatch.setenv("AVATAR_CONTEXT_TOKENS", "24000")
    return model_server


def system(server):
    return server.bodies[-1]["messages"][0]["content"]


def test_every_note_that_is_known_is_in_the_stable_part_and_no_other(server):
    wren = avatar.load("Wren", at=3, off=QUIET)
    wren.reply("Good morning.")
    view = Controls(wren).view
    known = {note.text for _, note in view.notes_known_to(wren.name)}
    every = {note.text for row in view.story.notes for note in row.notes}
    assert {text for text in every if text in system(server)} == known != every
    assert not all(text in Controls(wren).session.soul for text in known)


def test_older_chapters_give_way_to_the_characters_own_summaries(server):
    wren = avatar.load("Wren")
    view, profile = Controls(wren).view, wren.profile
    whole = all_known(view, profile, 10**6, len)
    size = sum(len(each.text) for each in whole)
    assert all_known(view, profile, size - 1, len) == [own_story(view, profile)[0], *whole[1:]]
    for room in (0, 300, size // 2):
        assert sum(len(each.text) for each in all_known(view, profile, room, len)) <= room


def test_four_fifths_of_a_prompt_repeat_the_last(server):
    wren = avatar.load("Wren", off=QUIET)
    for message in ("Who tied up the pendulum?", "What happened at Curlew Point?", "Who is Ned?"):
        wren.reply(message)
    for pair in pairwise(server.prompts):
        assert len(os.path.commonprefix(pair)) >= 0.8 * len(pair[1])


def test_a_long_reply_is_not_cut(server):
    server.queue(story := " ".join([CHAT_TEXT] * 60))
    assert avatar.load("Wren", off=QUIET).reply("Tell me of the clock, at length.") == story
    assert "briefly" not in server.prompts[0]


@pytest.fixture
def english_encoders_only(monkeypatch):
    load = embedding._load

    def checked(name):
        assert name != MULTILINGUAL_MODEL
        return load(name)

    monkeypatch.setattr(embedding, "_load", checked)


def test_korean_needs_no_other_encoder(server, english_encoders_only):
    wren = avatar.load("Wren", off=QUIET)
    server.queue({"translation": "Did the sick granddaughter sleep?"}, "푹 잤습니다.")
    assert wren.reply("아픈 손녀는 잠을 잤나요?") == "푹 잤습니다."
    assert any("sleep" in source.text or "slept" in source.text for source in wren.sources[:2])


def test_a_later_event_in_korean_is_stopped(server, english_encoders_only, monkeypatch):
    monkeypatch.setenv("AVATAR_CONCURRENCY", "1")
    server.queue(
        {"translation": "What of Ned?"},
        "네드는 착한 아이입니다. 참사의원이 그에게 사과합니다.",
        {"spoilers": [2]},
        "두고 봐야지요.",
        {"spoilers": []},
    )
    assert avatar.load("Wren", at=2, off=QUIET).reply("네드는요?") == "네드는 착한 아이입니다. 두고 봐야지요."
    assert not any("Holt" in prompt for prompt in server.prompts), "the check is shown nothing later"


@pytest.mark.parametrize("spoilers", [[], [1]])
def test_the_model_has_the_last_word_on_what_seems_later(server, spoilers):
    event = "The Alderman begged Ned's pardon in the fish market."
    server.queue(event, {"spoilers": spoilers}, "Time will tell.")
    assert avatar.load("Wren", at=2, off=QUIET).reply("What of Ned?") == (
        "Time will tell." if spoilers else event
    )


def test_the_answer_to_a_question_that_looks_ahead_is_always_put_to_the_model(server):
    server.queue("Oh, very well.", {"spoilers": [1]}, "Time will tell.")
    assert avatar.load("Wren", at=2, off=QUIET).reply("How does it all end?") == "Time will tell."


def test_a_plain_answer_takes_one_call(server):
    server.queue("The clock stopped, and the Alderman blamed Ned.")
    avatar.load("Wren", at=2, off=QUIET).reply("What is the trouble?")
    assert len(server.requests) == 1


def test_go_on_brings_the_text_that_follows(server):
    wren = avatar.load("Wren", off=QUIET)
    wren.reply("Why did the clock stop?")
    reached = wren.sources[0].end
    wren.reply("Go on.")
    assert 0 <= wren.sources[0].start - reached < 200
    assert "Go on from where you stopped" in server.prompts[-1]


def test_the_stable_part_has_the_characters_own_speeches_so_far(server):
    avatar.load("Wren", at=2, off=["reflection"]).reply("Good day.")
    speeches = system(server).partition("## How you talk")[2].partition("## Conduct")[0]
    assert "I respect an expert" in speeches
    assert "Lord love you" not in speeches and "Holt" not in speeches
