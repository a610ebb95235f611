"""The Read page: the book itself, where a name opens who that is."""

import streamlit as st

from avatar.schemas.book import Chapter
from avatar.schemas.dialogue import Character, Mention
from avatar.story.view import View
from avatar.story.whos_who import whos_who
from avatar.text.name_forms import is_form_of
from avatar.text.prose import fold
from avatar.web.parts import show, show_drawing
from avatar.web.place import Place, save_progress

Piece = tuple[str, int | None]  # words, and the number of the card that they open


def reading_page(chat: st.Page, place: Place) -> None:
    story, read = place.view.story, place.view.position
    key = f"reading-{story.files.id}-{read}"
    chapter = story.chapters[st.session_state.setdefault(key, min(read + 1, story.end)) - 1]
    with st.container(key="book"):
        show("title", title=chapter.title, subtitle=f"{story.title} · {chapter.chapter} of {story.end}")
        _controls(chat, place, chapter, key, "above")
        people = [whos_who(place.view, each) for each in _named(place.view, chapter)]
        show_drawing("reading", pieces=_pieces(place.view, chapter), people=people)
        _controls(chat, place, chapter, key, "below")


def _controls(chat: st.Page, place: Place, chapter: Chapter, key: str, side: str) -> None:
    def turn_to(number: int) -> None:
        st.session_state[key] = number

    number, read = chapter.chapter, place.view.position
    with st.container(horizontal=True):
        st.button("Back", key=f"back-{side}", disabled=number == 1, on_click=turn_to, args=(number - 1,))
        if number <= read:
            is_last = number == place.view.story.end
            st.button("Next", key=f"next-{side}", disabled=is_last, on_click=turn_to, args=(number + 1,))
        elif side == "below":
            book = place.site.book(place.files)
            st.button(
                "I have finished this chapter", type="primary", on_click=save_progress, args=(book, number)
            )
        if place.character and st.button("Chat", key=f"chat-{side}", icon=":material/chat_bubble:"):
            st.switch_page(chat)


def _named(view: View, chapter: Chapter) -> list[Character]:
    ids = {_known_as(view, each) for each in view.story.mentions if each.chapter == chapter.chapter}
    return [each for each in view.cast if each.character_id in ids]


def _known_as(view: View, mention: Mention) -> str | None:
    """The id of the one whom the reader knows by these words. A new name must not give away whose it is."""
    written = view.story.text[mention.start : mention.end]
    shown = view.shown_names.get(view.story.character(mention.character_id).name)
    known = (
        each
        for each in view.cast
        if each.name == shown
        for alias in each.aliases
        if fold(written) == fold(alias.text) or is_form_of(written, alias.text, view.story.language)
    )
    return next((each.character_id for each in known), None)


def _pieces(view: View, chapter: Chapter) -> list[Piece]:
    """Card 0 is for anyone who is new."""
    text, place, pieces = view.story.text, chapter.start, list[Piece]()
    cards = {each.character_id: number for number, each in enumerate(_named(view, chapter), 1)}
    for mention in (each for each in view.story.mentions if each.chapter == chapter.chapter):
        card = cards.get(_known_as(view, mention) or "", 0)
        if mention.start >= place and (card or not text[mention.start : mention.end].islower()):
            pieces += [(text[place : mention.start], None), (text[mention.start : mention.end], card)]
            place = mention.end
    return [*pieces, (text[place : chapter.end], None)]
