"""From an empty library with no model, on a phone: books are added, mended, joined and removed."""

import shutil
import zipfile

import pytest
from playwright.sync_api import expect
from standins.mirror import Mirror
from standins.own_servers import Ollama
from web.driving import PHONE, page_at, serving

from avatar.store.workspace import Workspace

MARKUP = "**b** <img src=x id=planted> $x^2$ :smile: :red[r] [a](b)"
TITLE = f"Tide {MARKUP}"
NAME = f"Ada {MARKUP}"
TALK = f"""\
Throughout the afternoon Ada Hale watched the harbour, where Owen Pell was waiting.

"Yesterday somebody painted {MARKUP} across the noticeboard," said Ada Hale.

"Certainly, Ada, although everybody misunderstood the lettering," said Owen Pell.

"Tomorrow morning something considerably plainer should replace it, Owen," said Ada Hale.

"""
BOOK = f"""\
Title: {TITLE}

*** START OF THE PROJECT GUTENBERG EBOOK TIDE ***

CHAPTER I. The {MARKUP} Sign

{TALK * 8}
CHAPTER II. The Drowning

{TALK * 8}
"""
CATALOGUE = b"Text#,Type,Title,Language,Authors\n7,Text,The Tide,en,Anon\n8,Text,Dry Land,en,Anon\n"


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("empty"))


@pytest.fixture(scope="module")
def ollama():
    with Ollama(name="<b>llama</b>:latest") as server:
        yield server


@pytest.fixture(scope="module")
def address(browser, workspace, ollama, tmp_path_factory):
    with Mirror() as mirror:
        mirror.serve("/cache/epub/feeds/pg_catalog.csv", CATALOGUE)
        settings = {"OLLAMA_HOST": ollama.url, "XDG_CONFIG_HOME": str(tmp_path_factory.mktemp("config"))}
        with serving(["web", "--llm", "none"], workspace.root, mirror.url, **settings) as found:
            yield found


def assert_stays_text(tab, *places):
    for place in places:
        tab.sees(MARKUP, place)
    assert tab.page.locator("#planted, .katex, a[href='b']").count() == 0


def upload(tab, name, content):
    with tab.page.expect_response(lambda response: "upload_file" in response.url):
        tab.page.locator("input[type=file]").set_input_files(
            {"name": name, "mimeType": "text/plain", "buffer": content}
        )
    tab.settle()
    tab.press("Add the book")


def test_a_library_from_its_first_book_to_its_last(tab, address, workspace, ollama, sample_home):
    tab.page.set_viewport_size(PHONE)
    tab.open(address)
    tab.sees("No books yet")
    refused_books_leave_nothing(tab, workspace)
    shutil.copytree(sample_home, workspace.root, dirs_exist_ok=True)
    tab.go("Profile")
    tab.sees("How far have you read?", "h1")
    assert "Wren" not in tab.everything()
    a_book_is_found_stopped_and_read_on(tab)
    markup_stays_text(tab, ollama)
    a_series_is_made_and_removed(tab, workspace)

    files = workspace.book("sample")
    files.profile_path("tabitha-wren").write_text("{")
    tab.open(page_at(address, "profile") + "&book=sample")
    tab.fill("Or a percentage", "100%")
    tab.press("Start here")
    tab.sees("tabitha-wren.json is missing or damaged", ".notice.error")
    tab.is_tidy()


def refused_books_leave_nothing(tab, workspace):
    tab.fill("Or a title", f"./--help {MARKUP}")
    tab.press("Add the book")
    assert_stays_text(tab, ".notice.error")
    tab.fill("Or a title", "")
    upload(tab, "essay.txt", b"Nobody says anything in this text, which is only a plain essay.\n\n" * 40)
    tab.in_view("Nobody speaks in this text", ".notice.error")
    tab.is_tidy()
    assert workspace.books() == list(workspace.raw.glob("uploads/*")) == []
    assert "essay.txt" not in tab.page.get_by_test_id("stForm").inner_text()


def a_book_is_found_stopped_and_read_on(tab):
    tab.go("Library")
    tab.choose("A classic that comes ready read", "A Christmas Carol")
    tab.press("Add the book")
    tab.in_view("Gutenberg book 46 was not found", ".notice.error")
    tab.fill("Or a title", "tide")
    tab.press("Add the book")
    expect(tab.page.locator(".listing")).to_have_text(["The TideAnon"])
    tab.press("Add")
    tab.in_view("Gutenberg book 7 was not found", ".notice.error")
    expect(tab.page.get_by_label("Or a title")).to_be_empty()
    upload(tab, "tide.txt", BOOK.encode())
    tab.in_view("Reading", ".stages")
    tab.press("Stop")
    tab.sees("Stopped reading", ".stages")
    tab.press("Go on")
    tab.in_view("Read, but check", ".stages")
    tab.in_view("may be cut off", ".st-key-progress .notice.warning")
    assert_stays_text(tab, ".stages", ".book")
    tab.is_tidy()
    tab.press("Close")
    expect(tab.page.locator(".stages")).to_have_count(0)
    tab.go("Chat")
    tab.sees("The Clock That Held Its Tongue", ".title")


def markup_stays_text(tab, ollama):
    tab.choose("Book", TITLE)
    tab.sees(TITLE, ".title")
    tab.fill("Or a percentage", "1")
    tab.press("Start here")
    tab.sees("Chat needs a model")
    expect(tab.page.get_by_test_id("stChatInputTextArea")).to_be_disabled()

    tab.go("Dialogue")
    tab.correct("A name is wrong", {"Who": "Ada Hale"})
    tab.fill("New name", NAME)
    tab.press("Apply")
    tab.in_view(f"Done: Ada Hale is called {NAME}", ".notice")
    assert_stays_text(tab, ".title", ".said", ".lines strong", ".cast", ".corrections")
    tab.go("Read")
    assert_stays_text(tab, ".chapter", ".who")
    tab.go("Arc")
    tab.sees("The cast has changed since this profile was made.")
    assert_stays_text(tab, "h1", ".network title")

    tab.go("Model")
    tab.fill("Or any other", "ollama:absent")
    tab.press("Use it")
    tab.in_view("ollama:absent was not found", ".notice.error")
    tab.is_tidy()
    tab.page.locator(".stLayoutWrapper, [data-testid=stLayoutWrapper]").filter(
        has_text="<b>llama"
    ).last.get_by_role("button").click()
    tab.sees("In use: ollama:<b>llama</b>", ".title")
    tab.go("Chat")
    ollama.queue(f"It says {MARKUP} and no more.")
    tab.say(f"Did somebody paint {MARKUP}?")
    assert_stays_text(tab, ".mine", ".reply p", ".reply strong", ".why")
    assert "Drowning" not in tab.everything()


def a_series_is_made_and_removed(tab, workspace):
    tab.go("Library")
    with tab.page.expect_download() as download:
        tab.page.locator(".st-key-epub-sample button:visible").click()
    assert zipfile.ZipFile(download.value.path()).read("mimetype") == b"application/epub+zip"
    tab.fill("Its name", "Harbour stories")
    for title in ("The Clock", "Tide"):
        tab.add_to("Its books, in reading order", title)
    tab.press("Make the series")
    tab.in_view("Harbour stories is now among your books", ".notice")
    tab.fill("Find among your books", "harbour")
    expect(tab.page.locator(".book h3")).to_have_text(["Harbour stories"])
    tab.settle()
    tab.press("Remove")
    tab.press("Remove the book")
    tab.in_view("The book has been removed", ".notice")
    assert len(workspace.books()) == 2
