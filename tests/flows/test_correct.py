"""Corrections from the command line, as far as the chat."""

import pytest
from standins.command import avatar_command
from standins.pipeline import run_stages
from standins.workspaces import tables_of

import avatar
from avatar import AvatarError
from avatar.extractors.dialogue import read_dialogue
from avatar.flows import editing
from avatar.flows.editing import correct
from avatar.schemas.corrections import Merge, Rename
from avatar.schemas.dialogue import Character, Line
from avatar.store.anchors import Anchors
from avatar.store.corrections import read_corrections
from avatar.store.readings import Readings
from avatar.store.revision import Revision
from avatar.store.workspace import Workspace
from avatar.story.view import Story, View


def speaker_of(words):
    return next(line.speaker for line in Story(Workspace.at().book("sample")).lines if words in line.text)


def test_a_line_is_corrected_in_an_open_chat_and_undone(sample, model_server, monkeypatch):
    monkeypatch.setenv("AVATAR_CONTEXT_TOKENS", "24000")  # a small model gets notes, and no lines
    before, wren = tables_of(sample), avatar.load("Wren", off=["reflection"])
    wren.reply("Good day.")
    model_server.requests.clear()
    avatar_command("correct", "line", "sample", "as stiff as a kipper", "Ned", "--chapter", 2)
    assert not model_server.requests, "a correction asks the model nothing"
    wren.reply("Who said that it was as stiff as a kipper?")
    assert "Ned Farthing: " in next(each for each in model_server.prompts[-1].split("\n") if "kipper" in each)
    assert "Good day." in model_server.prompts[-1]
    assert "1. [[line]]" in avatar_command("correct", "list", "sample").out

    assert "dialogues" not in run_stages("sample", until="index")
    avatar_command("correct", "undo", "sample")
    assert tables_of(sample) == before


def test_someone_who_is_absent_does_not_know_the_scene(sample, model_server):
    def is_present():
        scenes = Story(Workspace.at().book("sample")).scenes
        return any("Tabitha Wren" in scene.present for scene in scenes if scene.chapter == 2)

    assert is_present()
    avatar_command("correct", "presence", "sample", "Wren", "--chapter", 2, "--absent")
    assert not is_present()
    wren = avatar.load("Wren", at=2)
    wren.reply("What was as stiff as a kipper?")
    assert 2 not in {source.chapter for source in wren.sources}


def test_a_merge_from_a_chapter_spoils_nothing(sample):
    avatar_command("correct", "merge", "sample", "Ned", "Mrs. Gammage", "--from", 4)
    assert avatar.who("sample", "Mrs. Gammage", at=3).name == "Mrs. Gammage"
    assert "Gammage" not in " ".join(avatar.who("sample", "Ned", at=3).aliases)
    assert avatar.who("sample", "Mrs. Gammage", at=4).name == "Ned Farthing"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["line", "sample", "no such words", "Ned", "--chapter", 2], "no line of chapter 2"),
        (["line", "sample", "kipper", "Nedd", "--chapter", 2], "Did you mean"),
        (["name", "sample", "Ned", "Wren", "--chapters", "3-1"], "Write it as"),
        (["presence", "sample", "Ned", "--chapter", 9], "no such chapter"),
        (["rename", "sample", "kipper", "Kip"], "not in the cast"),
        (["undo", "sample"], "no such correction"),
    ],
)
def test_a_bad_correction_is_not_kept(sample, arguments, cause):
    with pytest.raises(AvatarError, match=cause):
        avatar_command("correct", *arguments)
    assert "no corrections" in avatar_command("correct", "list", "sample").err
    assert speaker_of("kipper") == "Mrs. Gammage"


def test_a_kill_leaves_the_notes_and_the_rerun_files_the_correction_once(sample, monkeypatch):
    arguments = ("correct", "line", "sample", "as stiff as a kipper", "Ned", "--chapter", 2)
    recap, real = avatar.recap("sample", llm="none"), Revision.save
    for saves in (0, 1):

        def save(revision, saves=saves):
            if saves:
                real(revision)
            raise SystemExit(137)

        with monkeypatch.context() as patch, pytest.raises(AvatarError):
            patch.setattr(Revision, "save", save)
            avatar_command(*arguments)
        assert avatar.recap("sample", llm="none") == recap
    avatar_command(*arguments)
    assert avatar_command("correct", "list", "sample").out.count("[[line]]") == 1
    assert speaker_of("kipper") == "Ned Farthing"


def test_a_rename_to_a_later_name_shows_from_the_readers_place(sample):
    def names(at):
        return {each.name for each in View(Story(Workspace.at().book("sample")), at).cast}

    assert "Captain Josiah Holt" in names(5) - names(2)
    avatar_command("progress", "sample", 2)
    avatar_command("correct", "rename", "sample", "Ned", "Captain Josiah Holt")
    assert "Captain Josiah Holt" in names(2) - names(1)


@pytest.mark.parametrize(("who", "to"), [("Ned Farthing", "Mrs. Gammage"), ("Mrs. Gammage", "Ned Farthing")])
def test_a_disguise_and_its_wearer_may_take_each_others_name(sample, who, to):
    files = Workspace.at().book("sample")
    correct(files, Merge(names=["Ned Farthing", "Mrs. Gammage"], from_chapter=4))
    correct(files, Rename(name=who, to=to, from_chapter=3))
    names = {each.name for each in View(Story(files), 3).cast}
    assert to in names
    assert who not in names


@pytest.mark.parametrize("since", [[], ["--from", 3]])
def test_a_merge_keeps_the_profile_until_it_is_undone(sample, since):
    files = Workspace.at().book("sample")
    values = files.profile("tabitha-wren").values
    avatar_command("correct", "merge", "sample", "Ned", "Wren", *since)
    assert avatar.load("Ned", llm="none").profile.values
    avatar_command("correct", "undo", "sample")
    assert files.profiled() == ["tabitha-wren"]
    assert files.profile("tabitha-wren").values == values


def test_what_is_kept_between_corrections_changes_no_result(sample):
    files = Workspace.at().book("sample")
    editing.get_ready(files)
    for correction in (Rename(name="Ned", to="Edward"), Merge(names=["Pounce", "Dunnock"])):
        correct(files, correction)
        afresh = read_dialogue(
            files.book(), read_corrections(files), files.read(Character), reading_of(files)
        )
        assert files.read(Line) == afresh.lines


def reading_of(files):
    return Readings(files).load(Anchors(files.text(), files.book().chapters))
