"""Scenes: whom the user plays, what is saved, and what must not be."""

import json

import pytest
from standins.command import avatar_command
from standins.facts import REFLECTION

import avatar
from avatar import AvatarError
from avatar.memory.editing import erase_book
from avatar.store.users import UserStore
from avatar.store.workspace import Workspace
from avatar.story.view import Story, View

SETTING = "The workshop, in a gale"


@pytest.fixture
def model(sample, model_server, monkeypatch):
    monkeypatch.setenv("AVATAR_OFF", "recall rules")
    model_server.asides.append(REFLECTION)
    return model_server


def store():
    return UserStore(Workspace.at().users, "default")


def on_disk():
    return b"".join(path.read_bytes() for path in store().folder.rglob("*") if path.is_file())


def block(model):
    return model.bodies[-1]["messages"][0]["content"].partition("## The scene")[2]


def test_a_scene_is_saved_listed_and_resumed(model):
    command = ["chat", "Wren", "--as", "Ned", "--scene", SETTING, "--at", 2, "--message"]
    model.queue("*I look up.* Shut the door.", "Then sit down.", "Good night.")
    assert avatar_command(*command, "*knocks* It is I.").out == "*I look up.* Shut the door.\n"
    assert SETTING in block(model) and "The visitor is Ned Farthing" in block(model)
    assert "stranger" not in model.prompts[-1]
    avatar_command(*command, "I am wet through.")
    [listed] = json.loads(avatar_command("scenes", "list", "--json").out)
    assert (listed["name"], listed["as"], listed["lines"]) == ("wren-farthing", "Ned", 4)

    avatar_command("progress", "sample", 5)
    resumed = avatar.resume("wren-farthing")
    assert resumed.positions == [2] and resumed.say("Good night.")[0].text == "Good night."
    assert [each["content"] for each in model.bodies[-1]["messages"][-3:-1]] == [
        "I am wet through.",
        "Then sit down.",
    ]
    assert "Ned: I am wet through." in avatar_command("scenes", "show", "wren-farthing").out
    avatar_command(*command, "Once more.", "--new")
    assert "wet through" not in model.prompts[-1]
    assert [each.name for each in avatar.scenes()] == ["wren-farthing-2", "wren-farthing"]
    assert avatar.scenes(user="another") == []


@pytest.mark.parametrize("play", [{"role": "Ned"}, {"setting": SETTING}])
@pytest.mark.parametrize("cast", [["Wren"], ["Wren@1", "Wren@5"]])
def test_nothing_passes_between_a_scene_and_the_real_user(model, cast, play):
    avatar.load("Wren", at=1).reply("My cat is called Tom. I prefer rhyming answers.")
    before = [store().db.read(f"SELECT * FROM {each}") for each in ("turns", "memories", "moods")]
    avatar.scene(cast, **play).say("My dog is called Pip. What is my cat called?")
    assert "Tom" not in model.prompts[-1] and "rhyming" not in model.prompts[-1]
    assert [store().db.read(f"SELECT * FROM {each}") for each in ("turns", "memories", "moods")] == before
    avatar.load("Wren").reply("What is my dog called?")
    assert "Pip" not in model.prompts[-1]


def test_a_later_person_is_played_just_as_an_invented_one_is(model):
    shown = set()
    for role in ("Josiah Holt", "josiah-holt", "Quentin Blake"):
        said = avatar_command("chat", "Wren@2", "--as", role, "--name", role, "--message", "Good day.")
        shown.add((said.err.replace("'", "") + model.prompts[-1]).replace(role, ""))
    assert len(shown) == 1


def test_the_character_is_told_what_the_other_knows(model):
    view = View(Story(Workspace.at().book("sample")), 3)
    notes = [note for _, note in view.notes_known_to("Tabitha Wren")]
    avatar.scene("Wren", role="Pounce", at=3).say("Well?")
    shared, _, kept_back = block(model).partition("does not know the following")
    him = avatar.who("sample", "Pounce", at=3).name
    knows = [
        {note.known_to(him, 3) != "unaware" for note in notes if note.text in part}
        for part in (shared, kept_back)
    ]
    assert knows == [{True}, {False}]


def test_a_group_chat_is_saved_and_an_erased_fact_leaves_it(model):
    model.queue("What a name for a hound.", "Quite so.")
    group = avatar.group(["Wren@1", "Wren@5"], name="저녁")
    group.say("Wren@5, good day. My dog is called Pipkin.")
    avatar_command("chat", "--resume", "저녁", "--turns", 1)
    assert "What a name for a hound." in model.prompts[-1] and len(group.transcript) == 3
    while facts := json.loads(avatar_command("memory", "list", "--json").out):
        avatar_command("memory", "erase", facts[0]["number"])
    assert b"Pipkin" not in on_disk() and b"hound" not in on_disk()
    assert group.transcript[0].text == "Wren@5, good day."


@pytest.mark.parametrize("how", ["by name", "with the book"])
def test_secrets_are_masked_and_a_scene_is_erased(model, how):
    scene = avatar.scene("Wren", setting="A marzipan shop. My password is hunter2.", name="shop")
    scene.say("My password is swordfish9. Some gingerbread, please.")
    assert not [
        word for word in ("hunter2", "swordfish9") if word.encode() in on_disk() or word in model.prompts[-1]
    ]
    assert b"gingerbread" in on_disk()
    if how == "by name":
        avatar_command("scenes", "erase", "shop")
    else:
        erase_book(store(), "sample")
    assert b"marzipan" not in on_disk() and b"gingerbread" not in on_disk()
    assert scene.transcript == [] == avatar.scenes()


def test_two_that_start_together_stay_apart(model):
    first, second = (avatar.scene("Wren", role="Ned") for _ in range(2))
    first.say("One.")
    second.say("Two.")
    assert first.name != second.name and len(first.transcript) == len(second.transcript) == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["Wren", "--as", "Miss Wren"], "in the scene already"),
        (["Wren", "--as", " "], "is empty"),
        (["Wren", "--scene", "A gale. " * 9000], "too long"),
        (["Wren", "--name", "x"], "Add --as"),
        (["Wren", "--as", "Pounce", "--name", "taken"], "already"),
        (["Wren", "--resume", "taken"], "alone"),
        (["--resume", "taken", "--turns", 2], "nobody else"),
        (["--resume", "nothing"], "no scene called"),
    ],
)
def test_a_bad_scene(model, arguments, cause):
    avatar.scene("Wren", role="Ned", name="taken").say("Good day.")
    with pytest.raises(AvatarError, match=cause):
        avatar_command("chat", *arguments, "--message", "Good day.")
    assert [each.lines for each in avatar.scenes()] == [2]


def test_someone_who_gives_a_name_is_not_called_a_stranger(model):
    avatar.load("Wren").reply("It is I, Ned.")
    assert "stranger" not in model.prompts[-1]
