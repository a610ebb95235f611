"""A change to what a stage writes must reach stored books, and must cost no model call."""

from standins.pipeline import run_stages

from avatar.flows.fingerprints import VERSIONS
from avatar.schemas.book import Chapter
from avatar.schemas.dialogue import Line
from avatar.schemas.story import Chunk, Scene
from avatar.store.book import digest
from avatar.store.workspace import Workspace

# When this fails, raise that stage's version, and record it here with the new digest.
RECORDED = {
    "chapters": (1, "a90ae4bd"),
    "dialogues": (3, "6bbaf6c5"),
    "index": (1, "72ed55c0"),
    "profile": (1, "0478ed58"),
}


def test_what_a_stage_writes_changes_only_with_its_version(sample):
    files = Workspace.at().book("sample")
    profile = files.profile("tabitha-wren")
    written = {
        "chapters": [files.text(), *((each.title, each.start, each.end) for each in files.read(Chapter))],
        "dialogues": [
            *((each.start, each.speaker) for each in files.read(Line)),
            *((each.start, each.present) for each in files.read(Scene)),
        ],
        "index": [(each.start, each.end) for each in files.read(Chunk)],
        "profile": [each.model_dump_json() for each in (*profile.biography, *profile.relationships)],
    }
    assert {stage: (VERSIONS[stage], digest(repr(each))[:8]) for stage, each in written.items()} == RECORDED


def test_new_versions_of_every_stage_ask_no_model(sample, model_server, monkeypatch):
    run_stages("sample", reading="none", through=2)
    asked = len(model_server.requests)
    for stage, version in VERSIONS.items():
        monkeypatch.setitem(VERSIONS, stage, version + 1)
    assert set(run_stages("sample", through=2)) >= set(VERSIONS)
    assert 0 < asked == len(model_server.requests)
