"""Names that are settled in context, people with no name, and who tells what."""

import pytest

TALK = '"Good day," said {0}. ¶ "And to you," said {1}. ¶ '


def speakers(dialogue):
    return [line.speaker for line in dialogue.lines]


def cast(dialogue):
    return {one.name: one for one in dialogue.characters}


@pytest.mark.parametrize(
    "explained",
    [
        "Hugh Marsh, whom the village called Badger, came in.",
        "Hugh Marsh (better known as Badger) came in.",
        "Hugh Marsh came in. Everybody called him Badger.",
        '"Call me Badger," said Hugh Marsh.',
    ],
)
def test_a_nickname_that_the_book_explains(read, explained):
    dialogue = read(f"{explained} ¶ " + TALK.format("Badger", "Ada"), TALK.format("Hugh", "Ada"))
    assert speakers(dialogue)[-4:] == ["Hugh Marsh", "Ada"] * 2


def test_calling_somebody_is_not_naming_them(read):
    dialogue = read(
        "Hugh Marsh, who called Owen, came in. ¶ " + TALK.format("Owen", "Ada") + TALK.format("Hugh", "Ada")
    )
    assert {"Hugh Marsh", "Owen", "Ada"} == set(cast(dialogue))


def test_a_disguise_is_one_person_only_from_the_chapter_that_reveals_it(read):
    dialogue = read(
        TALK.format("Hugh Marsh", "Ada") * 3,
        TALK.format("Captain Grey", "Ada"),
        "Captain Grey was none other than Hugh Marsh. ¶ " + TALK.format("Captain Grey", "Ada"),
    )
    assert speakers(dialogue)[-4::2] == ["Captain Grey", "Hugh Marsh"]
    grey, hugh = cast(dialogue)["Captain Grey"], cast(dialogue)["Hugh Marsh"]
    assert (grey.same_as, grey.same_from) == ("Hugh Marsh", 3)
    assert {alias.text: alias.first_chapter for alias in hugh.aliases}["Captain Grey"] == 3


def test_a_shared_name_goes_to_the_one_who_is_there(read):
    def scene(sister):
        return (
            f"{sister} Hale came in. {sister} sat down. ¶ "
            + TALK.format("Miss Hale", "Owen") * 2
            + f"{sister} left."
        )

    dialogue = read(scene("Ada"), scene("Clara"), scene("Ada"))
    assert speakers(dialogue)[::4] == ["Ada Hale", "Clara Hale", "Ada Hale"]


def test_a_narrators_father_speaks_and_a_name_in_passing_does_not(read):
    dialogue = read(
        "Sir Isaac Newton is said to have liked apples. I did not.",
        '"Sit down, Owen," said my father. ¶ "Why?" I asked. ¶ "Because I say so." ¶ "Very well," I said.',
    )
    assert speakers(dialogue) == ["Owen's father", "Owen"] * 2


def test_a_being_with_no_name_is_one_person_and_narrates_its_tale(read):
    tale = " ¶ ".join(['"' + "I lay in the cold and I thought of the moon. " * 20] * 4) + '"'
    meeting = '"Hear me, Owen," said the {}. ¶ "No," I said. ¶ The ghost waited. The spectre sighed. ¶ '
    dialogue = read("".join(map(meeting.format, ("ghost", "phantom", "spectre", "wraith"))), tale, tale)
    assert set(speakers(dialogue)) == {"the ghost", "Owen"}
    assert (cast(dialogue)["the ghost"].narrates, cast(dialogue)["Owen"].narrates) == ([2, 3], [1])


@pytest.mark.parametrize("in_title", [True, False])
def test_narrators_who_are_named_at_the_head_of_a_chapter(read, in_title):
    def told(by, other):
        return f"{by} ¶ " * (not in_title) + f'I came in. ¶ "Late," {other} said. ¶ "I know," I said.'

    titles = ["Chapter 1: Ada", "Chapter 2: Owen"] if in_title else None
    assert speakers(read(told("Ada", "Owen"), told("Owen", "Ada"), titles=titles)) == [
        "Owen",
        "Ada",
        "Ada",
        "Owen",
    ]


def test_a_letter_is_its_writers(read):
    letter = '"My dear Owen, ¶ "The mill is sold. ¶ "We leave on Monday. ¶ "Ada Hale."'
    dialogue = read(TALK.format("Owen", "Hugh") + f"Hugh opened it. ¶ {letter}", TALK.format("Ada", "Hugh"))
    assert speakers(dialogue)[2:6] == ["Ada Hale"] * 4


@pytest.mark.parametrize("label", ["{}: ", "{}. ", "{}.\n", "_{}_ (rising): "])
def test_a_play(read, label):
    lines = [
        ("ADA", "Who is there? [_She rises._] Speak."),
        ("FIRST GUARD", "A friend."),
        ("MRS. WREN", "No."),
    ] * 2
    dialogue = read("(A mill.) ¶ " + " ¶ ".join(label.format(name) + said for name, said in lines))
    assert [(line.speaker, line.text) for line in dialogue.lines][:4] == [
        ("Ada", "Who is there?"),
        ("Ada", "Speak."),
        ("First Guard", "A friend."),
        ("Mrs. Wren", "No."),
    ]


def test_words_that_are_nobody(read):
    text = "Everybody laughed. Everybody looked. ¶ " + TALK.format("Kitty", "Mrs. Finch") * 5
    assert set(cast(read(text + "By the end of June Kitty had written to Mrs. F. twice."))) == {
        "Kitty",
        "Mrs. Finch",
    }


def test_a_paper_is_by_the_one_who_declares_it(read):
    paper = (
        " ¶ ".join(['"I, Ada Hale, write this.'] + ['"' + "I lay in the cold and I wept. " * 25] * 4) + '"'
    )
    dialogue = read(TALK.format("Ada Hale", "Owen") + TALK.format("Hugh", "Owen") * 3, paper)
    assert set(speakers(dialogue)[8:]) == {"Ada Hale"}


def test_one_who_is_called_by_his_trade_is_not_taken_for_a_guest(read):
    talk = '"Landlord, a bed," said Owen. ¶ "No," said the landlord. ¶ Hugh sat. Hugh smoked. ¶ '
    dialogue = read(talk * 6 + TALK.format("Hugh", "Owen"))
    assert speakers(dialogue)[1:12:2] == ["the landlord"] * 6


@pytest.mark.parametrize(
    "tag", ["said a thin, sour voice", "asked a high but steady voice", "cried a dozen voices"]
)
def test_a_voice_is_not_a_character(read, tag):
    assert set(cast(read(TALK.format("Owen", "Ada") + f'"Who is there?" {tag}.'))) == {"Owen", "Ada"}
