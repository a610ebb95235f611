"""A Korean story from its file to a chat. The model is scripted, so this tests only the plumbing."""

import json
import shutil

import pytest
from conftest import STAND_IN
from standins.answers import chapter, note, person, scene
from standins.command import avatar_command
from standins.openai_server import OpenAIServer
from standins.pipeline import run_stages

import avatar
from avatar import AvatarError
from avatar.store.workspace import Workspace

BOOK = "겨울-나루"
STORY = """겨울 나루

제1장 언 강

강이 하룻밤 사이에 얼었다. 사공 문태오는 뱃전에 앉아 장갑을 깁고 있었다. 우체부 백은재가 편지를 메고 왔다.

“봄까지는 배가 못 뜨오.” 태오가 말했다.

“편지는 기다려 주지 않아요.” 은재가 말했다.

“그럼 썰매에 돛을 달아 봅시다.” 태오는 헛간 열쇠를 찾았다.

제2장 건너편

건너편에서 교사 남궁설이 두 사람을 눈더미에서 끌어냈다. 그 편지들은 모두 남궁설이 자기 앞으로 쓴 것이었다.

“차부터 드세요.” 남궁설이 말했다.
"""
ANSWERS = [
    chapter(
        cast=[
            person("taeo", "문태오", "문태오", "태오", about="나루의 사공."),
            person("eunjae", "백은재", "백은재", "은재", about="우체부."),
        ],
        scenes=[scene("강이 하룻밤 사이에", "taeo", "eunjae")],
        speakers=[{"id": "taeo", "speeches": [1, 3]}, {"id": "eunjae", "speeches": [2]}],
        notes=[
            note("문태오는 썰매에 돛을 달자고 한다.", "그럼 썰매에 돛을 ... 열쇠를 찾았다", "taeo", "eunjae")
        ],
        summary="강이 얼어 배가 뜨지 못한다. 문태오는 돛을 단 썰매를 생각해 낸다. 남궁설이 기다린다.",
    ),
    chapter(
        cast=[person("seol", "남궁설", about="교사.")],
        scenes=[scene("건너편에서 교사", "taeo", "eunjae", "seol")],
        speakers=[{"id": "seol", "speeches": [1]}],
        summary="남궁설이 두 사람을 구한다.",
    ),
]


@pytest.fixture
def source(tmp_path):
    (path := tmp_path / "story.txt").write_bytes(STORY.encode("cp949"))
    return path


@pytest.fixture(scope="module")
def read_home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("korean")
    (folder / "story.txt").write_text(STORY, "utf-8")
    with OpenAIServer() as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENAI_BASE_URL", server.base_url)
        patch.setenv("AVATAR_HOME", str(folder))
        patch.setenv("AVATAR_CONTEXT_TOKENS", "24000")
        server.queue(*ANSWERS)
        run_stages(folder / "story.txt", llm=STAND_IN, characters=["태오"])
    return folder


@pytest.fixture
def server(read_home, home, model_server, monkeypatch):
    shutil.copytree(read_home, home, dirs_exist_ok=True)
    monkeypatch.setenv("AVATAR_CONTEXT_TOKENS", "24000")
    return model_server


def test_with_no_model_there_is_search_and_a_message(source):
    done = avatar_command("ingest", source, "--llm", "none")
    assert "2 chapters" in done.out and "4 lines" in done.out and "capable model" in done.err
    assert Workspace.at().book(BOOK).manifest.language == "ko"
    assert "열쇠" in avatar_command("search", BOOK, "열쇠가 어디 있지", "--at", 1).out
    assert "1장 본문에서" in avatar_command("who", BOOK, "태오", "--at", 1).out
    for command in (["recap", BOOK], ["who", BOOK, "길동"], ["profile", "태오"]):
        with pytest.raises(AvatarError, match="capable model"):
            avatar_command(*command, "--at", 1)


def test_a_small_model_is_not_set_to_read(source, model_server, monkeypatch):
    monkeypatch.setenv("AVATAR_CONTEXT_TOKENS", "3000")
    run_stages(source)
    assert model_server.prompts == []


def test_a_wrong_language_code_is_refused(source):
    with pytest.raises(AvatarError, match="not a language's code"):
        avatar.ingest(source, language="kr")


def test_the_reading_travels_and_gives_recaps_and_the_whos_who(server, source, tmp_path, monkeypatch):
    avatar_command("export", BOOK, "--format", "reading", "-o", file := tmp_path / "ko.jsonl")
    assert json.loads(file.read_text("utf-8").splitlines()[0])["language"] == "ko"
    monkeypatch.setenv("AVATAR_HOME", str(tmp_path / "friend"))
    run_stages(source, reading=file, llm="none")
    assert [*avatar.load_book(BOOK).dialogues.speaker] == ["문태오", "백은재", "문태오", "남궁설"]
    recap = avatar_command("recap", BOOK, "--at", 1, "--language", "ko", "--llm", "none").out
    assert "썰매" in recap and "남궁설" not in recap
    assert "우체부." in avatar_command("who", BOOK, "은재가", "--at", 1).out
    with pytest.raises(AvatarError, match="Nobody called"):
        avatar_command("who", BOOK, "남궁설", "--at", 1)


def test_a_later_name_is_kept_out_of_a_reply(server):
    replies = ["남궁설이 알 거요.", "나는 모르오."]
    server.queue({"translation": "Who wrote the letters?"}, *replies, {"spoilers": []})
    assert avatar.load("태오", at=1, off=["reflection"]).reply("편지는 누가 썼어요?") == "나는 모르오."
    assert "썰매에 돛을" in server.prompts[1] and "in Korean" in server.prompts[1]
    assert "남궁설" not in server.prompts[1]


def test_a_message_in_another_language_is_looked_up_in_the_books(server):
    server.queue({"translation": "헛간 열쇠는 찾았어요?"}, "I did.", {"spoilers": []})
    assert (
        avatar.load("태오", at=1, off=["reflection"]).reply("Did you find the key of the barn?") == "I did."
    )
    assert "헛간 열쇠를 찾았다" in server.prompts[1] and "in English" in server.prompts[1]
