"""Reading, and the checks on what a model writes. The models here are scripted."""

import re

import pytest
from conftest import SAMPLE
from hypothesis import given
from hypothesis import strategies as st
from standins.scripted import Scripted
from standins.stories import digested, read, story

from avatar.extractors.notes import entailment
from avatar.extractors.notes.clauses import split
from avatar.extractors.notes.passages import LONGEST, show_passage, unread_passages
from avatar.extractors.notes.people import People
from avatar.extractors.profile.biography import write_biography
from avatar.schemas.record import Span

OPENING = "Ned was fourteen"


@pytest.fixture(scope="module")
def sample():
    return read(SAMPLE.read_bytes())


def notes_of(knowledge):
    return [note for row in knowledge.rows for note in row.notes]


@given(st.lists(st.integers(1, 900), min_size=1, max_size=5), st.sampled_from([". ", " "]))
def test_passages_are_short_and_miss_no_word(lengths, gap):
    book = story(
        "\n\n".join(gap.join(f"Word{p}x{n}" for n in range(size)) + "." for p, size in enumerate(lengths))
    )
    passages = [book.text[each.start : each.end] for each in unread_passages(book, [])]
    body = book.text[book.book.chapters[0].start :]
    assert "".join("".join(passages).split()) == "".join(body.split())
    assert max(map(len, passages)) <= 1.5 * LONGEST


def test_a_reading_across_a_new_scene_break_is_not_repeated(sample):
    first = sample.scenes[0]
    read_before = [Span(chapter=1, start=first.start + 400, end=sample.book.chapters[0].end)]
    left = [(each.start, each.end) for each in unread_passages(sample, read_before) if each.chapter == 1]
    assert [start for start, _ in left] == [first.start]
    assert left[0][1] <= first.start + 400


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"summary": "Miss Wren suspects Captain Holt."}, "names someone or something not yet in the book"),
        ({"summary": ""}, "empty or rambling"),
        ({"summary": "Miss Wren sails abroad to hunt tigers with a musket."}, "strays from the passage"),
        ({"facts": ["Ned was 15, and very white."]}, "gives a number that the passage does not"),
        (
            {"summary": "The Alderman begs Ned's pardon in the fish market, with his hat off."},
            "tells of a later passage",
        ),
    ],
)
def test_a_note_that_fails_a_check_is_dropped_and_counted(sample, fields, reason):
    usual = digested(sample, Scripted())[2]
    knowledge, summaries, dropped = digested(sample, Scripted({OPENING: fields}))
    assert dropped[reason] == usual[reason] + 1
    written = fields.get("summary") or fields.get("facts", ["-"])[0]
    assert written not in [
        *(note.text for note in notes_of(knowledge) if note.evidence.chapter == 1),
        summaries[0].summary,
    ]


def test_a_lasting_fact_cites_its_words_and_joins_the_biography(sample):
    script = {"clockmaker, of": {"facts": ["Miss Wren is a clockmaker."]}, OPENING: {"facts": ["Ned is 14."]}}
    knowledge, _, _ = digested(sample, Scripted(script))
    for name, topic, words in ("Tabitha Wren", "work", "clockmaker"), ("Ned Farthing", "age", "fourteen"):
        (claim,) = write_biography(sample, knowledge, sample.cast[sample.ids[name]])
        assert (claim.name, claim.from_chapter) == (topic, 1)
        (evidence,) = claim.evidence
        assert words in evidence.text == sample.text[evidence.start : evidence.end]


@pytest.mark.parametrize(
    "summary",
    [
        "Mr. Owen secretly thinks Ada pretty.",
        "Mr. Owen has opened the gate for the cart, secretly admiring Ada.",
    ],
)
def test_a_thought_is_known_only_to_the_thinker(summary):
    book = story(
        '"Good day," said Ada.\n\n"Good day," said Mr. Owen.\n\n'
        "Mr. Owen secretly thought her very pretty, and wished that he dared to say so.\n\n"
        'Mr. Owen opened the gate for the cart.\n\n"Thank you," said Ada.'
    )
    fields = {"summary": summary, "outcome": "Mr. Owen opens the gate for the cart."}
    knowledge, _, _ = digested(book, Scripted({"Passage": {**fields, "thinks": ["Mr. Owen"]}}))
    assert [note.text for note in knowledge.learned("Mr. Owen")[1]] == list(fields.values())
    assert fields["summary"] not in [note.text for note in knowledge.learned("Ada")[1]]


def test_a_thought_in_a_clause_of_its_own_belongs_to_that_clauses_subject():
    book = story(
        '"Good day," said Mr. Owen.\n\n"Good day," said Miss Ada.\n\nMiss Ada shut the gate behind the '
        "cart, and he wondered whether she had guessed his secret, as the horses started down the lane."
    )
    [row] = digested(book, Scripted({}))[0].rows
    assert [each.whose for each in row.private] == ["Mr. Owen"]


def test_who_overhears_is_present_only_if_the_narration_shows_them():
    talk = '"She is tolerable," said Owen.\n\n"You are hard on her," said Ned.\n\n"I am," said Owen.'
    script = {"Ada had been": {"overhears": ["Ada"]}}
    book = story(
        '"I shall go," said Ada.\n\n"Do," said Ned.', f"Ada had been obliged to sit near them.\n\n{talk}"
    )
    assert "Ada" not in book.scenes[-1].present
    assert digested(book, Scripted(script))[0].rows[-1].overhears == ["Ada"]


def test_a_trailing_clause_that_strays_is_cut_off(sample):
    written = "Miss Wren polishes her spectacles upon her cuff, revealing a deep romantic longing."
    knowledge, _, _ = digested(sample, Scripted({OPENING: {"summary": written}}))
    assert "Miss Wren polishes her spectacles upon her cuff." in [note.text for note in notes_of(knowledge)]


@pytest.mark.parametrize(
    ("text", "main", "claims"),
    [
        ("Ada rows home, singing, and Owen waits.", "Ada rows home.", ["Ada is singing.", "Owen waits."]),
        ("Ada writes to Owen, who leaves, but stays.", "Ada writes to Owen.", ["Owen leaves.", "Ada stays."]),
        ("The old ferryman, seeing Ada, rows home.", "The old ferryman, seeing Ada, rows home.", []),
        ("Ada pays a brief, surprising visit.", "Ada pays a brief, surprising visit.", []),
        ("Ada buys rope, tar, and fresh bread.", "Ada buys rope, tar, and fresh bread.", []),
        ("Ada pays a visit, surprising the maid.", "Ada pays a visit.", ["Ada is surprising the maid."]),
    ],
)
def test_trailing_clauses_become_claims_of_their_own(text, main, claims):
    found, trailing = split(text, re.compile("Ada|Owen"))
    assert (found, [each.claim for each in trailing]) == (main, claims)


def test_each_clause_of_a_note_needs_evidence():
    weather = "The rain fell on the river all that long grey day, and the water rose. " * 12
    book = story(
        f'"Hello," said Ada.\n\n"Hello," said Owen.\n\nAda sold the ferry. {weather}Owen burned the mill.'
    )
    script = {
        "summary": "Ada sells the ferry, and Owen burns the mill.",
        "outcome": "Owen burns the mill, but Ada does not sell the ferry.",
    }
    summary, outcome = notes_of(digested(book, Scripted({"Passage": script}))[0])
    assert (summary.text, summary.is_sure) == (script["summary"], True)
    assert "Ada sold the ferry" in summary.evidence.text
    assert "Owen burned the mill" in summary.evidence.text
    assert outcome.text == "Owen burns the mill."


def test_a_summary_is_written_without_real_names_and_may_not_move_a_deed_to_another():
    book = story(
        '"Good day," said Ada.\n\n"Good day," said Owen.\n\nAda sold the ferry. Owen burned the mill.'
    )
    script = {
        "Passage": {"summary": "Ada sold the ferry.", "outcome": "Owen burned the mill."},
        "Nora sold": {"summary": "Nora has sold the ferry.", "outcome": "Nora burned the mill."},
    }
    _, (chapter,), dropped = digested(book, model := Scripted(script))
    assert "Ada" not in model.prompts[-1]
    assert chapter.summary == "Ada has sold the ferry. Owen burned the mill."
    assert dropped["strays from the notes"] == 1


def test_someone_who_is_looked_at_is_there():
    talk = '"Dance," said Ned.\n\nOwen looked for a moment at {}. "No," said Owen.'
    assert "Ada" in story('"Yes," said Ada.', talk.format("Ada")).scenes[-1].present
    assert "Ada" not in story('"Yes," said Ada.', talk.format("Ada's letter")).scenes[-1].present


def test_a_note_that_its_passage_speaks_against_stays_out_of_the_summary():
    book = story(
        '"Good day," said Ada.\n\n"Good day," said Owen.\n\nAda sold the ferry. Owen burned the mill.'
    )
    script = {"Passage": {"summary": "Ada sells the ferry.", "outcome": "Owen does not burn the mill."}}
    knowledge, (chapter,), _ = digested(book, Scripted(script))
    assert [note.is_sure for note in notes_of(knowledge)] == [True, False]
    assert chapter.summary == "Ada sells the ferry."


def test_a_verdict_is_asked_for_once(tmp_path, monkeypatch):
    asked, verdict = [], entailment.Verdict(contradiction=0.2, entailment=0.6)
    monkeypatch.setattr(entailment, "infer", lambda *pair: asked.append(pair) or verdict)
    for claim in ("It rains.", "It rains.", "It snows."):
        assert entailment.cached_in(tmp_path)("It is wet.", claim) == verdict
    assert [claim for _, claim in asked] == ["It rains.", "It snows."]


def test_the_narrator_is_named_only_where_the_narration_says_i():
    book = story(
        '"Come in, Owen," said Ada.\n\n"I will, Ada," said I. I took off my coat, and I sat down.\n\n'
        '"Well, Owen, I was a sailor, and I went round the world," said Ada.'
    )
    (whole,) = unread_passages(book, [])
    tale = whole.model_copy(update={"start": book.text.index('"Well')})
    assert ['"I" is' in show_passage(book, each) for each in (whole, tale)] == [True, False]


def test_a_summary_does_not_tell_one_note_twice():
    book = story('"Good day," said Ada.\n\n"Good day," said Owen.\n\nAda sold the ferry to a stranger.')
    script = {
        "Passage": {"summary": "Ada sold the ferry to a stranger.", "outcome": ""},
        "Nora sold": {"summary": "Nora sold the ferry.", "outcome": "A stranger has Nora's ferry."},
    }
    _, (chapter,), _ = digested(book, Scripted(script))
    assert chapter.summary == "Ada sold the ferry to a stranger."


@pytest.fixture(scope="module")
def bennets(shared_data):
    return read((shared_data / "gutenberg" / "pg1342.txt").read_bytes())


def test_someone_who_speaks_before_being_named_is_not_called_the_narrator(bennets):
    assert bennets.name(bennets.ids["Mrs. Bennet"], 1) == "an unnamed woman"
    shown = show_passage(bennets, next(unread_passages(bennets, [])))
    assert "Mr. Bennet: " in shown
    assert "narrator" not in shown and "unnamed" not in shown
    claims = write_biography(bennets, digested(bennets, None)[0], bennets.cast["elizabeth-bennet"])
    assert [each.description.split(" is ")[0] for each in claims if "mother" in each.description] == [
        "Mrs. Bennet"
    ]


def test_a_name_that_sisters_share_means_whom_it_means_in_the_passage(bennets):
    assert bennets.names.of(bennets.cast["jane-bennet"], 6) == "Jane"
    at = bennets.text.index("Miss Bennet had slept ill")
    passage = Span(chapter=7, start=at - 3000, end=at + 100)
    assert People(bennets).marked_on("Miss Bennet smiles.", passage) == "<jane-bennet> smiles."


def test_a_family_is_not_taken_for_its_head(bennets):
    assert People(bennets).marked("The Bennet family dines.", 3, set()) == "The Bennet family dines."


def test_the_evidence_for_a_tie_names_the_two(bennets):
    claims = write_biography(bennets, digested(bennets, None)[0], bennets.cast["elizabeth-bennet"])
    (jane,) = (each for each in claims if each.description.startswith("Jane"))
    assert all(word in jane.evidence[0].text for word in ("Elizabeth", "Miss Bennet", "her sisters"))


def test_an_unmasking_stays_in_the_summary():
    unmasking = "The beggar in the cell turned out to be Owen."
    book = story(
        '"Good day," said Miss Ada Pell.\n\n"Good day," said Mr. Owen Hale.',
        f"Ada drove through the empty streets to the prison. {unmasking}",
    )
    drive = "Ada drove through the empty streets."
    script = {"Passage:": {"summary": drive, "outcome": unmasking}}
    script["Nora drove"] = {"summary": drive.replace("Ada", "Nora"), "discovery": "", "outcome": ""}
    assert digested(book, Scripted(script))[1][-1].summary.endswith(f"empty streets. {unmasking}")
