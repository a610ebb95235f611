import gzip
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from standins.loopback import Response
from standins.mirror import ERROR_PAGE, HANG, Mirror, cut_off

from avatar.schemas.errors import DownloadError, NoMirrorError
from avatar.store import transfer
from avatar.store.gutenberg import book_number, cached_path, fetch
from avatar.store.payload import find_fault

BOOK = (Path(__file__).parents[2] / "data" / "sample" / "sample.txt").read_bytes()


@pytest.fixture
def raw(home):
    return home / "data" / "raw"


@pytest.fixture
def mirror(monkeypatch):
    with Mirror() as server:
        monkeypatch.setenv("AVATAR_GUTENBERG_MIRROR", server.url + "/")
        yield server


@pytest.fixture
def main_site(mirror, monkeypatch):
    """The same loopback server under another name, which the code takes for the main site."""
    monkeypatch.setattr(transfer, "MAIN_SITE", "localhost")
    return mirror.url.replace("127.0.0.1", "localhost")


@pytest.mark.parametrize(
    "source",
    [
        " 01661 ",
        "https://www.gutenberg.org/ebooks/1661",
        "gutenberg.org/ebooks/1661/",
        "HTTP://WWW.Gutenberg.org/etext/1661?x=1#top",
        "https://www.gutenberg.org/ebooks/1661.txt.utf-8",
        "https://www.gutenberg.org/files/1661/1661-h/1661-h.htm",
        "https://m.gutenberg.org/cache/epub/1661/pg1661-images.html",
        "https://www.gutenberg.org/dirs/1/6/6/1661/1661-0.txt",
    ],
)
def test_finds_the_number(source):
    assert book_number(source) == 1661


@pytest.mark.parametrize(
    "source",
    ["", "-1", "²", "1661.txt", "books/1661", "http://[", "https://gutenberg.org.test/ebooks/1661"]
    + ["https://www.gutenberg.org/ebooks/author/69"],
)
def test_finds_no_number(source):
    assert book_number(source) is None


def test_downloads_once_and_says_who_it_is(mirror, raw):
    mirror.add_book(1661, BOOK)
    assert cached_path("1661", raw) is None
    path = fetch("1661", raw)
    assert path.read_bytes() == BOOK
    assert fetch("1661", raw) == cached_path("1661", raw) == path
    assert mirror.paths == ["/cache/epub/1661/pg1661.txt"]
    assert mirror.requests[0].headers["User-Agent"].startswith("Avatar/")


def test_looking_in_the_cache_does_not_import_requests(raw):
    program = (
        "import sys, pathlib; from avatar.store.gutenberg import cached_path;"
        "cached_path('1', pathlib.Path(sys.argv[1])); sys.exit('requests' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program, raw], check=True)


@pytest.mark.parametrize(
    ("number", "path"),
    [
        ("1342", "/cache/epub/1342/pg1342.txt.utf8"),
        ("1342", "/1342/pg1342.txt"),
        ("1342", "/1/3/4/1342/1342-0.txt"),
        ("46", "/4/46/46-8.txt"),
        ("5", "/0/5/5.txt"),
    ],
)
def test_tries_the_other_paths(mirror, raw, number, path):
    mirror.add_book(number, ERROR_PAGE)
    mirror.serve(path, BOOK)
    assert fetch(number, raw).read_bytes() == BOOK


def test_tries_the_next_mirror(mirror, dead_mirror, raw, monkeypatch):
    monkeypatch.setenv("AVATAR_GUTENBERG_MIRROR", f"{dead_mirror},{mirror.url}")
    mirror.add_book(7, Response(body=gzip.compress(BOOK), headers={"Content-Encoding": "gzip"}))
    assert fetch("7", raw).read_bytes() == BOOK


def test_a_failure_that_may_pass_is_tried_again_after_the_wait_asked_for(mirror, raw, monkeypatch):
    monkeypatch.setattr(time, "sleep", (pauses := []).append)
    mirror.add_book(7, Response(503), Response(429, headers={"Retry-After": "2"}), BOOK)
    assert fetch("7", raw).read_bytes() == BOOK and 2 in pauses


@pytest.mark.parametrize(
    ("answer", "cause", "requests"),
    [
        (Response(404), "book 7 was not found", 6),
        (ERROR_PAGE, "HTML page", 6),
        (b"\xef\xbb\xbf \r\n", "empty", 6),
        (gzip.compress(BOOK), "binary", 6),
        (BOOK[:5000], "before its END marker", 6),
        (cut_off(b"No markers here. " * 50), "cut off the download", 1),
        (Response(500), "status 500", 3),
        (Response(403), "status 403", 1),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_answer_is_explained_and_not_cached(mirror, raw, answer, cause, requests):
    mirror.add_book(7, answer)
    with pytest.raises(DownloadError, match=cause) as caught:
        fetch("7", raw)
    assert not isinstance(caught.value, NoMirrorError)
    assert len(mirror.requests) == requests
    assert not raw.exists()


def test_size_is_capped(mirror, raw, monkeypatch):
    monkeypatch.setattr(transfer, "MOST_BYTES", 1000)
    mirror.add_book(7, BOOK)
    with pytest.raises(DownloadError, match="more than 1,000 bytes"):
        fetch("7", raw)


def test_a_refusing_mirror(raw):
    with pytest.raises(NoMirrorError, match="could not be reached"):
        fetch("7", raw)


def test_a_hanging_mirror_or_name_look_up(mirror, raw, monkeypatch):
    monkeypatch.setattr("avatar.store.gutenberg.SECONDS_TO_ANSWER", 0.3)
    mirror.add_book(7, HANG)
    with pytest.raises(NoMirrorError, match="in time"):
        fetch("7", raw)
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: threading.Event().wait(60))
    with pytest.raises(NoMirrorError, match="in time"):
        fetch("7", raw)


def test_the_main_site_is_never_asked(mirror, main_site, raw, monkeypatch):
    mirror.add_book(7, BOOK)
    mirror.serve("/moved", Response(302, headers={"Location": f"{main_site}/ebooks/7"}))
    assert fetch(f"{main_site}/ebooks/7", raw) == cached_path("7", raw)
    with pytest.raises(DownloadError, match="names no book"):
        fetch(f"{main_site}/about", raw)
    with pytest.raises(DownloadError, match="blocks scripts"):
        fetch(f"{mirror.url}/moved", raw)
    monkeypatch.setenv("AVATAR_GUTENBERG_MIRROR", main_site)
    with pytest.raises(DownloadError, match="AVATAR_GUTENBERG_MIRROR"):
        fetch("8", raw)
    assert [request.headers["Host"].split(":")[0] for request in mirror.requests] == ["127.0.0.1"] * 2


def test_other_urls_get_safe_and_distinct_names(mirror, raw):
    mirror.serve("/a/..%2Ftale.txt", b"One tale.")
    mirror.serve("/b/..%2Ftale.txt", Response(302, headers={"Location": "/c"}))
    mirror.serve("/c", b"Another tale.")
    paths = [fetch(f"{mirror.url}/{folder}/..%2Ftale.txt", raw) for folder in "ab"]
    assert [path.read_text() for path in paths] == ["One tale.", "Another tale."]
    assert {path.parent for path in paths} == {raw}


def test_a_bad_url_is_not_blamed_on_the_mirrors(dead_mirror, raw):
    for url in (f"{dead_mirror}/tale.txt", "http://127.0.0.1:port/", "file:///tale.txt"):
        with pytest.raises(DownloadError) as caught:
            fetch(url, raw)
        assert url in str(caught.value) and not isinstance(caught.value, NoMirrorError)


def test_every_real_edition_passes(shared_data):
    faults = {path.name: find_fault(path.read_bytes()) for path in shared_data.glob("gutenberg/*.txt")}
    assert set(faults.values()) == {None}
