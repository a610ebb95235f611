"""A bookmark inside a chapter, on the sample story."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from standins.command import avatar_command

import avatar
from avatar import AvatarError
from avatar.runtime.persona import Controls
from avatar.schemas.book import Chapter
from avatar.store.users import Places
from avatar.store.workspace import Workspace
from avatar.story.marks import Mark, read_mark
from avatar.story.position import Bookmark, open_view
from avatar.story.retrieval import Retriever
from avatar.story.view import View

QUIET = ["reflection"]
WORDS = "all I've got is bachelor"  # in the last chapter, just before he proves to be a widower
BODIES = ["Ann woke. “Où est le café?” she said. Ann woke again.", "김 선생은 문을 열고 들어왔다. 비가 왔다."]


def book(bodies=BODIES):
    text, chapters = "", []
    for number, body in enumerate(bodies, 1):
        text += f"Part {number}: The Long Wet Day {number}\n\n"
        title, span = text.strip().rpartition("\n")[2], {"start": len(text), "end": len(text + body)}
        chapters.append(Chapter(chapter=number, title=title, **span))
        text += f"{body}\n\n"
    return text, chapters


@pytest.mark.parametrize(
    ("said", "position", "read"),
    [
        ("1", 1, None),
        ("the long wet day 2", 2, None),
        ("0%", 0, None),
        ("100 %", 2, None),
        ("25%", 0, "Ann woke. "),
        ("5,5％", 0, None),
        ("WOKE. ou est le cafe", 0, "Ann woke. “Où est le café?”"),
        ("Ann woke again", 1, None),
        ("문을 열고 들어왔다", 1, "김 선생은 문을 열고 들어왔다."),
    ],
)
def test_what_a_reader_may_say(said, position, read):
    text, chapters = book()
    assert read_mark(said, text, chapters) == Mark(position, read and chapters[position].start + len(read))


@pytest.mark.parametrize(
    ("said", "cause"),
    [
        ("101%", "0% to 100%"),
        ("she said", "last 3 words"),
        ("a n n", "in 2 places"),
        ("Ann slept on", "no such words"),
        ("? ? ?", "no such words"),
        ("the long wet day", "positions 1, 2"),
    ],
)
def test_a_place_in_doubt_is_refused(said, cause):
    with pytest.raises(AvatarError, match=cause):
        read_mark(said, *book())


@given(st.floats(0, 100))
def test_a_share_never_reaches_further_than_it_says(percent):
    text, chapters = book()
    end = read_mark(f"{percent:.6f}%", text, chapters).end(chapters)
    read = sum(max(0, min(end, each.end) - each.start) for each in chapters)
    assert read <= percent / 100 * sum(map(len, BODIES)) + 1


def test_a_mark_outlives_a_new_edition():
    mark = read_mark("ou est le cafe", *book())
    places, position = Places(*book()).cut_at(*mark)
    text, chapters = book([f"A motto. {BODIES[0]}".replace("“", '"').upper(), BODIES[1]])
    assert text[: Places(text, chapters).offset_inside(places.place(position))].endswith("CAFÉ")


def test_progress_is_saved_and_search_stops_at_it(sample):
    assert "got is bachelor.”" in avatar_command("progress", "sample", WORDS).out
    view = open_view(Workspace.at().book("sample"), None, "default")
    assert view.position == view.story.end - 1 and view.begun_text.endswith("_bachelor_.”")
    found = json.loads(avatar_command("search", "sample", "bachelor or widower", "--json", "-k", "9").out)
    assert max(each["end"] for each in found) == view.read_to


@pytest.mark.parametrize("tokens", ["3000", "24000"])
def test_a_prompt_has_the_chapter_to_the_mark_and_nothing_made_of_it(
    sample, model_server, monkeypatch, tokens
):
    monkeypatch.setenv("AVATAR_CONTEXT_TOKENS", tokens)
    wren = avatar.load("Wren", at=WORDS, off=QUIET)
    wren.reply("What does Constable Dunnock need to close his report?")
    view, prompt = Controls(wren).view, "\n".join(model_server.prompts)
    assert max(each.end for each in wren.sources) == view.read_to
    assert "close my report" in prompt and "widower" not in prompt
    assert wren.profile == avatar.load("Wren", at=view.position).profile
    later = [note.text for row in view.story.notes if row.chapter > view.position for note in row.notes]
    assert later and not any(each in prompt for each in later)
    shown = Retriever(view, Controls(wren).session.search, None).latest(300)
    assert shown and not any("Dunnock: " in each.shown for each in shown)


def test_a_name_counts_as_met_from_where_it_is_printed(sample):
    files = Workspace.at().book("sample")
    story = open_view(files, 0, "default").story
    first = story.text.index("Josiah", story.chapters[0].start)
    bookmark = Bookmark(files, "default")
    before, after = (View(story, *bookmark.mark_at(first + n)) for n in (-1, 6))
    assert before.position == after.position and {*after.newcomers.values()} - {
        *before.newcomers.values()
    } <= {"Josiah"}
    early = open_view(files, "8%", "default")
    assert "tabitha-wren" in early.newcomers and all(
        name in " ".join(early.begun_text.split()) for name in early.newcomers.values()
    )
    assert before.later_people("Ask Josiah.") == ["Josiah"] and not after.later_people("Ask Josiah.")


def test_newcomers_talk_and_are_played_under_their_printed_names(sample, model_server):
    wren = avatar.load("Wren", at="12%", off=QUIET)
    assert wren.name == wren.profile.name == "Miss Tabitha Wren"
    assert avatar.scene("Wren", role="Ned", at="12%").role_described == "You are Ned Farthing."
    assert "nobody" in avatar.scene("Wren", role="Ned", at="4%").role_described


def test_talk_at_a_mark_is_not_recalled_before_it(sample, model_server):
    avatar.load("Wren", at=WORDS, off=QUIET).reply("I think that he is a zebra.")
    for at, recalls in ("a sound of heavy breathing on the stairs", False), (WORDS, True), ("end", True):
        avatar.load("Wren", at=at, off=QUIET).reply("Do you recall what I think that he is?")
        assert ("zebra" in model_server.prompts[-1]) == recalls


def test_a_scene_resumes_at_its_mark(sample, model_server):
    scene = avatar.scene("Wren", role="Ned", at=WORDS)
    scene.say("Good morning, miss.")
    resumed = avatar.resume(scene.name)
    resumed.say("What does Dunnock need to close his report?")
    assert (
        max(each.end for each in resumed.transcript[-1].sources)
        == open_view(Workspace.at().book("sample"), WORDS, "default").read_to
    )
