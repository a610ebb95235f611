import base64
import json
import re

import pytest
from PIL import Image
from standins.command import avatar_command
from standins.workspaces import forget_step, save_profile

from avatar import AvatarError
from avatar.schemas.dialogue import Line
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
    assert [data["first_mes"], *data["alternate_greetings"]] == ["Come in.", "Sit down.", "Good day."]
    assert card("--at", 2)["data"] == data and len(model_server.requests) == 4
    assert not re.search("Pip|green tea", " ".join(model_server.prompts))
    assert data["scenario"] != card("--at", 5)["data"]["scenario"]


def test_the_lorebook_grows_with_the_story(sample):
    assert {"Ned Farthing", "Tower Lane"} <= set(lore(1))
    assert not any("Wren" in title for title in lore(5))
    [holt] = [entry for entry in lore(3).values() if "Holt" in entry["keys"]]
    assert "has met" in holt["content"] and "only heard of" in lore(3)["Lucy"]["content"]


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
    assert all(each in text for each in ("‹START› of it", "｛｛random:a,b｝｝ ‹USER›", "The ｛｛char｝｝"))
    ours = r"<START>\\n{{user}}: |\\n{{char}}: |\*{{char}} turns|\"scenario\": .*?\","
    assert not re.search(r"{{|<\w", re.sub(ours, "", text))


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
