"""A change redoes what depends on it, and nothing else."""

import json
import shutil

import pytest
from conftest import SAMPLE
from standins.pipeline import run_stages

import avatar
from avatar import AvatarError
from avatar.store.embedding import Embedder
from avatar.store.index import VectorIndex
from avatar.store.workspace import Workspace

WREN = "profiles/sample/tabitha-wren.json"


@pytest.fixture
def no_indexing(monkeypatch):
    monkeypatch.setattr(VectorIndex, "build", lambda *_: pytest.fail("the text was embedded again"))


def test_a_second_run_does_nothing(sample, model_server):
    assert run_stages("sample") == []
    assert run_stages(SAMPLE) == []


def test_a_second_character_costs_only_their_stages(sample, model_server, no_indexing):
    before = (sample / WREN).read_bytes()
    assert run_stages("sample", characters=["pounce"]) == ["profile", "arc"]
    assert (sample / WREN).read_bytes() == before
    assert not [prompt for prompt in model_server.prompts if "You take notes" in prompt]


def test_a_lost_profile_is_remade_from_kept_answers(sample, model_server):
    before = (sample / WREN).read_bytes()
    (sample / WREN).write_text("{")
    assert run_stages("sample") == ["profile", "arc"]
    assert (sample / WREN).read_bytes() == before
    assert not model_server.requests


def test_a_correction_keeps_the_id_and_the_vectors(sample, model_server, no_indexing):
    corrections = sample / "data/corrections/sample.toml"
    corrections.parent.mkdir()
    corrections.write_text('[[rename]]\r\nname = "Miss Wren"\r\nto = "Tabby"\r\n', "utf-16")
    assert run_stages("sample") == ["dialogues", "profile", "arc"]
    assert not [prompt for prompt in model_server.prompts if "You take notes" in prompt]
    assert json.loads((sample / WREN).read_bytes())["name"] == "Tabby"
    assert avatar.load("Tabby").name == "Tabby"


def test_a_heading_setting_is_kept_and_outdates_the_profile(sample, model_server):
    assert run_stages("sample", {"heading": r"CHAPTER (I|IV)\..*"}, until="dialogues") == [
        "chapters",
        "dialogues",
    ]
    assert run_stages("sample", until="dialogues") == []
    with pytest.raises(AvatarError, match="has changed since"):
        avatar.load("Wren")


def test_a_deleted_index_is_rebuilt(sample, model_server):
    shutil.rmtree(sample / "data/vectordb")
    assert run_stages("sample") == ["index"]


def test_another_text_of_the_same_title_gets_its_own_id(home, tmp_path):
    other = tmp_path / "other.txt"
    other.write_bytes(SAMPLE.read_bytes().replace(b"peppermint", b"humbug"))
    for source in (SAMPLE, other, SAMPLE):
        run_stages(source, until="chapters")
    assert [book.id[-6:] for book in Workspace.at().books()] == ["tongue", "ngue-2"]


@pytest.mark.parametrize("answer", ["I would rather not.", '{"answer_1": '])
def test_a_model_that_fails_leaves_the_profile(sample, model_server, answer):
    before = (sample / WREN).read_bytes()
    model_server.queue(*[answer] * 60)
    with pytest.raises(AvatarError, match="did not read chapters 1, 2"):
        run_stages("sample", llm="openai:other", reading="none")
    assert (sample / WREN).read_bytes() == before


def test_no_model_and_no_reading_says_what_is_absent(sample):
    run_stages("sample", llm="none", reading="none")
    profile = avatar.load("Wren", llm="none").profile
    assert {"big_five", "values", "relationships", "rules"} <= set(profile.absent)
    assert "let us take it to pieces" in [pattern.phrase for pattern in profile.speech_patterns]


@pytest.mark.parametrize("name", ["data/processed/sample/manifest.json", WREN])
def test_a_newer_format_is_refused_and_kept(sample, model_server, name):
    newer = json.dumps(json.loads((sample / name).read_bytes()) | {"format_version": 99})
    (sample / name).write_text(newer)
    with pytest.raises(AvatarError, match="newer Avatar"):
        run_stages("sample")
    assert (sample / name).read_text() == newer


def test_every_word_reaches_an_embedding():
    embedder = Embedder("sentence-transformers/all-MiniLM-L6-v2")
    text = " ".join(f"zq{number}xv{number}" for number in range(80))
    pieces = embedder.pieces(text)
    assert len(pieces) > 1
    assert "".join(pieces) == text
    assert (embedder(pieces[-1:]) != embedder([pieces[-1][:-1] + "k"])).any()


def test_a_new_book_is_parsed_once(monkeypatch):
    from avatar.extractors import edition

    calls, real = [], edition.read_book
    monkeypatch.setattr(edition, "read_book", lambda *given: calls.append(given) or real(*given))
    avatar.ingest(SAMPLE, until="chapters")
    assert len(calls) == 1
