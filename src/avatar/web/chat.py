"""The Chat page."""

from functools import partial

import streamlit as st

from avatar.memory.mood import Mood
from avatar.runtime.record import TurnRecord
from avatar.schemas.user import Who
from avatar.store.users.transcripts import Talk, reopen, talks, transcript
from avatar.story.marks import Mark
from avatar.web.actions import action
from avatar.web.parts import errors_shown, notice, show
from avatar.web.place import Place, choices, in_words
from avatar.web.ring import live_ring
from avatar.web.scene import Rooms, show_earlier
from avatar.web.talk import Outbox, answer, needs_a_model, show_reply


def chat_page(place: Place) -> None:
    if (profile := place.profile()) is None:
        return
    who = Who.of(place.files.id, place.view.story.character(profile.character_id))
    rooms = Rooms(place, who.character_id)
    talk, feelings = st.columns([5, 2], gap="large")
    with feelings, st.container(key="feelings"):
        live_ring(Mood(place.site.store, who, profile))
    if room := rooms.current():
        rooms.show(room, talk, f"Say something to {profile.name}", "Leave the scene")
        return
    tools = st.bottom.container(key="tools", horizontal=True, wrap=False, gap="small")
    outbox = Outbox(place, who.character_id)
    message = outbox.take_message(f"Say something to {profile.name}", disabled=not place.site.model)
    reached = _reached(place, who)
    shown = _going_on(place, reached)
    with tools:
        action("New conversation", "new", partial(_close, place, who), type="tertiary", icon=":material/add:")
        earlier = [
            (each.began, in_words(mark), each.opening, partial(_go_back, place, who, each, mark))
            for mark, each in reached
            if (mark, each) not in shown
        ]
        show_earlier([*earlier, *rooms.earlier()])
        with st.popover("Scene", type="tertiary", key=f"scene-{rooms.opened}"):
            rooms.set_up([(place.files.id, who.character_id, place.view.mark)], "Play the scene")
        stop = st.empty()
    with talk, errors_shown(place.view):
        _show_talks(place, profile.name, shown)
        for text in (each for each in outbox.messages if each != message):
            outbox.show(text)
        needs_a_model(place)
        if message:
            answer(place, partial(place.site.persona, place.view, who.character_id), outbox, message, stop)
        elif place.site.model and not (shown or outbox.messages):
            text = f"{profile.name} knows the story as far as you have read it, and no further."
            notice(
                text if place.view.is_noted or place.view.begun else f"{text} {place.view.how_far_read}",
                title="Begin the conversation",
            )


def _reached(place: Place, who: Who) -> list[tuple[Mark, Talk]]:
    """The conversations at this place and before it, the latest first."""
    bookmark = place.book.bookmark
    places, position = bookmark.places.cut_at(*place.view.mark)
    found = (each for each in talks(place.site.store, who) if places.reached(each.place) <= position)
    return [(bookmark.mark_of(each.place), each) for each in found]


def _going_on(place: Place, reached: list[tuple[Mark, Talk]]) -> list[tuple[Mark, Talk]]:
    """Each place has its own. The one before is shown too, so that reading on does not clear the page."""
    here = [(mark, each) for mark, each in reached if mark == place.view.mark and each.is_open][:1]
    before = [(mark, each) for mark, each in reached if mark != place.view.mark][:1]
    return [*(pair for pair in before if pair[1].is_open), *here]


def _show_talks(place: Place, name: str, shown: list[tuple[Mark, Talk]]) -> None:
    for mark, each in shown:
        is_earlier = mark != place.view.mark
        if is_earlier:
            show("divider", text=f"Earlier, {in_words(mark)}")
        for turn in transcript(place.site.store, each.id):
            if turn.user_text:
                show("message", name=None, text=turn.user_text)
            show_reply(place, name, turn.reply, TurnRecord.model_validate(turn.details))
        if is_earlier:
            show("divider", text=f"Now, {in_words(place.view.mark)}")


def _close(place: Place, who: Who) -> None:
    for _, each in _going_on(place, _reached(place, who)):
        place.site.store.close_conversation(each.id)


def _go_back(place: Place, who: Who, talk: Talk, mark: Mark) -> None:
    reopen(place.site.store, who, talk.id)
    choices(place.files.id).move(None if mark == place.book.bookmark.saved_mark else mark, exactly=True)
