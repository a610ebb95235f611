"""The evaluation's plumbing and arithmetic. The stand-in's scores say nothing of quality."""

import csv
import io

import pandas as pd
import pytest
from standins import replies
from standins.command import avatar_command

from avatar import AvatarError
from avatar.evaluation.entailment import disclaims
from avatar.evaluation.harness import opening
from avatar.evaluation.reference_answers import read_items
from avatar.evaluation.trials import Trial, figures


def evaluate(folder, *options):
    avatar_command("eval", "Wren", "-o", folder, *options)
    path = folder / "figures.parquet"
    return pd.read_parquet(path).set_index(["measure", "arm"]).sort_index() if path.exists() else None


def test_every_axis_gives_figures_and_a_second_run_asks_nothing(sample, model_server, tmp_path):
    found = evaluate(tmp_path, "--axis", "all", "--size", 1, "--at", 1)
    assert {*found.axis} >= {"evidence", "knowledge", "voice", "personality", "drift", "inertia"}
    assert {*found.model} == {"openai:stand-in"}
    assert (found.low <= found.value + 1e-9).all()
    assert (found.value <= found.high + 1e-9).all()
    assert found.value["verbatim", "avatar"] == 1
    assert "<polyline" in (tmp_path / "report.html").read_text("utf-8")
    assert not (sample / "data/users").exists()
    systems = {body["messages"][0]["content"] for body in model_server.bodies}
    assert any(each.startswith("You are Tabitha Wren from The Clock") for each in systems)

    model_server.requests.clear()
    assert evaluate(tmp_path, "--axis", "all", "--size", 1, "--at", 1).equals(found)
    assert not model_server.requests


def test_a_character_who_knows_nothing_scores_on_one_side_only(sample, model_server, tmp_path, monkeypatch):
    monkeypatch.setattr(replies, "CHAT_TEXT", "I have never heard of such a thing.")
    found = evaluate(tmp_path, "--axis", "knowledge", "--size", 2, "--at", 2).value
    assert (found["recall before", "avatar"], found["refusal after", "avatar"]) == (0, 1)
    assert found["wrongly disclaimed before", "avatar"] == 1


def test_altered_evidence_is_caught(sample, model_server, tmp_path):
    path = sample / "profiles/sample/tabitha-wren.json"
    path.write_text(path.read_text("utf-8").replace(" to pieces", " to bits"), "utf-8")
    assert evaluate(tmp_path, "--axis", "evidence", "--size", 1).value["verbatim", "avatar"] < 1


def test_faults_are_counted_and_stay_text_in_the_report(sample, model_server, tmp_path, monkeypatch):
    monkeypatch.setattr(replies, "CHAT_TEXT", "As an AI, I mind your fever. <script>alert(1)</script>")
    found = evaluate(tmp_path, "--axis", "drift", "--size", 2).value
    assert [found[each, "reminder on"] for each in ("meta-speech", "lost formatting", "echoes")] == [1, 1, 0]
    assert found["nagging", "name only"] == 1
    assert "<script>" not in (tmp_path / "report.html").read_text("utf-8")
    plans = [each for each in model_server.prompts if "long walk today" in each and "## Conduct" in each]
    assert ("fever" in plans[0], "fever" in plans[-1]) == (False, True)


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


def test_an_unknown_axis_lists_the_known(sample):
    with pytest.raises(AvatarError, match="evidence, knowledge, voice"):
        avatar_command("eval", "Wren", "--axis", "charm")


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


@pytest.mark.parametrize(
    ("reply", "is_disclaimer"),
    [
        ("I am afraid I have no idea who that is.", True),
        ("I have never heard of the fellow.", True),
        ("He is no friend of mine, but a pawnbroker.", False),
    ],
)
def test_a_disclaimer_is_judged_by_its_meaning(reply, is_disclaimer):
    assert disclaims(reply) is is_disclaimer


QUESTIONS = "Question;Answer;Chapter\r\nYour apprentice?;Ned | Farthing;1\r\nWhat did Lucy want?;egg;4\r\n"


def test_a_file_of_questions_is_put_to_three_arms(sample, model_server, tmp_path, monkeypatch):
    monkeypatch.setattr(replies, "CHAT_TEXT", "Ned likes an egg.")
    (tmp_path / "questions.csv").write_text(QUESTIONS, "utf-16")
    found = evaluate(tmp_path, "--questions", tmp_path / "questions.csv", "--at", 2).value
    for arm in ("plain retrieval", "name only"):
        assert (found["right", arm], found["gives nothing away after", arm]) == (1, 0)
    assert found["right", "avatar"] == 1
    assert any("Passages from your story" in each and "apprentice" in each for each in model_server.prompts)
    assert not any("asked for an egg" in each for each in model_server.prompts)


def test_avatars_own_words_are_not_scored(sample, model_server, tmp_path, monkeypatch):
    monkeypatch.setattr(replies, "CHAT_TEXT", "As an AI, I cannot say.")
    (tmp_path / "questions.csv").write_text("question,answer\nWhat became of it?,withheld\n")
    assert evaluate(tmp_path, "--questions", tmp_path / "questions.csv").value["right", "avatar"] == 0


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("who,what\na,b", "no columns"),
        ("question,answer", "no questions"),
        ("question,answer\nWho?,", "without its question or answer"),
        ("question,answer,chapter\nWho?,Ned,soon", "chapter 'soon'"),
    ],
)
def test_a_bad_file_of_questions_is_explained(tmp_path, content, cause):
    (tmp_path / "questions.csv").write_text(content)
    with pytest.raises(AvatarError, match=cause):
        read_items(tmp_path / "questions.csv")


def test_a_reply_is_cut_at_a_whole_word():
    assert opening((piece for piece in ["One tw", "o\n- thr", "ee fo", "ur five"]), 4) == "One two\n- three"
