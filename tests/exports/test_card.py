import base64
import json
import re

import pytest
from PIL import Image
from standins.command import avatar_command
from standins.workspaces import forget_step, save_profile

from avatar import AvatarError
from avatar.export import card_json
from avatar.export.lore import described
from avatar.schemas.dialogue import Line
from avatar.schemas.profile import Profile
from avatar.story.view import Story, View
from avatar.text.prose import words

STRINGS = """name description personality scenario first_mes mes_example creator_notes system_prompt
    post_history_instructions creator character_version"""


def card(*options):
    return json.loads(avatar_command("export", "Wren", "--format", "card", "-o", "-", *options).out)


def lore(position):
    return {each["comment"]: each for each in card("--at", position)["data"]["character_book"]["entries"]}


@pytest.mark.parametrize("position", [0, 5])
@pytest.mark.parametrize(("spec", "version"), [("v2", "2.0"), ("v3", "3.0")])
def test_a_card_has_what_importers_require(sample, spec, version, position):
    made = card("--spec", spec, "--at", position)
    data, entries = made["data"], made["data"]["character_book"]["entries"]
    assert (made["spec"], made["spec_version"]) == (f"chara_card_{spec}", version)
    assert all(isinstance(data[field], str) for field in STRINGS.split())
    assert "Wren" in data["name"] and data["first_mes"] and not data["system_prompt"]
    assert all(isinstance(each, list) for each in (data["tags"], data["alternate_greetings"], entries))
    assert data["extensions"]["world"] == data["character_book"]["name"]
    assert ("group_only_greetings" in data) == (spec == "v3")
    assert len({entry["id"] for entry in entries}) == len(entries) and bool(entries) == bool(position)
    for entry in entries:
        assert entry["keys"] and entry["content"] and entry["enabled"] is True
        assert {"extensions", "insertion_order"} <= set(entry) and ("use_regex" in entry) == (spec == "v3")


@pytest.mark.parametrize(("options", "chunks"), [((), {"chara", "ccv3"}), (("--spec", "v2"), {"chara"})])
def test_a_png_is_a_picture_that_carries_the_cards(sample, options, chunks):
    avatar_command("export", "Wren", "--format", "card", "-o", sample / "new" / "wren.PNG", *options)
    with Image.open(sample / "new" / "wren.PNG") as picture:
        assert picture.getpixel((0, 0)) != picture.getpixel((200, 235))
        assert set(picture.text) == chunks
        for keyword, text in picture.text.items():
            assert json.loads(base64.b64decode(text)) == card("--spec", "v3" if keyword == "ccv3" else "v2")


def test_examples_are_real_lines(book):
    data, lines = card()["data"], book.read(Line)
    hers, others = (
        " ".join(
            word
            for line in lines
            if (line.speaker_id == book.profiled()[0]) == mine
            for word in words(line.text)
        )
        for mine in (True, False)
    )
    examples = re.findall(r"<START>\n{{user}}: (.+)\n{{char}}: (.+)", data["mes_example"])
    assert len(examples) == data["mes_example"].count("<START>") >= 4
    for remark, answer in examples:
        assert " ".join(words(remark)) in others and " ".join(words(answer)) in hers
        assert not answer.endswith(",")


def test_the_model_writes_the_greetings_once_and_knows_nothing_of_the_user(book, model_server):
    avatar_command("chat", "Wren", "--at", 2, "--message", "I like green tea. My dog is called Pip.")
    model_server.requests.clear()
    model_server.queue("Come in.", "Josiah Holt did it.", "Sit down.", "Good day.")
    data = card("--at", 2)["data"]
    scenes = [each.split("\n\n") for each in (data["first_mes"], *data["alternate_greetings"])]
    assert [greeting for _, greeting in scenes] == ["Come in.", "Sit down.", "Good day."]
    assert card("--at", 2)["data"] == data and len(model_server.requests) == 4
    assert not re.search("Pip|green tea", " ".join(model_server.prompts))
    assert data["scenario"] != card("--at", 5)["data"]["scenario"]


def test_the_lorebook_grows_with_the_story(shipped):
    assert {"Ned Farthing", "Saltmarket"} <= set(lore(1)) and "Lucy" not in lore(2)
    assert not any("Wren" in title for title in lore(5))
    [holt] = [entry for entry in lore(3).values() if "Holt" in entry["keys"]]
    assert "stopped the clock" in holt["content"] and "Grandfather of Lucy" in holt["content"]


def test_a_shipped_reading_makes_a_whole_card_with_no_model(shipped, spoilers):
    for position in range(6):
        assert spoilers(json.dumps(card("--at", position), ensure_ascii=False), position) == []
    data = card("--at", 1)["data"]
    assert "clockmaker" in data["description"] and "Ned Farthing (apprentice)" in data["description"]
    assert "When someone blames" in data["personality"] and "Wednesday" in data["scenario"]
    assert "Nothing stops without a reason" in data["first_mes"] and data["alternate_greetings"]


def test_the_readers_line_on_someone_is_kept_from_those_who_know_less(shipped):
    view = View(Story(shipped), 3)
    holt = next(each.name for each in view.story.cast if "Holt" in each.name)
    wren, pounce = (next(e.name for e in view.story.cast if name in e.name) for name in ("Wren", "Pounce"))
    assert "stopped the clock" in described(view, wren, holt)
    assert described(view, pounce, holt) == ""


def test_a_character_with_no_arc_or_relationships_has_a_lorebook(book):
    bare = book.profile(book.profiled()[0]).model_copy(
        update={"relationships": [], "snapshots": [], "big_five": {}}
    )
    save_profile(book, bare)
    forget_step(book, "facts")
    content = lore(1)["Ned Farthing"]["content"]
    assert "Ned Farthing" in content and len(content.split()) > 12


def test_macros_in_the_book_stay_text(odd):
    text = json.dumps(card("--at", 1), ensure_ascii=False)
    assert all(each in text for each in ("‹START› of it", "shut ｛｛user｝｝ in", "The ｛｛char｝｝"))
    assert "From the story" in lore(1)["Ned Farthing"]["content"], "with no reading, too"
    ours = r"<START>\\n{{user}}: |\\n{{char}}: |(\*|upon |Then ){{char}}|\"scenario\": .*?\","
    assert not re.search(r"{{|<\w", re.sub(ours, "", text))


def test_macros_in_a_reading_or_a_greeting_stay_text(shipped):
    view = View(Story(shipped), 3)
    plain = view.profile(shipped.profile(shipped.profiled()[0])).model_dump_json()
    profile = Profile.model_validate_json(plain.replace("Miss Wren", "{{roll:d6}} <b>"))
    for greetings in ([], ["{{roll:d6}} <b>"]):
        text = card_json(view, profile, "v2", greetings)
        assert "｛｛roll:d6｝｝ ‹b›" in text and not re.search("{{roll|<b>", text)


@pytest.mark.parametrize(
    ("kind", "name", "more", "message"),
    [
        ("card", "wren.jpg", (), "json or .png"),
        ("soul", ".", (), "is a folder.*SOUL.md"),
        ("soul", "SOUL.md", ("--spec", "v3"), "version of a card"),
        ("card", "wren.json", ("--at", "9"), "no position 9"),
    ],
)
def test_a_bad_request_writes_nothing(sample, kind, name, more, message):
    before = set(sample.iterdir())
    with pytest.raises(AvatarError, match=message):
        avatar_command("export", "Wren", "--format", kind, "-o", sample / name, *more)
    assert set(sample.iterdir()) == before
