"""Kills, full disks, damaged indexes, and runs at the same time."""

import errno
import json
import os
import random
import shutil
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

import psutil
import pytest
from conftest import SAMPLE
from standins.command import avatar_command
from standins.pipeline import run_stages
from standins.workspaces import another_story, tables_of

import avatar
from avatar import AvatarError
from avatar.store.workspace import Workspace

RENAME = '[[rename]]\nname = "Miss Wren"\nto = "Tabby"\n'


def started(*arguments):
    command = [sys.executable, "-m", "avatar", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def found(book, query="Who stopped the clock?"):
    return json.loads(avatar_command("search", book, query, "--json").out)


def correct(home):
    (home / "data/corrections").mkdir(exist_ok=True)
    (home / "data/corrections/sample.toml").write_text(RENAME)


def test_after_kill_9_the_same_command_gives_the_same_tables(home, model_server, monkeypatch, tmp_path):
    monkeypatch.setenv("AVATAR_CONCURRENCY", "1")
    with started("ingest", SAMPLE, "--id", "sample", "--reading", "none") as process:
        while len(model_server.requests) < 4 and process.poll() is None:
            time.sleep(0.01)
        children = psutil.Process(process.pid).children(recursive=True)
        process.kill()
    assert children, "there was no Prefect server to leave behind"
    deadline = time.monotonic() + 60
    while any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in children):
        assert time.monotonic() < deadline, "the server outlived the run"
        time.sleep(0.1)
    finished = model_server.prompts[:-1]  # the last may have been cut off

    model_server.requests.clear()
    run_stages(SAMPLE, book_id="sample")
    assert not set(finished) & set(model_server.prompts)
    monkeypatch.setenv("AVATAR_HOME", str(tmp_path / "unbroken"))
    run_stages(SAMPLE, book_id="sample", reading="none")
    assert tables_of(home) == tables_of(tmp_path / "unbroken")


class Killed(BaseException):
    pass


def test_a_kill_between_any_two_renames_is_noticed_and_mended(sample, tmp_path, monkeypatch):
    correct(sample)
    shutil.copytree(sample, tmp_path / "before")
    run_stages("sample", llm="none", until="index")
    wanted, rename = tables_of(sample), Path.replace
    for survivors in count():
        shutil.copytree(tmp_path / "before", sample, dirs_exist_ok=True)
        done = count()

        def mortal(path, target, done=done, survivors=survivors):
            if next(done) >= survivors:
                raise Killed
            return rename(path, target)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", mortal)
            try:
                run_stages("sample", llm="none", until="index")
                break
            except Killed:
                pass
        try:
            cast = avatar_command("cast", "sample").out
            speakers = {*avatar.load_book("sample").dialogues.speaker}
            assert ("Tabby" in cast) == ("Tabby" in speakers)
        except AvatarError as error:
            assert "avatar ingest sample" in str(error)
        run_stages("sample", llm="none", until="index")
        assert tables_of(sample) == wanted
    assert survivors >= 7


@pytest.mark.parametrize("room", range(5))
def test_a_full_disk_loses_nothing(sample, monkeypatch, room):
    correct(sample)
    before, written = tables_of(sample), count()

    def full(_descriptor):
        if next(written) >= room:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(OSError, match="No space"):
            run_stages("sample", llm="none")
    assert tables_of(sample) == before
    assert avatar.load("Wren", llm="none").name == "Tabitha Wren"


def scramble(path):
    path.write_bytes(random.Random(0).randbytes(path.stat().st_size))


def halve(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


@pytest.mark.parametrize(
    ("pattern", "damage"),
    [("chroma.sqlite3", how) for how in (scramble, halve, Path.unlink)]
    + [("*/*", how) for how in (scramble, halve, Path.unlink)],
)
def test_a_damaged_index_is_built_again(sample, pattern, damage):
    wanted = found("sample")
    paths = list((sample / "data/vectordb").glob(pattern))
    assert paths
    for path in paths:
        damage(path)
    for _ in range(2):
        again = avatar_command("search", "sample", "Who stopped the clock?", "--json")
        assert json.loads(again.out) == wanted
    assert not again.err


def test_ingestions_at_once_and_a_chat_beside_them(sample, model_server, tmp_path):
    for word in ("bell", "peace"):
        (tmp_path / f"{word}.txt").write_bytes(another_story(word))
    wanted, wren = found("sample"), avatar.load("Wren")
    runs = [
        started("ingest", tmp_path / f"{word}.txt", "--until", "index") for word in ("bell", "bell", "peace")
    ]
    while any(run.poll() is None for run in runs):
        assert wren.reply("Who stopped the clock?")
        assert found("sample") == wanted
        time.sleep(2)
    assert [(run.communicate()[0].count("Error"), run.returncode) for run in runs] == [(0, 0)] * 3
    assert len(Workspace.at().books()) == 3
    for book in Workspace.at().books():
        result = avatar_command("search", book.id, "clock", "--json")
        assert json.loads(result.out)
        assert not result.err, "the index had to be built again"


def test_an_open_chat_takes_up_a_new_cast(sample, model_server):
    wren = avatar.load("Wren")
    wren.reply("Good day.")
    correct(sample)
    run_stages("sample", until="dialogues")
    wren.reply("Who stopped the clock?")
    assert wren.name == "Tabby"
    assert wren.sources
