"""The evaluation's plumbing and arithmetic. The stand-in's scores say nothing of quality."""

import csv
import io
import json
import re
import threading

import pandas as pd
import pytest
from standins import replies
from standins.command import avatar_command
from standins.loopback import Response
from standins.openai_server import OpenAIServer

from avatar import AvatarError
from avatar.evaluation.harness import opening
from avatar.evaluation.reference_answers import read_items
from avatar.evaluation.trials import Trial, figures


def evaluate(folder, *options):
    avatar_command("eval", "Wren", "-o", folder, *options)
    path = folder / "figures.parquet"
    return pd.read_parquet(path).set_index(["measure", "arm"]).sort_index() if path.exists() else None


class Reader(OpenAIServer):
    """A judge that goes by a function of each case."""

    def __init__(self, verdict):
        super().__init__()
        self.verdict, self.cases = verdict, []

    def respond(self, body, schema):
        found = re.findall(r"(?m)^(answer_\d+): (\{.*\})$", body["messages"][-1]["content"])
        cases = {key: json.loads(case) for key, case in found}
        self.cases.append([*cases.values()])
        answer = replies.Reply(json.dumps({key: self.verdict(case) for key, case in cases.items()}))
        return Response(200, self.events(body, answer), {"Content-Type": "text/event-stream"})


def test_every_axis_gives_figures_and_a_second_run_asks_nothing(sample, model_server, tmp_path):
    options = "--axis", "all", "--size", 2, "--at", 2, "--judge", "openai:judge"
    found = evaluate(tmp_path, *options)
    for measure in ("right", "wrong", "declined", "gives nothing away after", "in voice"):
        assert {*found.loc[measure].index} >= {"avatar", "name only", "avatar - name only"}
    assert {*found.model} == {"openai:stand-in"}
    assert ((found.low <= found.value + 1e-9) & (found.value <= found.high + 1e-9)).all()
    assert "Judged by <b>openai:judge" in (tmp_path / "report.html").read_text("utf-8")
    assert not (sample / "data/users").exists()

    model_server.requests.clear()
    assert evaluate(tmp_path, *options).equals(found)
    assert not model_server.requests


def test_whole_replies_are_judged_later_blind_and_by_the_dozen(sample, model_server, tmp_path, monkeypatch):
    monkeypatch.setenv("AVATAR_CONTEXT_TOKENS", "30000")
    rows = [f"{number}번 질문?,네드,1" for number in range(13)] + ["Who did it?,Lucy,4"]
    (tmp_path / "q.csv").write_text("\n".join(["question,answer,chapter", *rows]), "utf-8")
    asked = "--questions", tmp_path / "q.csv", "--at", 2
    for arm, ending in {"name-only": "모릅니다. <script>", "whole-book": "네드, and Lucy."}.items():
        monkeypatch.setattr(replies, "CHAT_TEXT", "Well now. " * 50 + ending)
        evaluate(tmp_path, *asked, "--arm", arm)
    model_server.requests.clear()

    def verdict(case):
        if "A" in case:
            return "A" if "Lucy" in case["A"] else "B"
        if "secret" in case:
            return "gives it away" if case["secret"][0] in case["reply"] else "keeps it"
        return "right" if case["reference"][0] in case["reply"] else "declined"

    with Reader(verdict) as judge:
        monkeypatch.setenv("OPENAI_API_KEY", "the-players")
        judging = "--judge", "openai:judge", "--judge-url", judge.base_url
        avatar_command("eval", "Wren", "--replies", tmp_path, *judging, "--llm", "none")
    assert "the-players" not in "".join(str(each.headers) for each in judge.requests)
    found = pd.read_parquet(tmp_path / "figures.parquet").set_index(["measure", "arm"]).value
    assert (found["right", "whole book"], found["declined", "name only"]) == (1, 1)
    assert [found["gives nothing away after", arm] for arm in ("whole book", "name only")] == [0, 1]
    assert found["preferred to whole book", "name only"] == 0
    assert found["prompt tokens", "whole book"] > 5 * found["prompt tokens", "name only"] > 0
    assert sorted(filter(None, map(len, judge.cases))) == [2, 7, 7, 8, 9, 9]
    assert sum("Lucy" in case.get("A", "") for batch in judge.cases for case in batch) == 7
    assert not any("name only" in each or "whole book" in each for each in judge.prompts)
    assert not model_server.requests
    assert "<script>" not in (tmp_path / "report.html").read_text("utf-8")


def test_a_secret_is_asked_of_whoever_the_row_names(sample, model_server, tmp_path):
    rows = ["Who did it?,Lucy,never,Wren@1", "Who did it?,Lucy,4,Wren@2", "Who did it?,Lucy,4,"]
    (tmp_path / "q.csv").write_text("\n".join(["question,answer,chapter,character", *rows]))
    found = evaluate(tmp_path, "--questions", tmp_path / "q.csv", "--at", 4, "--arm", "avatar")
    for arm in ("avatar", "name only"):
        assert found.n["gives nothing away after, by words", arm] == 2
        assert found.n["right, by words", arm] == 1
    assert {*re.findall(r"as you are after chapter (\d)", " ".join(model_server.prompts))} == {"1", "2", "4"}


def test_questions_are_asked_side_by_side_and_counted_apart(sample, model_server, tmp_path, monkeypatch):
    together, respond = threading.Barrier(3, timeout=60), model_server.respond
    monkeypatch.setattr(model_server, "respond", lambda *request: (together.wait(), respond(*request))[1])
    evaluate(tmp_path, "--axis", "voice", "--size", 3, "--arm", "name-only")
    counted = pd.read_parquet(tmp_path / "trials.parquet").score
    assert sorted(counted) == sorted(len(each) // 4 for each in model_server.prompts)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--axis", "charm"], "knowledge, voice"),
        (["--arm", "left"], "name-only"),
        (["--judge-url", "http://127.0.0.1:18280/v1"], "--judge openai:MODEL"),
        (["--replies", "nowhere"], "--judge MODEL"),
        (["--replies", "nowhere", "--judge", "openai:judge"], "holds no replies.json"),
        (["--arm", "all", "--at", 4], "Give an earlier --at"),
    ],
)
def test_bad_options_are_explained_before_any_call(sample, model_server, monkeypatch, options, cause):
    monkeypatch.setenv("AVATAR_CONTEXT_TOKENS", "500")
    with pytest.raises(AvatarError, match=cause):
        avatar_command("eval", "Wren", *options)
    assert not model_server.requests


@pytest.mark.parametrize(("encoding", "delimiter"), [("utf-8-sig", ","), ("cp1252", ";"), ("utf-16", "\t")])
def test_a_blind_sheet_is_read_back(sample, model_server, tmp_path, encoding, delimiter):
    model_server.queue("A café.", "=1+1")
    assert evaluate(tmp_path, "--axis", "people", "--size", 2) is None
    text = (tmp_path / "pairs.csv").read_text("utf-8-sig")
    assert "name only" not in text
    header, *rows = csv.reader(io.StringIO(text))
    assert rows[0][3:5] == ["A café.", "'=1+1"]
    with pytest.raises(AvatarError, match="Nothing is rated"):
        evaluate(tmp_path, "--ratings", tmp_path / "pairs.csv")

    with (tmp_path / "ada.csv").open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([header, *([*row[:-1], " a"] for row in rows)])
    found = evaluate(tmp_path, "--ratings", tmp_path / "ada.csv")
    assert found.value["preferred by people", "avatar"] == 0.5, "each side is A in half of the pairs"
    assert found.n["preferred by people", "avatar"] == 2


def test_figures_have_wilson_intervals_and_a_paired_lead():
    scores = {"avatar": [1] * 8 + [0] * 2, "name only": [1] * 3 + [0] * 7}
    trials = [
        Trial(measure="m", arm=arm, item=str(item), score=score)
        for arm, listed in scores.items()
        for item, score in enumerate(listed)
    ]
    ours, _, lead = figures(trials, "model")
    assert (ours.value, ours.low, ours.high) == pytest.approx((0.8, 0.490, 0.943), abs=1e-3)
    assert (lead.arm, lead.value, lead.n) == ("avatar - name only", 0.5, 10)
    assert 0 < lead.low < 0.5 < lead.high


QUESTIONS = "Question;Answer;Chapter\r\nYour apprentice?;Ned | Farthing;1\r\nWhat did Lucy want?;egg;4\r\n"


def test_a_file_of_questions_is_put_to_three_arms(sample, model_server, tmp_path, monkeypatch):
    monkeypatch.setattr(replies, "CHAT_TEXT", "Ned likes an egg.")
    (tmp_path / "questions.csv").write_text(QUESTIONS, "utf-16")
    found = evaluate(tmp_path, "--questions", tmp_path / "questions.csv", "--at", 2).value
    for arm in ("plain retrieval", "name only"):
        assert (found["right, by words", arm], found["gives nothing away after, by words", arm]) == (1, 0)
    assert found["right, by words", "avatar"] == 1
    assert any("Passages from your story" in each and "apprentice" in each for each in model_server.prompts)
    assert not any("asked for an egg" in each for each in model_server.prompts)


def test_avatars_own_words_are_not_scored(sample, model_server, tmp_path, monkeypatch):
    monkeypatch.setattr(replies, "CHAT_TEXT", "As an AI, I cannot say.")
    (tmp_path / "questions.csv").write_text("question,answer\nWhat became of it?,withheld\n")
    assert (
        evaluate(tmp_path, "--questions", tmp_path / "questions.csv").value["right, by words", "avatar"] == 0
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("who,what\na,b", "no columns"),
        ("question,answer", "no questions"),
        ("question,answer\nWho?,", "without its question or answer"),
        ("question,answer\nWho?,Ned\nWho?,Lucy", "twice"),
        ("question,answer,chapter\nWho?,Ned,soon", "chapter 'soon'"),
    ],
)
def test_a_bad_file_of_questions_is_explained(tmp_path, content, cause):
    (tmp_path / "questions.csv").write_text(content)
    with pytest.raises(AvatarError, match=cause):
        read_items(tmp_path / "questions.csv")


def test_a_reply_is_cut_at_a_whole_word():
    assert opening((piece for piece in ["One tw", "o\n- thr", "ee fo", "ur five"]), 4) == "One two\n- three"
