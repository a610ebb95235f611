"""The `read` stage: stopping, resuming, its cost, and what chat makes of it."""

import re
import shutil

import pytest
from conftest import SAMPLE
from standins.command import avatar_command
from standins.pipeline import run_stages
from standins.replies import failure

import avatar
from avatar import AvatarError
from avatar.store.workspace import Workspace


def passages_read(server):
    return [prompt for prompt in server.prompts if "Passage:" in prompt]


@pytest.fixture
def unread(sample):
    """The sample, indexed, with nothing that a model made."""
    shutil.rmtree(sample / "data/answers")
    shutil.rmtree(sample / "profiles")
    (sample / "data/processed/sample/notes.parquet").unlink()
    return Workspace.at().book("sample")


def test_through_shows_the_model_nothing_later_and_a_later_run_goes_on(unread, model_server):
    run_stages("sample", through=2)
    assert set(avatar.load_book("sample").notes.chapter) == {1, 2}
    assert not [prompt for prompt in model_server.prompts if "Holt" in prompt or "fish market" in prompt]
    assert "has read 2 of 5 chapters" in avatar_command("chat", "Wren", "--message", "Hello.").err
    assert run_stages("sample", through=2) == []

    assert run_stages("sample") == ["read", "profile", "arc"]
    assert unread.read_through == 5
    assert len(set(passages_read(model_server))) == len(passages_read(model_server))
    assert run_stages("sample", through=1) == []


def test_chat_opens_while_the_reading_is_unfinished_and_nothing_is_read_twice(unread, model_server):
    answer = {
        "summary": "The clock stopped.",
        "outcome": "It stopped.",
        "facts": [],
        "thinks": [],
        "overhears": [],
    }
    model_server.queue(answer, failure(401, "No"))
    with pytest.raises(AvatarError, match="key"):
        run_stages("sample")
    assert avatar.load("Wren", off=["reflection"]).reply("Who is Ned?")

    run_stages("sample")
    assert len(passages_read(model_server)) == len(set(passages_read(model_server))) + 1, (
        "the one that failed"
    )


def test_a_damaged_reading_costs_one_call(sample, model_server):
    files = Workspace.at().book("sample")
    before = (files.folder / "notes.parquet").read_bytes()
    next(files.readings.glob("*.json")).write_text("{")
    (files.folder / "notes.parquet").unlink()
    run_stages("sample")
    assert len(passages_read(model_server)) == 1
    assert (files.folder / "notes.parquet").read_bytes() == before


def test_no_model_keeps_the_notes(sample):
    (sample / "data/processed/sample/notes.parquet").unlink()
    run_stages("sample", llm="none")
    assert Workspace.at().book("sample").read_through == 5


def test_a_dry_run_is_within_a_fifth(unread, model_server):
    report = avatar_command("ingest", SAMPLE, "--dry-run").out
    assert not model_server.requests
    estimated = sum(
        int(row.replace(",", "")) for row in re.findall(r"([\d,]+) +[\d,]+ *$", report, re.MULTILINE)
    )
    run_stages("sample")
    assert estimated == pytest.approx(sum(len(prompt) // 4 for prompt in model_server.prompts), rel=0.2)
    assert "budget of 2,800" in report


def test_a_dry_run_counts_no_reading_for_a_book_that_has_been_read(sample):
    shutil.rmtree(sample / "data/answers")
    shutil.rmtree(sample / "profiles")
    report = avatar_command("ingest", SAMPLE, "--dry-run").out
    assert "profile of" in report and not re.search(r"^\W*reading\b", report, re.MULTILINE)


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


def test_recap_and_who_stop_at_the_position(sample):
    recap = avatar_command("recap", "sample", "--at", 3, "--since", 1).out
    assert re.findall(r"^(\d)\. ", recap, re.MULTILINE) == ["2", "3"]
    assert "First seen in 3" in avatar_command("who", "sample", "Holt", "--at", 3).out
    with pytest.raises(AvatarError, match="Nobody called 'Holt'"):
        avatar_command("who", "sample", "Holt", "--at", 2)
