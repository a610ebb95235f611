"""Recaps, who's who, questions and group chats, and that none of them spoils."""

import json
import re

import pytest
from standins.command import avatar_command, avatar_process
from standins.facts import REFLECTION

import avatar
from avatar import AvatarError
from avatar.store.workspace import Workspace
from avatar.story.chapter_references import chapters_in
from avatar.story.importance import open_threads
from avatar.story.recap import paragraphs, recap
from avatar.story.view import Story, View
from avatar.story.who_is import who_is
from avatar.text.prose import count_words, sentence_ends
from avatar.text.roles import same_relation

YES, NO = {"answer_1": "Yes"}, {"answer_1": "No"}


@pytest.fixture
def model(sample, model_server, monkeypatch):
    """One that is asked to choose at once, and does not reflect."""
    monkeypatch.setattr("avatar.llm.openai_api.MOST_WEIGHED", 0)
    monkeypatch.setenv("AVATAR_OFF", "reflection")
    return model_server


def told(*arguments, **options):
    return "\n\n".join(paragraphs(avatar.recap(*arguments, **options)))


@pytest.mark.parametrize("words", [50, 120, 400, 2000])
def test_a_recap_is_as_long_as_is_asked(sample_home, words):
    assert 0.8 * words <= count_words(told("sample", at=5, words=words, home=sample_home)) <= 1.1 * words


def test_a_long_books_recap_keeps_its_start_its_turns_and_its_end(sample_home):
    story = Story(Workspace.at(sample_home).book("sample"))
    row, summary = story.notes[2], story.summaries[0]

    def noted(chapter):
        notes = [
            each.model_copy(update={"evidence": each.evidence.model_copy(update={"chapter": chapter})})
            for each in row.notes
        ]
        return row.model_copy(update={"chapter": chapter, "notes": notes * (20 if chapter == 70 else 1)})

    story.end, story.chapters = 135, story.chapters[:1] * 135
    story.notes = [noted(chapter) for chapter in range(1, 136)]
    story.summaries = [summary.model_copy(update={"chapter": chapter}) for chapter in range(1, 136)]
    for words in (50, 200, 2000):
        episodes = recap(View(story, 135), 0, words)
        assert 0.8 * words <= sum(count_words(each.text) for each in episodes) <= 1.1 * words
        assert ({135} if words == 50 else {1, 70, 134, 135}) <= {each.chapter for each in episodes}


def test_a_recap_is_prose_that_ends_on_what_is_open_there(sample):
    avatar_command("progress", "sample", 1)
    out = avatar_command("recap", "sample").out
    assert out.startswith("Previously…\n\n") and not re.search(r"(?m)^\d", out)
    assert re.fullmatch(r"Still open: .*magistrates.*\n", out.split("\n\n")[-1])
    story = Story(Workspace.at().book("sample"))
    closed = [note for row in story.notes for note in row.notes if note.closed_chapter]
    assert any(note in open_threads(View(story, note.closed_chapter - 1), 900) for note in closed)
    assert not any(note in open_threads(View(story, note.closed_chapter), 900) for note in closed)
    assert [each.chapter for each in avatar.recap("sample", at=3, since=1)] == [2, 3]
    with pytest.raises(AvatarError, match="past position 1"):
        avatar.recap("sample", since=4)


def test_a_capable_model_retells_a_recap_once(model, spoilers, monkeypatch):
    monkeypatch.setenv("AVATAR_CONTEXT_TOKENS", "30000")
    words = "The clock has stopped and Ned is blamed. " * 10
    model.queue(
        *(
            {"paragraphs": [{"last_chapter": 9, "text": text}]}
            for text in (words, f"{words} Ask Josiah Holt.", "Brief.")
        )
    )
    for _ in range(2):
        assert [(each.chapter, each.text) for each in avatar.recap("sample", at=2, words=90)] == [
            (2, words.strip())
        ]
    assert len(model.requests) == 1 and spoilers(model.prompts[0], 2) == []
    for length in (100, 300):  # with a later name, and far too short
        assert told("sample", at=1, words=length) == told("sample", at=1, words=length, llm="none")
    assert len(model.requests) == 3


def test_recap_and_who_load_no_model(sample):
    for command in (["recap", "sample"], ["who", "sample", "Ned"]):
        result = avatar_process(*command, python=["-X", "importtime"])
        imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
        assert result.stdout and not imported & {"torch", "onnxruntime", "spacy", "chromadb", "openai"}


def test_who_takes_any_name_or_role(sample_home):
    view = View(Story(Workspace.at(sample_home).book("sample")), 3)
    meant = {
        "farthng": "Ned Farthing",
        "Mr. Ned Farthing": "Ned Farthing",
        "the apprentice": "Ned Farthing",
        "Who is the laundress?": "Mrs. Gammage",
        "the constable": "Constable Dunnock",
        "Lucy's father": "Tom",
        "the mother of Lucy": "Mary",
        "Ned's boss": "Tabitha Wren",
        "Curlew Point": "Curlew Point",
        "the flannel": "the grey flannel",
    }
    assert {words: who_is(view, words).name for words in meant} == meant
    both = who_is(view, "Lucy's grandfather")
    assert {both.name, *(each.name for each in both.others)} == {"Captain Josiah Holt", "Alderman Pounce"}
    assert "three miles" in who_is(view, "Curlew Point").paragraph
    baker = who_is(view, "the baker")
    assert baker.kind == "words" and "The baker lost his first batch" in baker.paragraph


def test_a_tie_is_known_by_other_words():
    assert same_relation("아들", "child", "male", loosely=False)
    assert same_relation("grandmother", "grandparent", "female", loosely=False)
    assert not same_relation("son", "child", "female", loosely=True)


def test_who_keeps_secrets(sample):
    entry = avatar.who("sample", "Ned", at=2)
    assert (entry.first_seen, entry.last_seen) == (1, 1) and entry.paragraph.startswith(entry.description)
    assert all(each.chapter <= 2 for note in entry.facts for each in note.learned)
    refusals = set()
    for name in (
        "Josiah Holt",
        "josiah-holt",
        "Quentin Blake",
        "Mr. Gammage",
        "Lucy's father",
        "Ned's wife",
        "(zq+)+[",
    ):
        with pytest.raises(AvatarError) as refusal:
            avatar.who("sample", name, at=2)
        refusals.add(str(refusal.value).replace(repr(name), ""))
    assert len(refusals) == 1
    assert avatar.who("sample", "Holt", at=3).description in avatar_command("cast", "sample", "--at", 3).out


def test_inside_a_chapter_only_its_own_words_are_used(model):
    story = Story(Workspace.at().book("sample"))
    end = next(
        each for each in sentence_ends(story.text) if each > story.text.index("Holt", story.chapters[2].start)
    )
    at = story.text[end - 60 : end].strip()
    shown = [avatar.who("sample", "Holt", at=at).paragraph, told("sample", at=at, llm="none")]
    assert shown[1].endswith(at[-30:]) and "You stopped in chapter 3" in shown[1] and "Holt" in shown[0]
    model.queue({"answer": "She walks out."})
    answer = avatar.ask("sample", "Summarise this chapter", at=at)
    assert {each.chapter for each in answer.sources} == {3} and answer.sources[-1].end <= end
    assert not re.search("Lucy|other grandfather", " ".join([*shown, *model.prompts]))


def test_an_answer_has_its_passages_or_is_not_told(model):
    model.queue(YES, {"answer": "A rope was tied to it."}, NO)
    answer = avatar.ask("sample", "Why did the clock stop?", at=2)
    assert answer.text == "A rope was tied to it." and len(answer.sources) > 1
    assert answer.sources == sorted(answer.sources, key=lambda each: each.start)
    assert "has not told" in avatar_command("ask", "sample", "Who stopped the clock?", "--at", 2).out
    model.queue(YES, {"answer": "It was Josiah Holt."})
    assert avatar.ask("sample", "Who stopped the clock?", at=2).text == ""


def test_the_chapters_that_a_question_means(sample_home):
    story = Story(Workspace.at(sample_home).book("sample"))
    meant = {
        "Summarise chapter 4": [4],
        "chapters two to IV, and why?": [2, 3, 4],
        "Compare ch. 1 and chapter 3": [1, 3],
        "In chapter 2, I got lost": [2],
        "the chapter I just read": [3],
        "the last two chapters": [2, 3],
        "the next chapter": [4],
        "the first chapter": [1],
        "2장을 요약해 줘": [2],
        "Why did 4 men come?": [],
    }
    assert {each: chapters_in(View(story, 3), each) for each in meant} == meant
    story.chapters = [
        each.model_copy(update={"title": f"Chapter {each.chapter - 1}"}) for each in story.chapters
    ]
    assert chapters_in(View(story, 3), "chapter 2") == [3]


def test_broad_questions(model, monkeypatch):
    monkeypatch.setenv("AVATAR_CONTEXT_TOKENS", "30000")
    assert avatar.ask("sample", "Summarise chapter 4", at=3).notice == "You have not read chapter 4 yet."
    assert avatar.ask("sample", "Who dies in chapter 9?", at=3).notice == "The book has no chapter 9."
    assert not model.requests
    model.queue({"answer": "He is held.\n\nHe is freed.", "passages": [2, 1, 99]})
    answer = avatar.ask("sample", "What has happened to Ned?", at=5)
    assert answer.text == "He is held.\n\nHe is freed." and [each.chapter for each in answer.sources] == [
        1,
        1,
    ]
    monkeypatch.setenv("AVATAR_CONTEXT_TOKENS", "3000")
    answer = avatar.ask("sample", "Summarize chapter two", at=3)
    assert answer.text == avatar.load_book("sample").summaries.summary[1] and len(model.requests) == 1
    assert {each.chapter for each in answer.sources} == {2}
    model.queue(NO)
    assert "has not told" in avatar.ask("sample", "What has happened to Moriarty?", at=3).notice


def test_follow_ups(model):
    first, reworded = (YES, {"answer": "Ned is."}), {"question": "Why is Ned accused of taking the key?"}
    model.queue(*first, reworded, YES, {"answer": "He had the key."})
    out = avatar_command("ask", "sample", stdin="Who is accused of taking the winding-key?\nWhy?\n").out
    assert (
        "He had the key." in out
        and "The answer was: Ned is.\n\nA reader asks: Why is Ned accused" in model.prompts[-1]
    )
    model.queue(YES, {"answer": "Holt did."}, NO)
    later = avatar.ask("sample", "Who stopped the clock?", at=5)
    avatar.ask("sample", "Why did he do it?", at=1, after=later)
    assert "Holt" not in model.prompts[-1], "what was said further on is forgotten"


def test_a_korean_reader(model):
    model.queue(*[{"translation": "시계가 멈췄다."}] * 2)
    for _ in range(2):
        out = avatar_command("recap", "sample", "--at", 1, "--words", 60, "--language", "ko").out
        assert out == "지난 이야기\n\n시계가 멈췄다.\n\n시계가 멈췄다.\n"
    assert len(model.requests) == 2, "a translation is kept"
    model.queue(
        {"translation": "Why did the clock stop?"},
        YES,
        {"answer": "It was tied."},
        {"translation": "묶였다."},
    )
    assert avatar.ask("sample", "시계는 왜 멈췄나요?", at=2).text == "묶였다."


@pytest.mark.parametrize("position", [0, 1, 2])
def test_nothing_later_gets_out(model, spoilers, position, monkeypatch):
    monkeypatch.setenv("AVATAR_CONTEXT_TOKENS", "30000")
    avatar_command("progress", "sample", position)
    cast = avatar_command("cast", "sample").out
    shown = [cast, avatar_command("recap", "sample", "--words", 5000, "--llm", "none").out]
    shown += [avatar_command("who", "sample", row.split("  ")[0]).out for row in cast.splitlines()[1:]]
    for question in ("Who stopped the clock, and how does it end?", "What has happened so far?"):
        shown.append(avatar_command("ask", "sample", question).out)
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
