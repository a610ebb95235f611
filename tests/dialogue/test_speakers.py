import pytest

from avatar.schemas.dialogue import CONFIDENT


@pytest.mark.parametrize(
    ("text", "speakers"),
    [
        ("“Café,” said Zoë.", ["Zoë"]),
        ('"Is it far?" Martha demanded. ¶ "A mile," said Owen.', ["Martha", "Owen"]),
        (
            (
                'Silas Wren, the ferryman, said: "The ice is thin. ¶ "We go round," he added. ¶ '
                '"So be it," said Ada.'
            ),
            ["Silas Wren", "Silas Wren", "Ada"],
        ),
        ("‘I can’t mend the boys’ kites,’ said Ada. ‘’Tis too late.’", ["Ada", "Ada"]),
        ('"Sit," said Owen. ¶ Ada, turning from Owen to the window, said, "No."', ["Owen", "Ada"]),
        (
            'Ada met Owen. Ada smiled and Owen frowned. ¶ "Late," he said. ¶ "Early," she said.',
            ["Owen", "Ada"],
        ),
        (
            '"Is it far?" asked Ada. ¶ "A mile," said Owen. ¶ "Uphill?" ¶ "Mostly." ¶ "And wet?" ¶ "Very."',
            ["Ada", "Owen"] * 3,
        ),
        (
            (
                '"Tea?" asked Ada. ¶ "Yes," said Owen. ¶ "No," said Hugh. ¶ '
                '"Why not, Hugh?" asked Ada. ¶ "It is cold."'
            ),
            ["Ada", "Owen", "Hugh", "Ada", "Hugh"],
        ),
        ('Ada knocked. ¶ "We are shut," said the landlord. ¶ "Please," said Ada.', ["the landlord", "Ada"]),
        ('"And then?" asked Ada. ¶ "\'Run,\' said Hugh, and I ran," said Owen.', ["Ada", "Owen"]),
    ],
)
def test_speakers(read, text, speakers):
    assert [line.speaker for line in read(text).lines] == speakers


def test_a_listener_or_bystander_is_not_the_speaker(read):
    first, second = read(
        'Edwin barred the door. "Quick," he said to Clara. ¶ "Wait!" a voice called, and Clara turned.'
    ).lines
    assert (first.speaker, first.addressees) == ("Edwin", ["Clara"])
    assert (second.speaker, second.speaker_id, second.confidence) == (None, None, 0)


def test_a_speech_over_two_paragraphs_is_one_turn(read):
    lines = read('Owen said: "It rains. ¶ "It pours," he added. ¶ "So it does," said Ada.').lines
    assert [line.turn for line in lines] == [0, 0, 1]


def test_a_named_tag_is_surer_than_a_guess_among_three(read):
    lines = read(
        'Ada, Owen and Hugh sat down. ¶ "Well." ¶ Night fell on the town. ¶ "Good night," said Hugh.'
    ).lines
    assert lines[0].confidence < CONFIDENT < lines[1].confidence
    assert [line.method for line in lines] in (["context", "named tag"], ["unknown", "named tag"])


def test_a_line_with_nobody_near_has_no_speaker(read):
    assert [line.speaker for line in read('"Who is there?"').lines] == [None]


def test_the_owner_in_a_tag_speaks_only_if_what_they_own_cannot(read):
    dialogue = read(
        '"Sit," said Ada. ¶ "I will not," cried Ada\'s nephew. ¶ "Then stand," was Ada\'s answer.'
    )
    first, second, third = (line.speaker for line in dialogue.lines)
    assert first == third == "Ada" != second


def test_a_narrator_is_never_said_he(read):
    talk = '"Sit down," said Hugh. ¶ "Thank you, Hugh," said I. I took my seat, and I lit my pipe. ¶ '
    lines = read(
        talk * 3 + '"And the mill?" said Hugh. ¶ "It is sold," said he. ¶ "To whom?" said Hugh.'
    ).lines
    narrator = lines[1].speaker
    assert narrator
    assert lines[-2].speaker != narrator
