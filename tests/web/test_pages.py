"""Chromium works through the pages, on the sample story. Each test begins with nothing said."""

import re
import shutil

import pytest
from playwright.sync_api import expect
from standins.loopback import Response
from standins.openai_server import OpenAIServer
from standins.replies import Reply, failure
from web.driving import DESKTOP, PHONE, Tab, page_at, serving

from avatar.memory.editing import erase_book
from avatar.schemas.dialogue import Line
from avatar.store.corrections import in_file_order
from avatar.store.workspace import Workspace
from avatar.story.position import Bookmark

AFTER_SECOND = re.compile(
    r"holt|josiah|lucy|curlew|captain|sits down|chapter (iii|iv|v)\b|granddaughter", re.IGNORECASE
)


@pytest.fixture(scope="module")
def model():
    with OpenAIServer() as server:
        server.asides.append("a record to take notes on")  # reflection goes on in the background
        yield server


@pytest.fixture(scope="module")
def files(sample_home, tmp_path_factory):
    return Workspace(shutil.copytree(sample_home, tmp_path_factory.mktemp("web") / "home")).book("sample")


@pytest.fixture(scope="module")
def address(browser, files, model, dead_mirror):
    command = ["web", "--llm", "openai:stand-in"]
    with serving(command, files.root, dead_mirror, OPENAI_BASE_URL=model.base_url) as found:
        yield found


@pytest.fixture
def bookmark(files):
    """Of a reader who has finished the book, and said nothing yet."""
    found = Bookmark(files, "default")
    found.save(5)
    erase_book(found.store, files.id)
    shutil.rmtree(found.store.folder / "souls", ignore_errors=True)
    found.save(5)
    return found


def exchange(tab, model, message, reply):
    model.queue(reply)
    tab.say(message)
    tab.sees(reply, ".reply")


def said(tab):
    return tab.page.locator(".message p")


def hang(tab, model, message):
    model.hung_up.clear()
    model.fell_silent.clear()
    model.queue(Response(None))
    tab.say(message)
    assert model.fell_silent.wait(60)


def test_a_chat_outlasts_a_reload_the_slider_and_a_new_conversation(tab, address, model, bookmark):
    tab.open(address)
    tab.slide(2)
    asked = len(model.prompts)
    exchange(tab, model, "What was done to the pendulum?", "Somebody tied it with flannel.")
    assert not AFTER_SECOND.search(model.prompts[asked] + tab.everything())
    tab.page.get_by_text("Behind this reply").click()
    assert tab.page.locator(".why blockquote").first.inner_text()[:30] in " ".join(
        bookmark.places.text.split()
    )
    expect(tab.page.locator(".ring path.level")).to_have_count(8)

    tab.choose("Character", "Ned Farthing (no profile)")
    expect(tab.page).to_have_url(re.compile(r"\?book=sample&character=Ned\+Farthing&at=2$"))
    tab.reload()
    tab.sees("Ned Farthing has no profile yet.")
    tab.choose("Character", "Tabitha Wren")
    tab.slide(1)
    assert "flannel" not in tab.everything()
    tab.slide(3)
    tab.sees("Earlier, after chapter 2", ".divider")
    tab.press("New conversation")
    tab.sees("Begin the conversation")
    tab.press("Earlier")
    tab.sees("What was done to the pendulum?", ".earlier")
    tab.press("Open")
    tab.sees("after chapter 2", ".title")
    exchange(tab, model, "With what?", "Red flannel.")
    assert "Somebody tied it" in model.prompts[-1]
    assert bookmark.saved == 5

    tab.choose("Character", "Mrs. Gammage (no profile)")
    tab.slide(1)
    tab.sees("whom you chose is not in the story so far")
    tab.open(address)  # with no place or character in it
    tab.sees("Mrs. Gammage", "h1")
    tab.sees("after chapter 5", ".title")


def test_no_message_is_lost_on_a_phone(tab, address, model, bookmark):
    tab.page.set_viewport_size(PHONE)
    tab.open(address)
    assert tab.page.locator(".ring").bounding_box()["height"] < 100
    model.queue(failure(401, "That key is wrong"))
    tab.say("Good morning.")
    tab.in_view("did not accept the key", ".notice.error")
    tab.is_tidy()
    tab.reload()
    model.queue("Pray shut the door. " * 5)
    tab.button("Send again").dblclick()
    tab.in_view("Pray shut the door.", ".reply")
    tab.settle()

    for leave in (lambda: tab.press("Stop"), lambda: tab.slide(4), lambda: tab.go("Profile")):
        hang(tab, model, "Are you there?")
        leave()
        assert model.hung_up.wait(60)
        tab.go("Chat")
        tab.in_view("Are you there?", ".mine")
        tab.press("Discard")
        expect(tab.button("Send again")).to_have_count(0)
        tab.settle()

    tab.slide(5)
    model.hung_up.clear()
    model.queue(Reply("Tick and tock. Tick and tock. And so on", hangs=True))
    tab.say("Describe the sound of it.")
    tab.in_view("Tick and tock.", ".reply")
    tab.press("Stop")
    assert model.hung_up.wait(60)
    tab.settle()
    expect(said(tab)).to_have_text(
        ["Good morning.", re.compile("Pray"), "Describe the sound of it.", re.compile("Tick")]
    )


def test_a_silent_model_holds_up_no_other_tab_and_is_freed_with_its_own(tab, address, model, bookmark):
    other = Tab(tab.page.context.new_page())
    other.open(f"{address}&book=sample&at=1")
    hang(other, model, "Are you there?")
    tab.open(address)
    exchange(tab, model, "Where are you?", "I am at my bench.")
    assert not model.hung_up.is_set()
    other.page.close()
    assert model.hung_up.wait(60)


def test_a_question_is_followed_up_and_dropped_on_leaving(tab, address, model, bookmark):
    tab.open(page_at(address, "recap"))
    tab.fill("Who or what is", "Ned")
    tab.page.keyboard.press("Enter")
    tab.sees("Ned Farthing", "h3")
    tab.fill("Ask about the book", "What was done to the pendulum?")
    tab.press("Ask")
    tab.sees("What was done to the pendulum?", ".mine")
    asked = len(model.prompts)
    model.hung_up.clear()
    model.fell_silent.clear()
    model.queue(Response(None))
    tab.fill("Ask more", "Who did it?")
    tab.press("Ask")
    assert model.fell_silent.wait(60)
    assert "What was done to the pendulum?" in model.prompts[asked]
    tab.go("Profile")
    assert model.hung_up.wait(60)


def test_a_group_and_a_scene_go_on_until_they_are_left(tab, address, model, bookmark):
    tab.open(page_at(address, "group"))
    tab.press("Begin")
    tab.sees("Choose two characters or more.", ".notice.error")
    for seat in ("Character 1", "Character 2"):
        tab.choose(seat, "Tabitha Wren")
    tab.press("Begin")
    tab.sees("write @all to speak to everyone", ".notice")
    model.queue(failure(401, "That key is wrong"))
    tab.say("@all Good day.")
    tab.sees("did not accept the key", ".notice.error")
    model.queue("One speaks.", "The other speaks.")
    tab.press("Send again")
    tab.sees("The other speaks.", ".reply")
    tab.slide(4)

    tab.go("Chat")
    tab.press("Scene")
    tab.fill("You play", "Ned")
    tab.press("Play the scene")
    tab.sees("You are Ned Farthing.", ".notice")
    exchange(tab, model, "It is I.", "Wipe your boots.")
    tab.reload()
    expect(said(tab)).to_have_text(["It is I.", "Wipe your boots."])
    tab.press("Leave the scene")
    tab.sees("Begin the conversation")

    tab.go("Group")
    expect(said(tab)).to_have_text(["@all Good day.", "One speaks.", "The other speaks."])
    tab.press("Let them talk")
    expect(tab.page.locator(".reply strong")).to_have_count(6)
    tab.settle()
    tab.press("New group")
    tab.press("Open")
    expect(tab.page.locator(".reply strong")).to_have_count(6)


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_no_page_shows_what_is_to_come_or_a_terminals_words(tab, address, bookmark, size):
    tab.page.set_viewport_size(size)
    tab.open(f"{address}&book=sample&at=2")
    for name in ("Group", "Recap", "Profile", "Arc", "Library", "Model", "Dialogue"):
        tab.go(name)
        tab.is_tidy()
        assert not AFTER_SECOND.search(tab.everything()), name
    if size == DESKTOP:
        tab.page.get_by_text("Correct the book").click()
        for picker in ("Character", "Speaker", "Chapter", "Is said by", "Line, the least certain first"):
            assert not AFTER_SECOND.search(" ".join(tab.options(picker)))
        tab.choose("Speaker", "Mrs. Gammage")
        expect(tab.page.locator(".lines td strong").filter(has_not_text="Mrs. Gammage")).to_have_count(0)
        tab.sees("as stiff as a kipper", ".lines")
    tab.slide(3)
    assert AFTER_SECOND.search(tab.everything())
    tab.go("Profile")
    claim = tab.page.locator(".claim").filter(has_text="Openness")
    claim.locator("summary").click()
    assert claim.locator("blockquote").first.text_content() in bookmark.places.text
    tab.slide(0)
    assert "Wren" not in tab.everything()


def test_someone_met_in_the_first_chapter_can_be_talked_to_before_its_end(tab, address, model, bookmark):
    bookmark.save(*bookmark.mark("8%"))
    tab.open(address)
    exchange(tab, model, "Who is at the door?", "A boy.")
    for name in ("Profile", "Arc"):
        tab.go(name)
        tab.sees("Wren", "h1")
    tab.go("Group")
    assert len(tab.options("Character 1")) == 1


def test_reading_on_a_phone_keeps_the_place(tab, address, bookmark):
    def scrolled():
        return tab.page.locator(".stMain").evaluate("it => it.scrollTop")

    bookmark.save(2)
    tab.page.set_viewport_size(PHONE)
    tab.open(page_at(address, "read"))
    tab.sees("chapter 3 of 5", ".title")
    tab.is_tidy()
    assert not AFTER_SECOND.search(" ".join(tab.page.locator(".who, .chapter .name").all_text_contents()))
    tab.page.mouse.move(200, 400)
    tab.page.mouse.wheel(0, 1500)
    tab.page.wait_for_function("document.querySelector('.stMain').scrollTop === 1500")
    tab.page.wait_for_timeout(400)
    tab.go("Chat")
    tab.sees("in chapter 3", ".title")
    assert bookmark.chapters[2].start < bookmark.saved_mark.offset < bookmark.chapters[2].end
    tab.go("Read")
    tab.reload()
    assert 1300 < scrolled() < 1550

    tab.page.locator(".chapter .name").filter(has_text="Ned").first.click()
    tab.in_view("Ned Farthing", ".who:popover-open")
    tab.page.locator(".who:popover-open .close").click()
    tab.button("I have finished this chapter").dblclick(delay=150)
    tab.in_view("chapter 4 of 5", ".title")
    tab.settle()
    assert bookmark.saved_mark == (3, None)
    for button, chapter in (("Back", 3), ("Next", 4)):
        tab.press(button)  # the one at the foot
        tab.in_view(f"chapter {chapter} of 5", ".title")
        tab.settle()

    tab.press("After chapter 3")
    tab.fill("Or a percentage", "as stiff as a kipper")
    tab.press("Save this place")
    tab.sees("chapter 2 of 5", ".title")
    assert bookmark.places.text[: bookmark.saved_mark.offset].endswith("kipper!")
    assert scrolled() > 0


def test_a_correction_acts_once_and_says_what_it_did(tab, address, files, bookmark):
    lines = files.read(Line)
    doubtful = min(lines, key=lambda line: line.confidence)
    tab.open(page_at(address, "dialogue"))
    tab.correct("A line has the wrong speaker", {"Is said by": "Mrs. Gammage"})
    tab.press("Apply")
    tab.sees("is said by Mrs. Gammage", ".corrections")
    assert next(each for each in files.read(Line) if each.start == doubtful.start).speaker == "Mrs. Gammage"

    tab.correct("Two are one person", {"Keep": "Ned Farthing", "Who is also": "Tabitha Wren"})
    tab.button("Apply").evaluate(
        "async it => { it.click(); await new Promise(go => setTimeout(go, 60)); it.click() }"
    )
    tab.sees("Undo takes back: Ned Farthing and Tabitha Wren are one person.")
    tab.press("Apply")
    tab.sees("Fill in the correction first.", ".notice.error")
    assert len(in_file_order(files)) == 2
    tab.go("Profile")
    tab.sees("Ned Farthing", "h1")
    tab.sees("Openness")

    tab.go("Dialogue")
    tab.correct("Two are one person", {})
    for undone in ("are one person", "is said by"):
        tab.button("Undo").dblclick()
        tab.sees(undone, ".notice")
    assert files.read(Line) == lines
