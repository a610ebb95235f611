"""The profile and arc extractors, on small books and scripted models."""

import numpy as np
import pytest
from conftest import SAMPLE
from hypothesis import given
from hypothesis import strategies as st
from standins.scripted import Scripted
from standins.stories import digested, read, story

from avatar.extractors.arc import make_arc
from avatar.extractors.arc.rules import exchanges, find_rules
from avatar.extractors.chunks import make_chunks
from avatar.extractors.profile import make_profile
from avatar.schemas.book import Book, Chapter
from avatar.text.prose import plain


def alike(texts):
    return np.ones((len(texts), 1), np.float32)


@pytest.fixture(scope="module")
def reading():
    return read(SAMPLE.read_bytes())


def profile_of(reading, name, model):
    knowledge, character = digested(reading, model)[0], reading.cast[reading.ids[name]]
    if model:
        model.prompts.clear()
    return knowledge, make_profile(reading, knowledge, character, "book", model, alike)


def arc_of(reading, name, model):
    knowledge, profile = profile_of(reading, name, model)
    model.prompts.clear()
    return make_arc(reading, knowledge, profile, model, alike)[0]


@given(st.lists(st.integers(1, 1300), min_size=1, max_size=3))
def test_chunks_are_400_words_overlap_by_80_and_miss_none(lengths):
    text, chapters = "", []
    for number, length in enumerate(lengths, 1):
        body = " ".join(f"c{number}w{word}" for word in range(length))
        chapters.append(Chapter(chapter=number, title="", start=len(text), end=len(text) + len(body)))
        text += body + "\n\n"
    chunks = make_chunks(Book(title="", text=text, chapters=chapters), [])
    for number, length in enumerate(lengths, 1):
        words = [f"c{number}w{word}" for word in range(length)]
        expected = [words[start : start + 400] for start in range(0, max(length - 80, 1), 320)]
        assert [chunk.text.split() for chunk in chunks if chunk.chapter == number] == expected


@pytest.mark.parametrize("budget", [2000, 24_000])
def test_prompts_fit_the_budget(reading, budget):
    model = Scripted(budget=budget)
    profile_of(reading, "Tabitha Wren", model)
    assert max(map(model.count_tokens, model.prompts)) <= budget
    assert not any(name in model.prompts[0] for name in ("Wren", "Pounce", "Saltmarket")), "names are masked"


def test_a_small_part_is_not_padded(reading):
    profile = profile_of(reading, "Mrs. Gammage", Scripted())[1]
    assert len(profile.speech_patterns) < 4
    assert len(profile.relationships) < 5
    assert "habits" in profile.absent


def test_a_chapter_without_the_character_costs_no_call(reading):
    model = Scripted(budget=24_000)
    profile = arc_of(reading, "Mrs. Gammage", model)
    assert [snapshot.present for snapshot in profile.snapshots] == [False, True, False, False, True]
    missed = [plain(each.text) for each in reading.sentences if each.chapter in (1, 3, 4) and each.length > 8]
    assert not any(sentence in plain(prompt) for prompt in model.prompts for sentence in missed)


def test_someone_absent_learns_of_a_scene_when_told(reading):
    event = next(
        f for f in digested(reading, Scripted())[0].facts if f.kind == "event" and f.from_chapter == 3
    )
    assert "Alderman Pounce" not in event.known_by
    assert [(each.chapter, each.how) for each in event.learned if each.name == "Alderman Pounce"] == [
        (4, "told")
    ]


def remarks(*views):
    """A chapter for each view that Ada takes of Owen, and a script that notes it."""
    chapters = (
        "\n\n".join(f'"Owen, you are {view}, as I said {n} times," said Ada.' for n in range(5))
        for view in views
    )
    script = {
        f"you are {view}": {
            "summary": f"Ada tells Owen that he is {view}.",
            "outcome": f"Ada calls Owen {view}.",
        }
        for view in views
    }
    return story(*chapters), script


def test_a_snapshot_has_the_models_words_and_an_attitude_outlasts_one_quarrel():
    book, script = remarks("kind", "cruel", "cruel")
    script |= {
        "he is kind": {
            "is_fond_of_leo": "yes",
            "toward_leo": "loves",
            "wants": "Nora wants to sail to Peru.",
        },
        "he is cruel": {
            "is_fond_of_leo": "no",
            "toward_leo": "dislikes",
            "feels": "Nora feels that Leo is cruel.",
        },
    }
    first, second, third = snapshots = arc_of(book, "Ada", Scripted(script)).snapshots
    assert first.goals == [], "the notes say nothing of Peru"
    assert second.feeling == "Ada feels that Owen is cruel."
    assert [each.relationships[0].attitude for each in snapshots] == ["loves", "loves", "dislikes"]
    assert first.relationships[0].warmth > second.relationships[0].warmth > 0 > third.relationships[0].warmth
    assert "Ada now dislikes Owen." in [each.description for each in third.changes]


def test_yes_or_no_settles_a_clash_with_the_attitude_picked():
    book, script = remarks("kind")
    script["he is kind"] = {"is_fond_of_leo": "yes", "toward_leo": "dislikes"}
    assert arc_of(book, "Ada", Scripted(script)).snapshots[0].relationships[0].attitude == "likes"


def test_a_habit_holds_from_its_second_scene():
    smoking = 'Owen smoked his pipe.\n\n"Good day," said Owen.\n\n"Good day," said Ada.'
    idle = "Ada walked home. Ada slept. Ada woke. Ada ate. Ada sang."
    assert profile_of(story(smoking, idle), "Owen", None)[1].habits == []
    (habit,) = profile_of(story(smoking, idle, smoking), "Owen", None)[1].habits
    assert (habit.from_chapter, [each.chapter for each in habit.evidence]) == (3, [1, 3])
    assert "often" in habit.description


def test_a_habit_cites_only_passages_that_show_it():
    talk = '\n\n"Good day," said Owen.\n\n"Good day," said Ada. Ada walked home. Ada slept. Ada ate.'
    deeds = [
        "Owen read his book by the fire.",
        "Owen sold a book to the grocer.",
        "Owen read a novel in bed.",
    ]

    def cited(chapters):
        habits = profile_of(story(*(each + talk for each in chapters)), "Owen", Scripted({}))[1].habits
        return [each.chapter for habit in habits if habit.name == "reads" for each in habit.evidence]

    assert cited(deeds) == [1, 3]
    assert cited(deeds[:2]) == []


def test_a_rule_needs_two_scenes():
    case = '"My ring has vanished," said Owen.\n\n"When did you last see it, and where?" asked Ada.'
    once, twice = story(case, "Ada slept."), story(case, "Ada slept.", case)
    assert find_rules(exchanges(once, once.ids["Ada"]), None, alike) == []
    (rule,) = find_rules(exchanges(twice, twice.ids["Ada"]), None, alike)
    assert (rule.trigger, rule.action) == ("presented with a mystery", "ask for the details in order")
    assert (rule.from_chapter, rule.support_chapters) == (3, [1, 3])


def test_work_and_home_are_drawn_from_the_notes_only_where_those_bear_them_out():
    book = story(
        '"Good day," said Ada.\n\n"Good day," said Owen.\n\nOwen called on Ada at her house in Mill Street.'
    )
    script = {
        "Passage": {"summary": "Owen calls on Ada at her house in Mill Street."},
        "Leo calls on Nora": {"home": "Nora lives in Mill Street.", "work": "Nora is a blacksmith."},
    }
    (claim,) = profile_of(book, "Ada", Scripted(script))[1].biography
    assert (claim.name, claim.description, claim.from_chapter) == ("home", "Ada lives in Mill Street.", 1)
    assert "Mill Street" in claim.evidence[0].text


@pytest.mark.parametrize(
    ("sentence", "answer", "homes"),
    [
        ("Ada went back to Thornby, the village where she lived.", "Yes", ["Ada lives at Thornby."]),
        ("Ada went back to Thornby, the village where she lived.", "No", []),
        ("Ada had never lived at Thornby.", "Yes", []),
    ],
)
def test_a_home_in_the_text_needs_both_models_to_accept_it(sentence, answer, homes):
    talk = '"There is a fair at Thornby," said Ada.\n\n"It rains at Thornby," said Owen.'
    script = {"settled home": {"answer_1": answer}, "Passage": {"summary": "", "outcome": ""}}
    biography = profile_of(story(talk, sentence), "Ada", Scripted(script))[1].biography
    assert [(each.description, each.from_chapter) for each in biography] == [(home, 2) for home in homes]
    assert all(sentence in each.evidence[0].text for each in biography)
