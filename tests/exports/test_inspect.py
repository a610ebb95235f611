import csv
import io
import json

import pandas as pd
import pytest
from standins.command import avatar_command
from standins.pipeline import run_stages
from standins.workspaces import save_profile, save_table

import avatar
from avatar import AvatarError
from avatar.console import printable
from avatar.inspection.merges import doubtful_merges
from avatar.inspection.spreadsheet import to_csv
from avatar.schemas.dialogue import Alias, Character, Dialogue, Line, Mention
from avatar.schemas.tables import TABLES


def inspect(*arguments):
    return json.loads(avatar_command("inspect", "sample", *arguments, "--json").out)


def test_the_health_report_agrees_with_the_tables(book):
    lines, health = pd.read_parquet(book.folder / "dialogues.parquet"), inspect()
    sure = lines.speaker.notna() & (lines.confidence >= 0.7)
    assert health["speech"] == {
        "lines": len(lines),
        "attributed": lines.speaker.count(),
        "confident": sure.sum(),
    }
    assert [each["speech"]["lines"] for each in health["chapters"]] == list(lines.groupby("chapter").size())
    shown = avatar_command("inspect", "sample").out
    assert "Chapters: 5" in shown and f"{sure.mean():.1%}" in shown and "front matter" in shown


def test_the_report_says_what_is_stale_or_absent(odd):
    save_profile(odd, odd.profile(odd.profiled()[0]).model_copy(update={"absent": {"big_five": "no model"}}))
    assert "Wren lacks big five (no model)" in avatar_command("inspect", "odd").out
    save_table(odd, Line, odd.read(Line)[:3])
    shown = avatar_command("inspect", "odd").out
    assert "out of date" in shown and "avatar ingest odd" in shown and "attributed" not in shown
    assert "out of date" in avatar_command("inspect", "odd", "dialogues").err


def test_a_long_unfinished_book_is_reported_briefly(home):
    chapters = (
        f"Chapter {n}\n\n{'The rain fell all day. ' * (900 if n == 7 else 90)}\n\n" for n in range(1, 21)
    )
    (home / "rain.txt").write_text("".join(chapters))
    run_stages(home / "rain.txt", book_id="rain", until="chapters", llm="none")
    shown = avatar_command("inspect", "rain").out
    assert (
        "Chapters: 20" in shown and "Chapter 7" in shown and "Chapter 12" not in shown and "not run" in shown
    )
    with pytest.raises(AvatarError, match="no dialogues table yet.*avatar ingest rain"):
        avatar.load_book().dialogues  # noqa: B018


def person(name, *aliases):
    known = [Alias(text=each, first_chapter=1) for each in (name, *aliases)]
    fixed = {"gender": "unknown", "first_chapter": 1, "lines": 5, "is_narrator": False}
    return Character(character_id=name, name=name, aliases=known, **fixed)


@pytest.mark.parametrize(
    ("cast", "reasons"),
    [
        ([person("Ada", "Miss Hale", "Ada Hale", "the girl"), person("Mrs. Hale")], []),
        ([person("Ada Hale", "Ada", "Polly")], ["joins names with no word in common: Ada Hale and Polly"]),
        ([person("Mr. Hale", "Mrs. Hale")], ["joins different titles: Mr. Hale and Mrs. Hale"]),
        ([person("Ada Hale", "Ada"), person("Ada")], ["is also called Ada, who is listed apart"]),
    ],
)
def test_doubtful_merges(cast, reasons):
    assert [
        each.reason for each in doubtful_merges(Dialogue(characters=cast, lines=[], mentions=[]))
    ] == reasons


@pytest.mark.parametrize(
    ("speaker", "text", "doubts"), [("Ada", "", 1), ("Owen", "", 0), ("Ada", "He said ‘", 0)]
)
def test_one_who_keeps_saying_their_own_name_is_doubtful(speaker, text, doubts):
    said = {"turn": 0, "text": text, "addressees": [], "confidence": 1, "method": "tag"}
    line = Line(chapter=1, start=0, end=50, speaker=speaker, speaker_id=speaker, **said)
    mentions = [
        Mention(chapter=1, start=n, end=n + 3, character_id="Ada", in_speech=True) for n in (9, 20, 30)
    ]
    assert (
        len(doubtful_merges(Dialogue(characters=[person("Ada")], lines=[line], mentions=mentions))) == doubts
    )


@pytest.mark.parametrize(
    ("conditions", "fits"),
    [
        (["chapter=3"], lambda line: line.chapter == 3),
        (["chapter >= 2", "start<9000"], lambda line: line.chapter >= 2 and line.start < 9000),
        (["speaker=ned farthing"], lambda line: line.speaker == "Ned Farthing"),
        (
            ["speaker!~wren", "text~can't"],
            lambda line: "Wren" not in (line.speaker or "") and "can’t" in line.text,
        ),
        (["addressees=Ned Farthing"], lambda line: "Ned Farthing" in line.addressees),
        (["addressees!="], lambda line: line.addressees),
        (["text~?"], lambda line: "?" in line.text),
    ],
)
def test_filters(book, conditions, fits):
    found = inspect("dialogues", *(f"--where={each}" for each in conditions))
    assert found and found == [line.model_dump() for line in book.read(Line) if fits(line)]


def test_columns_order_and_limit(book):
    starts = [{"start": line.start} for line in book.read(Line)]
    assert inspect("dialogues", "--columns", "start", "--sort", "-start", "--limit", 2) == starts[:-3:-1]
    assert len(inspect("snapshots", "--where", "emotions.joy>=0")) == 5
    assert len(inspect("facts", "--sort", "until_chapter")) == len(inspect("facts"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["../manifest"], "no table.*chapters, dialogues"),
        (["dialogues", "--where", "speeker=Ned"], "Did you mean speaker"),
        (["dialogues", "--where", "__import__('os')"], "not a condition"),
        (["dialogues", "--where", "chapter=1 or True"], "holds numbers"),
        (["dialogues", "--where", "speaker>3"], "does not hold numbers"),
        (["characters", "--where", "is_narrator=perhaps"], "true or false"),
        (["dialogues", "--sort", "addressees"], "no order"),
        (["dialogues", "--csv", "--json"], "Choose one"),
        (["--csv"], "need a table"),
    ],
)
def test_bad_requests(sample, arguments, message):
    with pytest.raises(AvatarError, match=message):
        avatar_command("inspect", "sample", *arguments)


@pytest.mark.parametrize("name", TABLES.values())
def test_every_table_comes_out_whole_whatever_the_progress(book, name):
    avatar_command("progress", "sample", 1)
    stored = pd.read_parquet(book.folder / f"{name}.parquet")
    pd.testing.assert_frame_equal(getattr(avatar.load_book("clock"), name), stored)
    as_csv = pd.read_csv(io.StringIO(avatar_command("inspect", "sample", name, "--csv").out))
    assert len(as_csv) == len(inspect(name)) == len(stored)
    assert stored.columns[0] in avatar_command("inspect", "sample", name).out


def test_a_line_that_starts_with_an_equals_sign_stays_text(odd):
    rows = csv.DictReader(io.StringIO(avatar_command("inspect", "odd", "dialogues", "--csv").out))
    assert [row["text"] for row in rows if "SUM" in row["text"]] == ["'=SUM(1,2)"]


@pytest.mark.parametrize("text", ["+1", "-2+3", "@A1", " =1", "\t=1", "\r=1", "\x1b=1", "＝1"])
def test_other_formulas_stay_text_and_numbers_stay_numbers(text):
    assert to_csv(["a", "b"], [{"a": text, "b": -0.5}]) == f'a,b\n"\'{printable(text)}",-0.5\n'


def test_markup_and_escapes_stay_text_in_the_terminal(odd):
    assert "[/b] Clock" in avatar_command("inspect", "odd").out
    save_table(odd, Line, [line.model_copy(update={"speaker": "\x1b[2JNed"}) for line in odd.read(Line)])
    shown = avatar_command("inspect", "odd", "dialogues", "--where", "text~[bold").out
    assert (
        "[bold red]Forty[/bold red] :smile: [/nothing]" in shown and "[2JNed" in shown and "\x1b" not in shown
    )


def test_control_characters_in_a_corrected_name_reach_no_output(sample):
    avatar_command("correct", "rename", "sample", "Wren", "Wren\x1b[2J\x9b\x07\u202e Odd")
    for command in [
        "inspect sample characters --csv",
        "inspect sample dialogues --csv",
        "inspect sample characters --json",
        "inspect sample",
        "inspect sample --json",
        "correct list sample",
        "cast sample",
        "who sample Wren",
        "profile Wren",
        "profile Wren --json",
        "export Wren --format card --llm none -o -",
        "export Wren --format soul -o -",
        "export Wren --format rules -o -",
        "correct undo sample",
    ]:
        shown = avatar_command(*command.split())
        assert "Odd" in shown.out and printable(shown.out + shown.err) == shown.out + shown.err, command


def test_load_book_gives_the_text_and_profiles(sample):
    book = avatar.load_book()
    line = book.dialogues.iloc[-1]
    assert book.text[line.start : line.end] == line.text
    assert book.profiles[book.characters.character_id[0]].name == book.characters.name[0]


def test_load_book_says_what_is_wrong(book, odd, tmp_path):
    with pytest.raises(AvatarError, match="Name one of: odd, sample"):
        avatar.load_book()
    with pytest.raises(AvatarError, match="no books in"):
        avatar.load_book(home=tmp_path / "empty")
    (book.folder / "scenes.parquet").write_bytes(b"cut short")
    with pytest.raises(AvatarError, match="damaged.*avatar ingest sample"):
        avatar.load_book("sample").scenes  # noqa: B018
