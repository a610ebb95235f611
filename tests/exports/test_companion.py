"""Recaps, who's who, questions and group chats, and that none of them spoils."""

import json

import pytest
from standins.command import avatar_command, avatar_process
from standins.facts import REFLECTION

import avatar
from avatar import AvatarError

YES, NO = {"answer_1": "Yes"}, {"answer_1": "No"}


@pytest.fixture
def model(sample, model_server, monkeypatch):
    """One that is asked to choose at once, and does not reflect."""
    monkeypatch.setattr("avatar.llm.openai_api.MOST_WEIGHED", 0)
    monkeypatch.setenv("AVATAR_OFF", "reflection")
    return model_server


def test_a_recap_is_as_long_as_is_asked_and_obeys_progress(sample):
    lengths = [
        sum(len(each.text.split()) for each in avatar.recap("sample", words=n)) for n in (60, 200, 2000)
    ]
    assert lengths[0] <= 60 < lengths[1] <= 200 < lengths[2]
    avatar_command("progress", "sample", 3)
    assert [each.chapter for each in avatar.recap("sample", since=1)] == [2, 3]
    with pytest.raises(AvatarError, match="past position 3"):
        avatar.recap("sample", since=4)


def test_recap_and_who_load_no_model(sample):
    for command in (["recap", "sample"], ["who", "sample", "Ned"]):
        result = avatar_process(*command, python=["-X", "importtime"])
        imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
        assert result.stdout and not imported & {"torch", "onnxruntime", "spacy", "chromadb", "openai"}


def test_who_takes_a_near_spelling_and_keeps_secrets(sample):
    entry = avatar.who("sample", "farthng", at=2)
    assert (entry.name, entry.first_seen, entry.last_seen) == ("Ned Farthing", 1, 1)
    refusals = set()
    for name in ("Josiah Holt", "josiah-holt", "Quentin Blake", "Mr. Gammage"):
        with pytest.raises(AvatarError) as refusal:
            avatar.who("sample", name, at=2)
        refusals.add(str(refusal.value).replace(name, ""))
    assert len(refusals) == 1
    assert avatar.who("sample", "Holt", at=3).description in avatar_command("cast", "sample", "--at", 3).out


def test_an_answer_has_its_passages_or_is_not_told(model):
    model.queue(YES, {"answer": "A rope was tied to it."}, NO)
    answer = avatar.ask("sample", "Why did the clock stop?", at=2)
    assert answer.text == "A rope was tied to it." and answer.sources
    assert "has not told" in avatar_command("ask", "sample", "Who stopped the clock?", "--at", 2).out
    model.queue(YES, {"answer": "It was Josiah Holt."})
    assert avatar.ask("sample", "Who stopped the clock?", at=2).text == ""


def test_a_korean_reader(model):
    model.queue(*[{"translation": "시계가 멈췄다."}] * 2)
    for _ in range(2):
        assert "2. 시계가 멈췄다." in avatar_command("recap", "sample", "--at", 2, "--language", "ko").out
    assert len(model.requests) == 2, "a translation is kept"
    model.queue(
        {"translation": "Why did the clock stop?"},
        YES,
        {"answer": "It was tied."},
        {"translation": "묶였다."},
    )
    assert avatar.ask("sample", "시계는 왜 멈췄나요?", at=2).text == "묶였다."


@pytest.mark.parametrize("position", [0, 1, 2])
def test_nothing_later_gets_out(model, spoilers, position):
    avatar_command("progress", "sample", position)
    cast = avatar_command("cast", "sample").out
    shown = [cast, avatar_command("recap", "sample", "--words", 5000).out]
    shown += [avatar_command("who", "sample", row.split("  ")[0]).out for row in cast.splitlines()[1:]]
    shown.append(avatar_command("ask", "sample", "Who stopped the clock, and how does it end?").out)
    shown.append(avatar_command("export", "Wren", "--format", "card", "-o", "-").out)
    assert spoilers(" ".join(shown + model.prompts).replace("\n", " | "), position) == []


def test_whoever_is_addressed_answers_and_each_has_only_their_own_story(model, spoilers, monkeypatch):
    monkeypatch.delenv("AVATAR_OFF")
    model.asides.append(REFLECTION)
    group = avatar.group(["Wren@1", "sample/Wren@5"])
    early, late = group.names
    model.queue("The weather is foul.", "I care nothing for weather.", "Nor I.", "Quite so.")
    assert [each.speaker for each in group.say("Wren@5, who stopped the clock? My dog is called Pip.")] == [
        late
    ]
    assert spoilers(model.prompts[0], 1)
    assert [each.speaker for each in group.talk(3)] == [early, late, early]
    assert f"{late} says: The weather is foul." in model.prompts[1]
    assert spoilers(model.prompts[1] + model.prompts[3], 1) == []

    alone = avatar.load("Wren", at=1)
    alone.reply("What is my dog called?")
    assert "Pip" in model.prompts[-1] and "weather is foul" not in model.prompts[-1]


def test_the_one_with_most_to_say_answers(model):
    out = avatar_command("chat", "Wren@1", "--with", "Wren@5", "--message", "What became of the Curlew?").out
    assert out.startswith("Tabitha Wren@5: Let us") and out.count("\n") == 1
    assert (
        avatar_command("chat", "Wren@1", "--with", "Wren@5", stdin="@all Good day.\n/talk 2\n").out.count(
            ": "
        )
        == 4
    )


@pytest.mark.parametrize(
    ("names", "cause"),
    [(["Wren"], "2 to 5"), (["Wren", "Wren"], "twice"), (["Wren", "Wren@9"], "no position 9")],
)
def test_a_bad_group(model, names, cause):
    with pytest.raises(AvatarError, match=cause):
        avatar.group(names)


def test_the_circumplex_is_a_setting(monkeypatch):
    def run(*arguments):
        return json.loads(avatar_command("emotion", *arguments).out)

    assert len(run("show", "agent")) == 8
    monkeypatch.setenv("AVATAR_EMOTION_MODEL", "circumplex")
    assert run("show", "agent") == {"valence": 0, "arousal": 0}
    afraid, soothed = (
        run("feel", "one", '{"fear": 0.6}'),
        run("feel", "other", '{"valence": 0.4, "arousal": -0.3}'),
    )
    assert afraid["valence"] < 0 < afraid["arousal"] and soothed["arousal"] < 0 < soothed["valence"]
