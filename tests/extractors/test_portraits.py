"""The profile and arc extractors, on small books and scripted models."""

import json

import numpy as np
import pytest
from conftest import SAMPLE
from hypothesis import given
from hypothesis import strategies as st
from standins.instances import instance_of
from standins.stories import read, story

from avatar.extractors.arc import make_arc
from avatar.extractors.arc.graph import make_graph
from avatar.extractors.arc.rules import exchanges, find_rules
from avatar.extractors.chunks import make_chunks
from avatar.extractors.claims import ClaimWriter
from avatar.extractors.profile import make_profile
from avatar.llm.base import Backend
from avatar.schemas.book import Book, Chapter
from avatar.text.prose import plain


class Scripted(Backend):
    name = "scripted"

    def __init__(self, *answers, budget=3400):
        super().__init__()
        self.answers, self.budget, self.prompts, self.schemas = list(answers), budget, [], []

    def stream(self, messages, *, max_tokens):
        raise AssertionError("extractors do not stream")

    def write_json(self, messages, schema, max_tokens):
        self.prompts.append(messages[-1].content)
        self.schemas.append(schema)
        return json.dumps(self.answers.pop(0) if self.answers else instance_of(schema))


def alike(texts):
    return np.ones((len(texts), 1), np.float32)


@pytest.fixture(scope="module")
def reading():
    return read(SAMPLE.read_bytes())


def arc_of(reading, name, model):
    character = reading.cast[reading.ids[name]]
    return make_arc(reading, make_profile(reading, character, "book", None, alike), model, alike)[0]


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


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (
            {"answer": "She suspects Captain Holt.", "passage": 1},
            "names someone or something not yet in the book",
        ),
        ({"answer": "", "passage": 1}, "empty or rambling"),
    ],
)
def test_a_claim_that_fails_a_check_is_dropped_and_counted(reading, answer, reason):
    writer = ClaimWriter(Scripted(answer, budget=24_000), reading)
    assert writer.claim(reading.sentences[:2], "What?", "She") is None
    assert writer.dropped == {reason: 1}


def test_a_claim_cites_by_number_and_holds_from_the_latest_chapter_shown(reading):
    model = Scripted({"answer": "She is exact, as shown in passage [1].", "passage": 1})
    passages = [reading.sentences[0], reading.sentences[-1]]
    claim = ClaimWriter(model, reading).claim(passages, "What?", "She")
    assert model.schemas[0]["properties"]["passage"]["enum"] == [1, 2]
    assert (claim.description, claim.from_chapter, claim.evidence) == (
        "She is exact.",
        5,
        [passages[0].evidence],
    )


@pytest.mark.parametrize("budget", [2000, 24_000])
def test_prompts_fit_the_budget(reading, budget):
    model = Scripted(budget=budget)
    make_profile(reading, reading.dialogue.characters[0], "book", model, alike)
    assert max(map(model.count_tokens, model.prompts)) <= budget
    assert not any(name in model.prompts[0] for name in ("Wren", "Pounce", "Saltmarket")), "names are masked"


def test_a_small_part_is_not_padded(reading):
    profile = make_profile(reading, reading.cast[reading.ids["Mrs. Gammage"]], "book", Scripted(), alike)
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
    event = next(f for f in make_graph(reading, [], []) if f.kind == "event" and f.from_chapter == 3)
    assert "Alderman Pounce" not in event.known_by
    assert [(each.chapter, each.how) for each in event.learned if each.name == "Alderman Pounce"] == [
        (4, "told")
    ]


def test_a_relation_stops_holding_when_it_turns():
    class ByTheWords(Scripted):
        def choose(self, context, questions):
            picks = [int("cruel" in each.text and len(each.options) < 4) for each in questions]
            return [
                [float(index == pick) for index in range(len(each.options))]
                for each, pick in zip(questions, picks, strict=True)
            ]

    def chapter(view):
        return "\n\n".join(
            f'"I am sure that Mr. Owen is {view}, as I said {n} times," said Ada.' for n in range(5)
        )

    reading = story(chapter("kind and good"), chapter("cruel and selfish"))
    facts = make_graph(reading, [], [arc_of(reading, "Ada", ByTheWords())])
    relations = [(f.relation, f.from_chapter, f.until_chapter) for f in facts if f.kind == "relation"]
    assert relations == [("likes", 1, 2), ("now thinks worse of", 2, None)]


def test_a_rule_needs_two_scenes():
    case = '"My ring has vanished," said Owen.\n\n"When did you last see it?" asked Ada.'
    once, twice = story(case, "Ada slept."), story(case, "Ada slept.", case)
    assert find_rules(exchanges(once, once.ids["Ada"]), None, alike) == []
    (rule,) = find_rules(exchanges(twice, twice.ids["Ada"]), None, alike)
    assert (rule.trigger, rule.action) == ("presented with a mystery", "ask for the details in order")
    assert (rule.from_chapter, rule.support_chapters) == (1, [1, 3])
