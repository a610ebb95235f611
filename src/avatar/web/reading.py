"""The Read page: the book itself, where a name opens who that is."""

from functools import partial

import streamlit as st

from avatar.schemas.book import Chapter
from avatar.schemas.dialogue import Mention
from avatar.story.marks import Mark
from avatar.story.view import View
from avatar.story.whos_who import whos_who
from avatar.text.name_forms import is_form_of
from avatar.text.prose import fold, sentence_ends
from avatar.web.parts import link, notice, render, run_script, show
from avatar.web.place import Place, choices

Piece = tuple[str, int | None, int | None]  # words, the card that they open, and the sentence that they end


def reading_page(place: Place) -> None:
    view, offset = place.view, _where(place)
    story = view.story
    chapter = next((each for each in story.chapters if offset < each.end), story.chapters[-1])
    with st.container(key="book"):
        _turners(place, chapter, "above")
        show(
            "title", title=chapter.title, subtitle=f"{story.title} · chapter {chapter.chapter} of {story.end}"
        )
        if not view.position:
            show("aside", text="From the next chapter on, tap an underlined name to be reminded who that is.")
        pieces, ids = _pieces(view, chapter)
        cast = {each.character_id: each for each in view.cast}
        markup = render("reading", pieces=pieces, people=[whos_who(view, cast[each]) for each in ids])
        _text(place, chapter, markup, offset)
        if chapter.chapter > view.position:
            finish = partial(_finish, place, chapter.chapter)
            st.button(
                "I have finished this chapter",
                key=f"finish-{chapter.chapter}",
                type="primary",
                on_click=finish,
            )
        elif chapter.chapter == story.end:
            notice("You have read the whole book, and its people now know all of it.", title="The end")
            link("Chat", "Talk to them")
        _turners(place, chapter, "below")


def _where(place: Place) -> int:
    """The bookmark, unless the reader has turned back from it."""
    view, kept = place.view, place.state.get("reading")
    if kept and Mark(*kept["mark"]) == view.mark:
        return int(kept["offset"])
    is_at_end = view.position == view.story.end
    return view.read_to if view.offset or is_at_end else view.story.chapters[view.position].start


@st.fragment
def _text(place: Place, chapter: Chapter, markup: str, offset: int) -> None:
    """It opens at `offset`, and reports the sentence at the top of the screen as the reader goes on."""
    key = f"text-{place.files.id}-{chapter.chapter}-{choices(place.files.id).moves}"
    top = run_script("reading", key, markup=markup, start=chapter.start, offset=offset)
    if not (isinstance(top, int) and chapter.start <= top < chapter.end):
        return
    bookmark, position = place.book.bookmark, place.view.position
    mark = bookmark.mark_at(top)
    if chapter.chapter > position and mark.position == position >= (bookmark.saved or 0):
        bookmark.save(*mark)
        choices(place.files.id).at = None
    else:  # they are reading it again
        _turn_to(place, top)


def _turn_to(place: Place, offset: int | None) -> None:
    place.state.put("reading", None if offset is None else {"mark": place.view.mark, "offset": offset})


def _turners(place: Place, chapter: Chapter, side: str) -> None:
    number, read, chapters = chapter.chapter, place.view.position, place.view.story.chapters
    turns = {"Back": number - 1} | ({"Next": number + 1} if number <= read else {})
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        for label, to in turns.items():
            if 1 <= to <= len(chapters):
                turn = partial(_turn_to, place, chapters[to - 1].start if to <= read else None)
                st.button(label, key=f"{label}-{side}-{number}", on_click=turn)


def _finish(place: Place, number: int) -> None:
    """Someone who reads a chapter again keeps the progress that they had."""
    bookmark = place.book.bookmark
    if number > (bookmark.saved or 0):
        bookmark.save(number)
    choices(place.files.id).move(Mark(number))
    _turn_to(place, None)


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


def _pieces(view: View, chapter: Chapter) -> tuple[list[Piece], list[str]]:
    """The chapter cut at names and at the ends of sentences, and whose cards those names open."""
    text, cards = view.story.text, dict[str, int]()
    cuts: list[tuple[int, int, int | None]] = [
        (end, end, None) for end in sentence_ends(text, chapter.start, chapter.end)
    ]
    for mention in (each for each in view.story.mentions if each.chapter == chapter.chapter):
        if key := _known_as(view, mention):
            cuts.append((mention.start, mention.end, cards.setdefault(key, len(cards) + 1)))
    pieces, done = list[Piece](), chapter.start
    for start, end, card in sorted(cuts, key=lambda cut: cut[:2]):
        if start >= done:
            pieces += [(text[done:start], None, None), (text[start:end], card, None if card else end)]
            done = end
    return [*pieces, (text[done : chapter.end], None, None)], list(cards)
