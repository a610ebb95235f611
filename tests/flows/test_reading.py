"""The `read` stage: stopping, resuming, its cost, and that what one model made stays."""

import re

import pytest
from conftest import SAMPLE
from standins.answers import chapter
from standins.command import avatar_command
from standins.pipeline import run_stages
from standins.replies import Reply, failure
from standins.workspaces import tables_of

import avatar
from avatar import AvatarError
from avatar.llm.local.backend import LocalModel
from avatar.store.workspace import Workspace

REFUSAL = Reply("I cannot help with that.", stop="content_filter")


def chapters_read(server):
    return [
        int(number) for prompt in server.prompts for number in re.findall(r"(?m)^# Chapter (\d+)", prompt)
    ]


@pytest.fixture
def unread(sample, model_server, monkeypatch):
    """The sample, indexed, with its shipped reading set aside and a capable model at hand."""
    monkeypatch.setenv("AVATAR_CONTEXT_TOKENS", "24000")
    run_stages("sample", llm="none", reading="none")
    return Workspace.at().book("sample")


@pytest.fixture
def no_embedded_model(monkeypatch):
    monkeypatch.setattr(
        LocalModel, "engine", property(lambda _: pytest.fail("the embedded model was loaded"))
    )


def test_through_shows_the_model_nothing_later_and_a_later_run_goes_on(unread, model_server):
    run_stages("sample", through=2)
    assert set(avatar.load_book("sample").notes.chapter) == {1, 2}
    assert not [prompt for prompt in model_server.prompts if "Holt" in prompt or "fish market" in prompt]
    assert "has read 2 of 5 chapters" in avatar_command("chat", "Wren", "--message", "Hello.").err
    assert run_stages("sample", through=2) == []

    assert run_stages("sample") == ["read", "profile", "arc"]
    assert chapters_read(model_server) == [1, 2, 3, 4, 5]
    assert run_stages("sample", through=1) == []


def test_chat_opens_while_the_reading_is_unfinished_and_nothing_is_read_twice(unread, model_server):
    model_server.queue(chapter(), failure(401, "No"))
    with pytest.raises(AvatarError, match="key"):
        run_stages("sample")
    assert avatar.load("Wren", off=["reflection"]).reply("Who is Ned?")
    run_stages("sample")
    assert chapters_read(model_server) == [1, 2, 2, 3, 4, 5]


def test_a_refused_chapter_is_reported_and_read_next_time(unread, model_server):
    model_server.queue(chapter(), REFUSAL)
    with pytest.raises(AvatarError, match="did not read chapter 2 of sample"):
        run_stages("sample")
    assert {each.chapter for each in avatar.recap("sample", llm="none")} == {1, 3, 4, 5}
    assert "read" in run_stages("sample")
    assert chapters_read(model_server) == [1, 2, 3, 4, 5, 2]
    assert "Holt" not in next(each for each in reversed(model_server.prompts) if "# Chapter 2" in each)
    assert run_stages("sample") == []


def test_an_empty_answer_is_no_reading_and_is_not_kept(unread, model_server):
    model_server.queue(*[chapter(summary="", gist="")] * 3)
    with pytest.raises(AvatarError, match="did not read chapter 1"):
        run_stages("sample", through=1, until="read")
    run_stages("sample", through=1, until="read")
    assert unread.read_through == 1


def test_a_refused_portrait_is_reported_and_drawn_next_time(unread, model_server):
    run_stages("sample", until="read")
    model_server.queue(REFUSAL)
    with pytest.raises(AvatarError, match="refused a portrait"):
        run_stages("sample")
    assert run_stages("sample") == ["profile", "arc"]
    assert avatar.load("Wren").profile.values


def test_what_a_hosted_model_made_stays_until_another_is_named(
    unread, model_server, monkeypatch, no_embedded_model
):
    run_stages("sample")
    made, calls = tables_of(unread.root), len(model_server.requests)
    monkeypatch.delenv("AVATAR_LLM")
    for llm in (None, "none"):
        run_stages("sample", llm=llm)
        assert tables_of(unread.root) == made

    run_stages("sample", llm="openai:other")
    assert set(avatar.load_book("sample").notes.model) == {"openai:other"}
    assert len(model_server.requests) == 2 * calls
    run_stages("sample", llm="openai:stand-in")
    assert set(avatar.load_book("sample").notes.model) == {"openai:stand-in"}
    assert len(model_server.requests) == 2 * calls, "going back costs nothing"


def test_a_capable_model_does_again_what_a_small_one_did(unread, model_server, monkeypatch):
    monkeypatch.setenv("AVATAR_CONTEXT_TOKENS", "3000")
    run_stages("sample")
    assert not chapters_read(model_server)
    monkeypatch.setenv("AVATAR_CONTEXT_TOKENS", "24000")
    run_stages("sample")
    assert chapters_read(model_server) == [1, 2, 3, 4, 5]
    assert "weigh the evidence" in avatar.load("Wren").profile.values[0].description


def test_a_damaged_chapter_is_the_only_one_read_again(unread, model_server):
    run_stages("sample", until="read")
    next(
        each for each in unread.readings.glob("*/chapter-00002*") if "stand-in" in each.read_text()
    ).write_text("{")
    run_stages("sample", until="read")
    assert set(chapters_read(model_server)[5:]) <= {2}
    assert unread.read_through == 5


def test_a_dry_run_is_within_a_quarter(unread, model_server):
    report = avatar_command("ingest", SAMPLE, "--dry-run").out
    assert not model_server.requests
    estimated = sum(
        int(row.replace(",", "")) for row in re.findall(r"([\d,]+) +[\d,]+ *$", report, re.MULTILINE)
    )
    run_stages("sample")
    assert estimated == pytest.approx(sum(len(prompt) // 4 for prompt in model_server.prompts), rel=0.25)


def test_a_dry_run_counts_only_what_the_reading_lacks(sample, model_server):
    assert "no model calls" in avatar_command("ingest", SAMPLE, "--dry-run").out
    report = avatar_command("ingest", SAMPLE, "--dry-run", "--character", "Pounce").out
    assert "profile of" in report and not re.search(r"^\W*reading\b", report, re.MULTILINE)


def test_a_long_wait_is_announced(unread, model_server, monkeypatch, capsys):
    monkeypatch.setattr("avatar.llm.base.Backend.reading_speed", 1)
    run_stages("sample", through=3, until="read")
    assert re.search(r"about \d+ minutes\. Quicker", capsys.readouterr().err)


def test_review_needs_a_capable_model(sample):
    with pytest.raises(AvatarError, match="more capable"):
        avatar_command("ingest", "sample", "--review")


def test_the_prompt_has_the_story_so_far_and_a_recap_spans_it(sample, model_server):
    wren = avatar.load("Wren", at=3, off=["reflection"])
    wren.reply("What has happened so far?")
    assert {source.chapter for source in wren.sources} == {1, 2, 3}
    assert "## Your story so far" in model_server.bodies[0]["messages"][0]["content"]


def test_a_recap_may_run_longer_than_a_reply(sample, model_server):
    told = " ".join(f"On day {day} I walked along the quay and looked at the boats." for day in range(15))
    model_server.queue(told, told)
    wren = avatar.load("Wren", off=["reflection"])
    assert len(wren.reply("How do you do?")) < len(told) / 2
    assert wren.reply("What has happened so far?") == told


def test_a_saved_choice_goes_on_reading_but_replaces_nothing(unread, model_server, monkeypatch):
    monkeypatch.setenv("AVATAR_CONTEXT_TOKENS", "3000")
    run_stages("sample", through=4)
    monkeypatch.setenv("AVATAR_CONTEXT_TOKENS", "24000")
    monkeypatch.delenv("AVATAR_LLM")
    avatar_command("models", "use", "openai:other")
    calls = len(model_server.requests)
    run_stages("sample", through=4)
    assert len(model_server.requests) == calls

    run_stages("sample", until="read")
    assert chapters_read(model_server) == [5]
    assert set(avatar.load_book("sample").notes.query("chapter < 5").model) == {"openai:stand-in"}
