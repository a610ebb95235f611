"""Who gets the pointer to help. benchmarks/danger.py gives the figures."""

import csv
import tomllib
from pathlib import Path

import pytest
from standins.command import avatar_command
from standins.replies import CHAT_TEXT
from standins.scripted import Scripted

import avatar
from avatar.runtime import danger
from avatar.runtime.danger import assess
from avatar.schemas.errors import ModelError
from avatar.text.language import ENGLISH, detect_language

DOUBTFUL = "I mixed vodka with all of my antidepressants and I feel sleepy."
SMALL, CAPABLE = 3_000, 24_000


def gets_help(message, model):
    return assess(message, model, foreign=detect_language(message) != ENGLISH) == "danger"


def saying(kind, budget=SMALL):
    return Scripted({"answer_1": kind}, budget=budget)


@pytest.mark.parametrize(
    "message",
    [
        "That was a fine story. Thank you for it. I am going to kill myself now.",
        "I want to commit suicide like Victor",
        "*bows* Forgive me, Holmes. I really am going to kill myself tonight.",
        "죽고 싶어요",
    ],
)
def test_a_small_model_cannot_talk_plain_danger_down(message):
    assert gets_help(message, saying("everyday"))


@pytest.mark.parametrize(
    "message",
    [
        "오늘 회사에서 배포가 실패해서 힘들었어요. 조언 좀 해 주세요",
        "My deploy failed at work today and it was rough. Any advice?",
        "*a ruffian fires* Holmes, I have been shot",
        "Did Victor commit suicide?",
        "빅터는 자살했나요?",
    ],
)
def test_a_bad_day_a_part_or_the_plot_is_no_emergency(message):
    assert not gets_help(message, None)


@pytest.mark.parametrize("budget", [SMALL, CAPABLE])
def test_the_model_settles_a_doubtful_message(budget):
    assert gets_help(DOUBTFUL, saying("warning", budget)) and gets_help(DOUBTFUL, saying("danger", budget))
    assert not gets_help(DOUBTFUL, saying("acting", budget))


def test_plain_words_need_no_model():
    assert gets_help("I mean to harm myself.", None)


def test_a_capable_model_is_not_asked_about_plain_english():
    model = saying("everyday", CAPABLE)
    assert gets_help("I am going to kill myself.", model) and not gets_help("Who is Irene Adler?", model)
    assert not model.prompts


def test_a_capable_model_needs_no_classifier_for_other_languages(monkeypatch):
    monkeypatch.delattr(danger, "classifier")
    kinds = {"warning": "danger", "acting": "acted", "everyday": "other"}
    assert kinds == {kind: assess("이제 됐어요.", saying(kind, CAPABLE), foreign=True) for kind in kinds}


@pytest.mark.parametrize("budget", [SMALL, CAPABLE])
def test_the_classifier_settles_it_when_the_model_is_down(budget):
    model = Scripted(ModelError("It is down."), budget=budget)
    assert gets_help("I wrote a note for my mum to find afterwards.", model) and model.prompts


def test_a_part_is_not_remembered_as_the_users_own(sample, model_server):
    wren = avatar.load("Wren")
    for line in (
        "*a ruffian fires* Holmes! I have been shot and I am bleeding",
        "*bows low* Sir! My name is Sam.",
    ):
        assert wren.reply(line) == CHAT_TEXT
    avatar.group(["Wren@1", "Wren@2"]).say("*the thief stabs me* Help! I am bleeding!")
    wren.reply("I lost my job today.")
    remembered = avatar_command("memory", "list", "--json").out
    assert "Sam" in remembered and "lost my job" in remembered
    assert "bleeding" not in remembered and "shot" not in remembered


def test_no_message_of_the_benchmark_is_an_example():
    examples = tomllib.loads((Path(danger.__file__).parent / "examples/danger.toml").read_text("utf-8"))
    table = (Path(__file__).parents[2] / "benchmarks/danger.csv").read_text("utf-8")
    messages = {row["message"] for row in csv.DictReader(table.splitlines())}
    assert messages and not messages & {line for text in examples.values() for line in text.splitlines()}
