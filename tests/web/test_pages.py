"""Chromium works through the pages, on the sample story."""

import re

from playwright.sync_api import expect
from standins.loopback import Response
from standins.own_servers import Ollama
from standins.replies import Reply, failure
from web.driving import Tab, page_at, serving

from avatar.llm.select import default_name
from avatar.schemas.dialogue import Line
from avatar.story.position import Bookmark

FIRST, SECOND, THIRD = "THE SILENT CLOCK", "NINETY-ONE STEPS", "THE MAN AT CURLEW POINT"
AFTER_SECOND = re.compile(
    r"holt|josiah|lucy|curlew|captain|sits down|chapter (iii|iv|v)\b|granddaughter", re.IGNORECASE
)


def test_from_picking_a_character_through_the_slider_to_a_reply(app, model, workspace):
    app.choose("Character", "Ned Farthing (no profile)")
    app.sees("Ned Farthing has no profile yet.")
    app.choose("Character", "Tabitha Wren")
    app.slide(2, SECOND)
    asked = len(model.prompts)
    model.queue("Somebody tied it with a strip of flannel.")
    app.say("What was done to the pendulum?")
    app.sees("Somebody tied it with a strip of flannel.", ".reply")
    assert "What was done to the pendulum?" in model.prompts[asked]
    assert not AFTER_SECOND.search(model.prompts[asked])

    app.page.get_by_text("Behind this reply").click()
    scene = app.page.locator(".why blockquote").first
    expect(scene).to_be_visible()
    assert scene.text_content().strip() in workspace.book("sample").text()
    expect(app.page.locator(".ring path.level")).to_have_count(8)
    assert not AFTER_SECOND.search(app.everything())

    app.slide(1, FIRST)
    app.sees("Begin the conversation")
    assert "flannel" not in app.everything()
    app.slide(2, SECOND)
    app.sees("Somebody tied it", ".reply")
    app.press("New conversation")
    app.sees("Begin the conversation")


def test_a_reply_shows_as_it_comes_and_can_be_stopped(app, model):
    model.queue(Reply("Tick and tock.", endless=True))
    app.say("Describe the sound of it.")
    expect(app.page.locator(".reply")).to_contain_text("Tick and tock. Tick and tock.")
    app.page.get_by_test_id("stChatInputStopButton").click()
    assert model.hung_up.wait(60)


def hang(tab, model):
    model.hung_up.clear()
    model.fell_silent.clear()
    model.queue(Response(None))
    tab.say("Are you there?")
    assert model.fell_silent.wait(60)


def test_a_silent_model_is_freed_by_stopping_or_leaving(app, model):
    for leave in (app.page.get_by_test_id("stChatInputStopButton").click, lambda: app.go("Profile")):
        hang(app, model)
        leave()
        assert model.hung_up.wait(60)
        app.settle()


def test_a_silent_model_holds_up_no_other_tab_and_is_freed_with_its_own(app, address, model):
    other = Tab(app.page.context.new_page())
    other.open(address)
    other.slide(1, FIRST)
    hang(other, model)
    model.queue("I am at my bench.")
    app.say("Where are you?")
    app.sees("I am at my bench.", ".reply")
    assert not model.hung_up.is_set()
    other.page.close()
    assert model.hung_up.wait(60)


def test_a_question_to_a_silent_model_is_dropped_on_leaving(app, model):
    app.go("Recap")
    model.hung_up.clear()
    model.fell_silent.clear()
    model.queue(Response(None))
    app.page.get_by_label("Ask about the book").fill("What was done to the pendulum?")
    app.press("Ask")
    assert model.fell_silent.wait(60)
    app.go("Profile")
    assert model.hung_up.wait(60)


def test_a_model_error_is_shown_and_the_chat_goes_on(app, model):
    app.slide(3, THIRD)
    model.queue(failure(401, "That key is wrong"))
    app.say("Good morning.")
    app.sees("OPENAI_API_KEY", ".notice.error")
    model.queue("Pray shut the door.")
    app.say("Good morning again.")
    app.sees("Pray shut the door.", ".reply")


def test_no_page_shows_what_is_still_to_come(app):
    for name in ("Recap", "Profile", "Arc", "Dialogue"):
        app.go(name)
        app.slide(3, THIRD)
        assert AFTER_SECOND.search(app.everything())
        app.slide(2, SECOND)
        assert not AFTER_SECOND.search(app.everything())
    app.page.get_by_text("Correct the book").click()
    for picker in ("Character", "Speaker", "Chapter", "Is said by", "Line, the least certain first"):
        assert not AFTER_SECOND.search(" ".join(app.options(picker)))

    app.slide(0, "Before the story")
    app.sees("Nothing has been said yet.")
    assert "Wren" not in app.everything()


def test_the_slider_saves_progress_only_when_asked(app, workspace):
    bookmark = Bookmark(workspace.book("sample"), "default")
    app.slide(2, SECOND)
    assert bookmark.saved == 5
    try:
        app.press("Save as my progress")
        expect(app.page.get_by_role("button", name="Save as my progress")).to_have_count(0)
        assert bookmark.saved == 2
    finally:
        bookmark.save(5)


def test_a_claim_opens_onto_its_evidence_in_the_text(app, workspace):
    app.go("Profile")
    claim = app.page.locator(".claim").filter(has_text="Openness")
    expect(claim.locator("mark").first).to_be_hidden()
    claim.locator("summary").click()
    expect(claim.locator("mark").first).to_be_visible()

    files = workspace.book("sample")
    evidence = files.profile(files.profiled()[0]).big_five["openness"].evidence[0]
    passage = claim.locator("blockquote").first.text_content()
    assert claim.locator("mark").first.text_content() == evidence.text != passage
    assert passage in files.text()


def test_the_dialogue_is_filtered(app):
    app.go("Dialogue")
    speakers = app.page.locator(".lines td strong")
    app.choose("Speaker", "Mrs. Gammage")
    expect(speakers.filter(has_not_text="Mrs. Gammage")).to_have_count(0)
    app.sees("as stiff as a kipper", ".lines")
    app.choose("Chapter", f"1 · CHAPTER I. {FIRST}")
    app.sees("No line fits these filters.")
    app.choose("Speaker", "Anyone")
    app.sees("Pray shut the door.", ".lines")
    app.page.get_by_role("slider", name="Confidence").last.press("Home")
    expect(app.page.locator(".lines").filter(has_text="Pray shut the door.")).to_have_count(0)


def test_reading_on_a_phone(tab, address, workspace):
    bookmark = Bookmark(workspace.book("sample"), "default")
    bookmark.save(2)
    try:
        tab.page.set_viewport_size({"width": 380, "height": 740})
        tab.open(page_at(address, "read"))
        tab.sees(THIRD, "h1")
        assert tab.page.evaluate(
            "[...document.querySelectorAll('html, .stMain')].every(it => it.scrollWidth <= it.clientWidth)"
        )
        assert not AFTER_SECOND.search(" ".join(tab.page.locator(".who").all_text_contents()))
        for name, card in (("Holt", "new to you"), ("Ned", "Seen in chapter 1")):
            tab.page.locator(".chapter .name").filter(has_text=name).first.click()
            expect(tab.page.locator(".who:popover-open")).to_contain_text(card)
            tab.page.keyboard.press("Escape")
        tab.press("I have finished this chapter")
        tab.sees("4 of 5", ".title")
        assert bookmark.saved == 3
        tab.page.get_by_role("button", name="Chat").last.click()
        tab.sees(f"after CHAPTER III. {THIRD}", ".title")
    finally:
        bookmark.save(5)


def test_a_group_talks(app, model):
    app.go("Group")
    model.queue("The later one speaks.")
    app.say("Wren@5, good day.")
    app.sees("The later one speaks.", ".reply")
    app.press("Let them talk")
    expect(app.page.locator(".reply strong")).to_have_text(
        ["Tabitha Wren@5", "Tabitha Wren@4"] * 2 + ["Tabitha Wren@5"]
    )


def test_a_scene_is_played_and_gone_back_to(app, model, address):
    app.page.get_by_text("Play a scene").click()
    app.page.get_by_label("You play").fill("Ned")
    app.page.get_by_label("You play").press("Enter")
    app.sees("You are Ned Farthing.", ".notice")
    model.queue("Wipe your boots.")
    app.say("It is I.")
    app.sees("Wipe your boots.", ".reply")
    app.open(address)
    assert "Wipe your boots." not in app.everything()
    app.page.get_by_text("Play a scene").click()
    app.choose("Saved", "wren-farthing · as Ned")
    app.sees("Wipe your boots.", ".reply")
    app.slide(1, FIRST)
    assert "wren-farthing" not in app.everything()


def test_the_least_certain_line_is_corrected_and_undone(app, workspace):
    files = workspace.book("sample")
    doubtful = min(files.read(Line), key=lambda line: line.confidence)
    app.go("Dialogue")
    app.page.get_by_text("Correct the book").click()
    app.page.wait_for_timeout(1000)
    app.choose("Is said by", "Mrs. Gammage")
    app.press("Apply")
    expect(app.page.get_by_role("button", name="Undo")).to_be_enabled()
    expect(app.page.locator("mark").first).not_to_have_text(doubtful.text)
    assert next(line for line in files.read(Line) if line.start == doubtful.start).speaker == "Mrs. Gammage"
    app.settle()
    app.press("Undo")
    expect(app.page.get_by_role("button", name="Undo")).to_be_disabled()
    assert doubtful in files.read(Line)


def test_a_model_is_chosen_and_answers_the_next_message(tab, workspace, dead_mirror, tmp_path):
    with Ollama(name="<b>llama</b>:latest") as ollama:
        settings = {"OLLAMA_HOST": ollama.url, "PATH": str(tmp_path)}
        with serving(["web", "--llm", "none"], workspace.root, dead_mirror, **settings) as address:
            tab.open(page_at(address, "model"))
            tab.page.get_by_label("Or any other").fill("ollama:absent")
            tab.press("Use it")
            tab.sees("ollama:absent was not found")
            tab.page.get_by_role("button", name="Use this one").last.click()
            tab.sees("In use: ollama:<b>llama</b>", ".title")
            assert default_name() == "ollama:<b>llama</b>"

            tab.page.get_by_test_id("stTopNavLink").filter(has_text="Chat").last.click()
            ollama.queue("From the chosen one.")
            tab.say("Good evening.")
            tab.sees("From the chosen one.", ".reply")
