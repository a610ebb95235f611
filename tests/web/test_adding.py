"""A book full of markup is added, read and corrected in the browser."""

from playwright.sync_api import expect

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
*** END OF THE PROJECT GUTENBERG EBOOK TIDE ***
"""


def assert_stays_text(app, *places):
    for place in places:
        app.sees(MARKUP, place)
    assert app.page.locator("#planted, .katex, a[href='b']").count() == 0


def wait_until_read(app):
    expect(app.page.get_by_role("button", name="Close")).to_be_visible()
    app.settle()
    assert app.page.locator(".notice.error").all_inner_texts() == []
    app.sees("Finished reading")


def test_markup_stays_text_from_upload_to_reply(app, model, workspace):
    app.go("Library")
    upload = {"name": "tide.txt", "mimeType": "text/plain", "buffer": BOOK.encode()}
    with app.page.expect_response(lambda response: "upload_file" in response.url):
        app.page.locator("input[type=file]").set_input_files(upload)
    app.press("Read the book")
    expect(app.page.locator(".stages .current")).to_be_visible()
    wait_until_read(app)
    expect(app.page.locator(".stages .done")).to_have_count(7)
    assert_stays_text(app, ".stages", ".book")
    app.press("Close")

    app.page.locator(".stButton").get_by_role("button", name="Open", exact=True).last.click()
    app.sees("How far have you read?")
    assert "Ada" not in app.everything()
    app.slide(1, "Sign", ".stMain")
    app.press("Start here")
    app.sees("Begin the conversation")

    app.go("Dialogue")
    app.page.get_by_text("Correct the book").click()
    app.page.wait_for_timeout(1000)  # the panel slides open, and a list dropped meanwhile closes again
    app.choose("What is wrong?", "A name is wrong")
    app.choose("Who", "Ada Hale")
    app.page.get_by_label("New name").fill(NAME)
    app.page.get_by_label("New name").press("Enter")
    app.page.wait_for_timeout(1000)
    app.settle()
    app.press("Apply")
    app.sees(NAME, ".cast")
    assert_stays_text(app, ".title", ".said", ".lines strong", ".cast", ".stSidebar .aside")
    assert NAME in app.options("Character")
    assert TITLE in app.options("Book")
    assert NAME in workspace.books()[-1].corrections.read_text("utf-8")

    app.go("Read")
    assert_stays_text(app, ".chapter", ".who")
    app.go("Arc")
    app.sees("The cast has changed since this profile was made.")
    assert_stays_text(app, "h1", ".network title")
    app.go("Profile")
    assert_stays_text(app, "figcaption", "blockquote")

    app.page.get_by_test_id("stTopNavLink").filter(has_text="Chat").last.click()
    model.queue(f"It says {MARKUP} and no more.")
    app.say(f"Did somebody paint {MARKUP}?")
    assert_stays_text(app, ".mine", ".reply p", ".reply strong", ".why")
    assert "Drowning" not in app.everything()


def test_a_source_that_looks_like_an_option_is_only_a_source(app):
    app.go("Library")
    app.page.get_by_label("Gutenberg number, URL or path").fill(f"--help {MARKUP}")
    app.press("Read the book")
    app.sees("is not a file", ".notice.error")
    assert_stays_text(app, ".notice.error")


def test_a_failed_ingestion_gives_its_cause(app, tmp_path):
    (tmp_path / "empty.txt").touch()
    app.go("Library")
    app.page.get_by_label("Gutenberg number, URL or path").fill(str(tmp_path / "empty.txt"))
    app.press("Read the book")
    app.sees("Could not finish")
    app.sees("empty.txt", ".notice.error")
    app.press("Close")
    expect(app.page.locator(".stages")).to_have_count(0)
