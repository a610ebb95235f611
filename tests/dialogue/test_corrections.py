import re

import pytest

from avatar.schemas.corrections import KINDS, TEMPLATE, Corrections, parse_corrections
from avatar.schemas.errors import AvatarError

CHAPTERS = (
    (
        'Hugh Marsh came in. ¶ "Sit," said Hugh. ¶ "Thanks," said Ada Hale. ¶ '
        '"Tea?" asked Mr. Marsh. ¶ "No," I said.'
    ),
    '"Go," said Mrs. Wren. ¶ "Yes," said Mr. Marsh. ¶ "Wait," I said.',
)
MERGE = '[[merge]]\nnames = ["Ada Hale", "mrs wren"]\n'
RENAME = '[[rename]]\nname = "Hugh"\nto = "Uncle Hugh"\n'
SPLIT = '[[split]]\naliases = ["Mr. Marsh"]\nname = "Old Marsh"\n'


def ids(dialogue):
    return {one.name: one.character_id for one in dialogue.characters}


def speakers(dialogue):
    return [line.speaker for line in dialogue.lines]


@pytest.fixture(scope="module")
def before(read):
    return read(*CHAPTERS)


def test_reading_again_changes_nothing(read, before):
    assert read(*CHAPTERS, previous=before.characters) == before


@pytest.mark.parametrize("remembered", [True, False])
def test_a_rename_keeps_the_id(read, before, remembered):
    after = read(*CHAPTERS, corrections=RENAME, previous=before.characters if remembered else ())
    assert ids(after)["Uncle Hugh"] == ids(before)["Hugh Marsh"] == "hugh-marsh"
    assert speakers(after).count("Uncle Hugh") == 3


def test_a_merge_records_the_absorbed_id_and_can_be_undone(read, before):
    merged = read(*CHAPTERS, corrections=MERGE, previous=before.characters)
    again = read(*CHAPTERS, corrections=MERGE, previous=merged.characters)
    ada = next(one for one in again.characters if one.name == "Ada Hale")
    assert (ada.character_id, ada.former_ids, ada.lines) == ("ada-hale", ["mrs-wren"], 2)
    assert read(*CHAPTERS, previous=again.characters) == before


def test_a_split_leaves_the_id_with_the_rest(read, before):
    after = read(*CHAPTERS, corrections=SPLIT + "chapters = [2]", previous=before.characters)
    assert (speakers(after)[2], speakers(after)[5]) == ("Hugh Marsh", "Old Marsh")
    assert (ids(after)["Hugh Marsh"], ids(after)["Old Marsh"]) == ("hugh-marsh", "old-marsh")


def test_an_id_outlasts_a_fuller_name_in_a_new_edition(read):
    old = read('"Go," said Mr. Marsh.')
    assert ids(read('Hugh Marsh rose. ¶ "Go," said Mr. Marsh.', previous=old.characters)) == {
        "Hugh Marsh": "mr-marsh"
    }


def test_ids_are_safe_file_names(read):
    assert sorted(
        ids(read('"Go," said Zoë. ¶ "Hm," said Ælfric. ¶ "No," said Con. ¶ "Да," said Иван.')).values()
    ) == [
        "aelfric",
        "con-2",
        "zoe",
        "иван",
    ]


def test_narrators_for_the_book_and_for_a_chapter(read, before):
    corrections = (
        '[[narrator]]\nname = "Owen Pell"\nnew = true\n[[narrator]]\nname = "Ada Hale"\nchapters = [2]'
    )
    after = read(*CHAPTERS, corrections=corrections, previous=before.characters)
    assert (speakers(after)[3], speakers(after)[6]) == ("Owen Pell", "Ada Hale")
    assert ids(after)["Owen Pell"] == ids(before)["Narrator"]
    assert not after.warnings


def test_a_speech_or_a_run_of_lines_gets_another_speaker(read, before):
    line = '[[line]]\nchapter = 1\ntext = "thanks"\nspeaker = "Mrs. Wren"\n'
    one, run = (read(*CHAPTERS, corrections=line + more) for more in ("", 'until = "No"'))
    assert speakers(one) == [*speakers(before)[:1], "Mrs. Wren", *speakers(before)[2:]]
    assert (one.lines[1].confidence, one.lines[1].method) == (1, "corrected")
    assert speakers(run)[:5] == ["Hugh Marsh", *["Mrs. Wren"] * 4]


def test_a_name_means_another_in_some_chapters(read):
    after = read(*CHAPTERS, corrections='[[name]]\nalias = "Mr. Marsh"\nmeans = "Ada"\nchapters = [2]')
    assert (speakers(after)[2], speakers(after)[5]) == ("Hugh Marsh", "Ada Hale")


def test_a_correction_to_someone_who_proves_to_be_nobody_is_passed_over(read, before):
    after = read(*CHAPTERS, corrections='[[rename]]\nname = "Tea"\nto = "Mr. Tea"')
    assert speakers(after) == speakers(before) and "passed over" in after.warnings[0]


def test_an_id_from_an_earlier_cast_still_names_its_character(read, before):
    previous = [
        one.model_copy(update={"character_id": f"old-{n}"}) for n, one in enumerate(before.characters)
    ]
    after = read(*CHAPTERS, corrections='[[rename]]\nname = "old-0"\nto = "Uncle"', previous=previous)
    assert (after.characters[0].name, after.characters[0].character_id) == ("Uncle", "old-0")


def test_the_template_is_empty_and_its_examples_are_valid():
    assert parse_corrections(TEMPLATE) == Corrections()
    examples = parse_corrections(re.sub(r"(?m)^# (\[\[|\w+ = )", r"\1", TEMPLATE))
    assert {type(entry) for entry in examples.entries} == set(KINDS.values())


@pytest.mark.parametrize(
    ("corrections", "message"),
    [
        ("[[merge]\n", "not valid TOML"),
        ("format_version = 2", "Upgrade Avatar"),
        ('[[merg]]\nnames = ["a", "b"]', 'Did you mean "merge"'),
        ('[[merge]]\nname = ["a", "b"]', 'Did you mean "names"'),
        ('[merge]\nnames = ["a", "b"]', "double brackets"),
        ('[[merge]]\nnames = ["Ada Hale"]', "merge number 1 names"),
        ('[[rename]]\nname = "Hugh Marhs"\nto = "X"', 'Did you mean "Hugh Marsh"'),
        ('[[rename]]\nname = "Hugh"\nto = "ada hale"', "merge the two"),
        ('[[split]]\naliases = ["Mr. Mash"]', 'Did you mean "Mr. Marsh"'),
        ('[[line]]\nchapter = 1\ntext = "Farewell"\nspeaker = "Ada"', "no line of chapter 1"),
        ('[[narrator]]\nname = "Quentin"', "new = true"),
        ('[[narrator]]\nname = "Hugh"\nchapters = [3]', "from 1 to 2"),
    ],
)
def test_a_bad_correction_says_how_to_mend_it(read, corrections, message):
    with pytest.raises(AvatarError, match=message):
        read(*CHAPTERS, corrections=corrections)
