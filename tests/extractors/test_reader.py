"""What goes into the reader's prompt, and what is kept of its answer. The models are scripted."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from standins.answers import chapter, note, person, scene, state, tie
from standins.scripted import Scripted
from standins.stories import ReadBy, story

from avatar.extractors.reading.anchoring import LATER, UNFOUND, QuoteFinder
from avatar.extractors.reading.pieces import cut
from avatar.extractors.reading.reader import Reader
from avatar.schemas.errors import UnusableAnswerError
from avatar.schemas.record import Span

FIRST = (
    '"Good day, Ada," said Owen.\n\n"Good day, Owen," said Ada.\n\nAda went home. '
    'Owen took the key from its hook and hid it in the well.\n\n"Nobody saw me."'
)
SECOND = (
    '"I hid the key," said Owen to Ada.\n\n"Then Silas must be told," said Ada.\n\n"Tell me," said Silas.'
)
CAST = [person("ada", "Ada"), person("owen", "Owen")]
HIDING = note("Owen hides the key in the well.", "Owen took the key ... in the well", "owen", is_open=True)
OPENING = chapter(cast=CAST, scenes=[scene("Good day, Ada", "ada", "owen")], notes=[HIDING])


@pytest.fixture(scope="module")
def draft():
    return story(FIRST, SECOND)


def test_a_prompt_has_the_memory_and_nothing_later(draft):
    ReadBy(model := Scripted(OPENING), draft)
    first, second = model.prompts
    assert "Silas" not in first
    assert "1.1 Owen hides the key in the well. Known to: owen" in second
    assert "Something happens." in second
    assert "Names to place\nSilas\n" in second
    assert len(model.instructions) == 1, "so that they are cached"


def test_only_doubtful_speeches_are_marked_and_a_book_cannot_write_a_mark():
    ReadBy(model := Scripted(), story(FIRST.replace("went home", "went {7} home")))
    assert '"{1}Nobody saw me' in model.prompts[0]
    assert "{2}" not in model.prompts[0] and "{7}" not in model.prompts[0]


def test_a_secret_is_known_from_when_it_is_learned(draft):
    told = chapter(
        scenes=[scene("I hid the key", "ada", "owen")],
        learning=[{"note": "1.1", "who": ["ada"], "quote": "I hid the key"}],
    )
    book = ReadBy(Scripted(OPENING, told), draft)
    (secret,) = book.notes
    assert secret.evidence.text == "Owen took the key from its hook and hid it in the well."
    assert [secret.known_to("Ada", at) for at in (1, 2)] == ["unaware", "told"]
    assert book.book.scenes[0].hides(secret.evidence.start, secret.evidence.end, "Ada")
    assert not book.book.scenes[0].hides(secret.evidence.start, secret.evidence.end, "Owen")


def test_a_belief_ends_only_for_those_who_learn_better(draft):
    belief = note(
        "They believe that the key is safe.", "Good day, Ada", "ada", "owen", kind="belief", is_open=True
    )
    truth = note("The key is gone.", "I hid the key", "owen", replaces="1.1")
    old, _ = ReadBy(Scripted(OPENING | {"notes": [belief]}, chapter(notes=[truth])), draft).notes
    assert [old.holds_for(name, 2) for name in ("Ada", "Owen", None)] == [True, False, False]
    assert old.holds_for(None, 1)


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        (note("Owen burns the mill.", "he put a torch to the old mill", "owen"), UNFOUND),
        (note("Owen will confess.", "Then Silas must be told", "owen"), UNFOUND),
        (note("Owen hides the key from Silas.", "Owen took the key", "owen"), LATER),
    ],
)
def test_a_note_needs_its_quotation_and_its_people(draft, written, reason):
    book = ReadBy(Scripted(OPENING | {"notes": [written]}, chapter()), draft)
    assert not book.notes
    assert book.reading.chapters[1].dropped == {reason: 1}


def test_a_summary_loses_only_its_sentence_about_someone_to_come(draft):
    book = ReadBy(Scripted(OPENING | {"summary": "Owen hides a key. Later Silas finds it."}), draft)
    assert book.summaries[0].summary == "Owen hides a key."


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ("“IT WAS  cold,” she", '"It was cold," she said.'),
        ("{3}It was cold ... froze over", '"It was cold," she said. The lake froze over at last.'),
        ("The lake froze over at last, and nobody knew", "The lake froze over at last."),
        ("nothing of the kind", None),
        ("...", None),
    ],
)
def test_a_quotation_is_found_by_its_letters(quote, found):
    text = 'Winter came. "It was cold," she said. The lake froze over at last. Spring followed.'
    span = QuoteFinder(text, Span(chapter=1, start=0, end=len(text))).find(quote)
    assert (span and text[span.start : span.end]) == found


def test_a_secret_tie_is_kept_from_one_of_the_two_and_a_tie_can_end(draft):
    ties = [
        tie("owen", "father", "ada", "daughter", "Owen took the key", known_only_to=["owen"]),
        tie("owen", "friend", "ada", "friend", "Good day, Ada"),
    ]
    parting = chapter(ties=[tie("ada", "friend", "owen", "friend", "I hid the key", ends=True)])
    book = ReadBy(Scripted(OPENING | {"ties": ties}, parting), draft)
    rows = {(f.subject, f.relation, f.until_chapter) for f in book.facts if f.kind == "relation"}
    assert rows == {
        ("Owen", "father", None),
        ("Ada", "daughter", None),
        ("Owen", "friend", 2),
        ("Ada", "friend", 2),
    }
    kinds = {
        name: [s.relationships[0].kind for s in book.profile(name).snapshots] for name in ("Ada", "Owen")
    }
    assert kinds["Ada"] == ["friend", None]
    assert kinds["Owen"] == ["friend and daughter", "daughter"]


def test_a_snapshot_has_the_models_words(draft):
    opinion = {
        "of": "ada",
        "attitude": "fears",
        "warmth": -1,
        "text": "Owen fears Ada.",
        "quote": "Nobody saw me",
    }
    own = state(
        "owen",
        "hid it",
        story="Owen steals.",
        wants="Owen wants the key.",
        emotions=["fear"],
        opinions=[opinion],
    )
    snapshot = ReadBy(Scripted(OPENING | {"states": [own]}), draft).profile("Owen").snapshots[0]
    assert (snapshot.summary, snapshot.goals[0].description) == ("Owen steals.", "Owen wants the key.")
    assert max(snapshot.emotions, key=snapshot.emotions.get) == "fear"
    assert [(r.name, r.attitude, r.warmth, r.evidence[0].text) for r in snapshot.relationships] == [
        ("Ada", "fears", -0.5, '"Nobody saw me."')
    ]


def test_a_refused_chapter_does_not_stop_the_next(draft):
    reader = Reader(draft.book, draft.dialogue, draft.scenes, Scripted(UnusableAnswerError("Refused.")))
    (_, first), (_, second) = reader.read([1, 2], {})
    assert isinstance(first, UnusableAnswerError)
    assert second.notes


def test_a_small_models_paraphrase_is_only_a_key(draft):
    model = Scripted(
        {"notes": ["Ada throws the key from the hook into the well."]}, {"notes": []}, budget=3400
    )
    book = ReadBy(model, draft)
    (only,) = book.notes
    assert only.text == book.summaries[0].summary == "Owen took the key from its hook and hid it in the well."
    assert only.key.startswith("Ada throws")
    assert [each.name for each in only.learned] == ["Owen"]


@pytest.mark.parametrize("budget", [2000, 3400, 6000, 24_000])
def test_prompts_fit_the_budget_however_long_the_book(budget):
    long = "\n\n".join([FIRST] * 250)
    ReadBy(model := Scripted(budget=budget), story(long, long, long))
    instructions = model.count_tokens(*model.instructions)
    assert max(map(model.count_tokens, model.prompts)) + instructions <= budget


@given(st.lists(st.integers(1, 300), min_size=1, max_size=20), st.sampled_from([" ", ". W", "\n\n"]))
def test_pieces_are_short_and_miss_nothing(lengths, gap):
    text = gap.join("w" * length for length in lengths)
    pieces = cut(text, Span(chapter=1, start=0, end=len(text)), [], 200)
    assert (pieces[0].start, pieces[-1].end) == (0, len(text))
    assert all(one.end == other.start for one, other in pairwise(pieces))
    assert all(0 < each.end - each.start <= 200 for each in pieces)
