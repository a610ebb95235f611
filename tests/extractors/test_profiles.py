"""Portraits, and the profile that is made of them. The models are scripted."""

import itertools

import pytest
from conftest import SAMPLE
from standins.answers import portrait
from standins.scripted import Scripted
from standins.stories import ReadBy, read


@pytest.fixture(scope="module")
def draft():
    return read(SAMPLE.read_bytes())


@pytest.fixture
def book(draft):
    return ReadBy(Scripted(budget=3400), draft)


def test_an_early_position_has_a_portrait_that_saw_nothing_later(book):
    values = book.profile("Tabitha Wren", model := Scripted()).values
    assert "Holt" not in model.prompts[0] and "Holt" in model.prompts[-1]
    assert (values[-1].from_chapter, values[0].from_chapter, values[0].until_chapter) == (1, 5, None)
    assert all(later.from_chapter == earlier.until_chapter for later, earlier in itertools.pairwise(values))
    assert all(each.chapter <= value.from_chapter for value in values for each in value.evidence)


def test_a_finding_needs_a_passage_and_no_later_name(book):
    values = [
        {"name": "justice", "text": "She stands up for Ned.", "passages": [1]},
        {"name": "tea", "text": "She loves tea.", "passages": [999]},
        {"name": "sailors", "text": "She will befriend Captain Holt.", "passages": [1]},
    ]
    profile = book.profile("Tabitha Wren", Scripted(portrait(values=values), *[portrait()] * 2))
    assert [each.name for each in profile.values] == ["justice"]
    assert sum(profile.dropped.values()) == 2
    assert profile.absent["habits"] == "the text has too little to go on"


def test_a_models_phrase_is_counted_and_one_never_said_is_left_out(book):
    speech = [
        {"name": name, "text": "She says so.", "passages": [1]} for name in ("One wheel at a time", "Ahoy")
    ]
    patterns = book.profile("Tabitha Wren", Scripted(portrait(speech=speech))).speech_patterns
    assert [(each.phrase, each.count > 1) for each in patterns[:2]] == [
        ("One wheel at a time", True),
        ("", False),
    ]
    assert all(each.until_chapter == 1 for each in patterns[2:]), "what code measured gives way"


def test_a_small_model_makes_a_whole_profile_in_the_books_words(book):
    profile = book.profile("Tabitha Wren", model := Scripted(budget=3400))
    assert not profile.absent
    assert max(map(model.count_tokens, model.prompts)) < 3400
    for claim in (*profile.biography, *profile.values, *profile.habits, *profile.big_five.values()):
        assert " ".join(claim.evidence[0].text.split()[1:5]) in claim.description


def test_a_walk_on_part_costs_no_call(book):
    silent = min(book.book.cast.values(), key=lambda each: each.lines)
    book.profile(silent.name, model := Scripted())
    assert not model.prompts
