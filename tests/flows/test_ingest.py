"""The real flow, from a mirror to a conversation."""

import json

import pandas as pd
import pytest
import requests
from conftest import SAMPLE
from standins.command import avatar_command, avatar_process
from standins.mirror import ERROR_PAGE, Mirror
from standins.workspaces import tables_of

from avatar import AvatarError
from avatar.flows.prefect_server import _private_server, _wait


def evidence_in(node):
    if isinstance(node, dict):
        yield from node.get("evidence", [])
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from evidence_in(child)


def test_from_a_number_to_a_reply_on_a_real_model(home, monkeypatch, small_model):
    monkeypatch.setenv("AVATAR_LLM", f"local:{small_model}")
    with Mirror({77: SAMPLE.read_bytes()}) as mirror:
        monkeypatch.setenv("AVATAR_GUTENBERG_MIRROR", mirror.url)
        first = avatar_process("ingest", 77)
        second = avatar_process("ingest", 77, python=["-X", "importtime"])
        assert mirror.paths == ["/cache/epub/77/pg77.txt"]

    assert first.returncode == 0, first.stderr
    assert "Next: avatar chat" in first.stdout
    assert "prefect" not in first.stderr.lower()
    assert " | " not in first.stderr, "a library's log line got through"
    assert "Up to date" in second.stdout
    imported = {line.rpartition("|")[2].strip() for line in second.stderr.splitlines()}
    assert "avatar.flows.stages" in imported
    assert not imported & {"prefect", "torch", "chromadb", "spacy"}

    book = "the-clock-that-held-its-tongue"
    text = (home / "data/processed" / book / "text.txt").read_text("utf-8")
    profile = json.loads(next((home / "profiles" / book).iterdir()).read_bytes())
    assert len(profile["big_five"]) == 5
    assert len(profile["snapshots"]) == 5
    evidence = list(evidence_in(profile))
    assert len(evidence) > 40
    assert all(text[each["start"] : each["end"]] == each["text"] for each in evidence)

    chat = avatar_process(
        "chat", "wren", stdin="Who stopped the clock?\n/sources\n", python=["-X", "importtime"]
    )
    assert chat.returncode == 0, chat.stderr
    assert chat.stdout.splitlines()[0].strip()
    assert "(CHAPTER" in chat.stdout
    assert "prefect" not in chat.stderr


def test_runs_show_on_the_users_prefect_server(home):
    with _private_server() as (url, process, log):
        _wait(url, process, log)
        result = avatar_process(
            "ingest", SAMPLE, "--until", "chapters", PREFECT_API_URL=url, PREFECT_HOME=str(home)
        )
        runs = requests.post(f"{url}/flow_runs/filter", timeout=30).json()
    assert result.returncode == 0, result.stderr
    assert [run["state_type"] for run in runs] == ["COMPLETED"]


def test_tables_have_their_columns_and_match_the_text(sample_home):
    folder = sample_home / "data/processed/sample"
    text = (folder / "text.txt").read_text("utf-8")
    columns = {
        "chapters": "chapter title start end",
        "dialogues": "chapter turn start end text speaker speaker_id addressees confidence method",
        "characters": "character_id name aliases gender first_chapter lines is_narrator",
        "chunks": "chapter start end text present",
        "scenes": "chapter start end present",
        "facts": "subject relation object from_chapter until_chapter known_by evidence",
        "snapshots": "character_id chapter summary knowledge goals emotions relationships",
        "rules": "character_id trigger action priority from_chapter support",
    }
    for name, wanted in columns.items():
        table = pd.read_parquet(folder / f"{name}.parquet")
        assert set(wanted.split()) <= set(table.columns), name
        if "text" in table:
            assert [text[row.start : row.end] for row in table.itertuples()] == list(table.text)


def test_an_ascii_locale_changes_nothing(home, tmp_path):
    source = tmp_path / "story.txt"
    source.write_text("“Café,” said Zoë.\n\n“Thé,” said Owen to Zoë.\n", "utf-8")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    result = avatar_process("ingest", source, "--id", "cafe", "--until", "dialogues", **ascii_only)
    assert result.returncode == 0, result.stderr
    lines = pd.read_parquet(home / "data/processed/cafe/dialogues.parquet")
    assert (lines.text[0], lines.speaker[0]) == ("Café,", "Zoë")
    assert "Zoë" in avatar_process("cast", "cafe", **ascii_only).stdout


def test_a_dry_run_estimates_and_sends_nothing(home, model_server):
    table = avatar_command("ingest", SAMPLE, "--dry-run", "--reading", "none").out
    assert "profile of Tabitha Wren" in table
    assert "reading" in table
    assert not model_server.requests
    assert not (home / "data/processed").exists()


def test_a_dry_run_of_finished_work_is_free(sample, model_server):
    assert "no model calls" in avatar_command("ingest", "sample", "--dry-run").out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["404"], "404"),
        (["5", "--until", "index"], "HTML|web page"),
        (["6", "--until", "index"], "cut"),
        (["empty.txt"], "empty"),
        (["picture.txt"], "image|binary|not text"),
        (["nowhere.txt"], "is not a file"),
        (["sample", "--character", "Wrenn"], "Did you mean Tabitha Wren"),
        (["sample", "--llm", "anthropic:some-model"], "ANTHROPIC_API_KEY"),
        (["sample", "--llm", "gpt"], "names no model"),
        (["sample", "--until", "later"], "The stages are"),
        (["sample", "--id", "../up"], "cannot be a book id"),
        (["sample", "--review", "--llm", "local"], "more capable"),
    ],
)
def test_bad_input_gets_one_message_and_spoils_nothing(
    sample, model_server, tmp_path, monkeypatch, arguments, cause
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.txt").touch()
    (tmp_path / "picture.txt").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    before = tables_of(sample)
    with Mirror({}) as mirror:
        mirror.add_book(5, ERROR_PAGE)
        mirror.add_book(6, SAMPLE.read_bytes()[:9000])
        monkeypatch.setenv("AVATAR_GUTENBERG_MIRROR", mirror.url)
        with pytest.raises(AvatarError, match=cause):
            avatar_command("ingest", *arguments)
    assert tables_of(sample) == before


def test_a_failure_has_no_traceback():
    result = avatar_process("profile", "Nobody")
    assert result.returncode == 1
    assert result.stderr.startswith("Error: There are no books")
    assert "Traceback" not in result.stderr


def test_start_falls_back_on_the_sample(sample, model_server):
    result = avatar_command("start", "1661")
    assert "Using the sample story instead" in result.err
    assert "Tabitha Wren: Let us take it" in result.out


def test_a_proxy_is_not_asked_for_prefects_own_server(home, model_server):
    with Mirror() as proxy:
        result = avatar_process(
            "ingest",
            SAMPLE,
            "--until",
            "read",
            "--through",
            1,
            HTTP_PROXY=proxy.url,
            NO_PROXY="",
            no_proxy="",
        )
    assert result.returncode == 0, result.stderr
    assert proxy.paths == []
