"""The forms that correct a book. They offer only the names, lines and chapters read so far."""

from collections.abc import Callable

import streamlit as st

from avatar.flows import editing
from avatar.schemas import corrections
from avatar.schemas.corrections import Correction, Merge, Name, Narrator, Presence, Rename, Split
from avatar.schemas.dialogue import Line
from avatar.store.corrections import in_file_order
from avatar.story.excerpts import excerpt, headings
from avatar.story.view import View
from avatar.text.prose import WORD, holds_words, plain
from avatar.web.parts import pick, show
from avatar.web.place import Place

MOST_LINES = 300  # in one list
QUOTED_WORDS = 12


def correct_book(place: Place) -> None:
    if not place.view.cast:
        return
    with st.expander("Correct the book", icon=":material/edit:"):
        correction = FORMS[st.selectbox("What is wrong?", list(FORMS))](place.view)
        with st.container(horizontal=True):
            is_applied = st.button("Apply", type="primary", disabled=place.site.is_ingesting)
            can_undo = in_file_order(place.files) and not place.site.is_ingesting
            is_undone = st.button("Undo the last correction", disabled=not can_undo)
        if is_applied and correction is None:
            st.warning("Fill in the correction first.")
        elif is_applied or is_undone:
            with st.spinner("Reading the dialogue again"):
                if is_applied and correction:
                    editing.correct(place.files, correction)
                else:
                    editing.undo(place.files)
            st.rerun()


def _opening(text: str) -> str:
    return " ".join(plain(text).split()[:QUOTED_WORDS])


def _line(view: View) -> corrections.Line | None:
    read = [line for line in view.story.lines if line.chapter <= view.position and WORD.search(line.text)]
    chapter = pick(
        "In chapter", {0: "Any"} | {n: f"{n} · {title}" for n, title in headings(view).items()}, "in"
    )
    doubtful = sorted(
        (each for each in read if chapter in (0, each.chapter)), key=lambda each: each.confidence
    )
    if not doubtful:
        return None
    line = _pick_line(view, "Line, the least certain first", doubtful[:MOST_LINES])
    show("passage", passage=excerpt(view, line))
    following = [each for each in read if each.chapter == line.chapter and each.start > line.start]
    is_run = following and st.toggle("And the lines after it")
    until = _opening(_pick_line(view, "Up to", following[:MOST_LINES]).text) if is_run else None
    words = _opening(line.text)
    alike = [each for each in read if each.chapter == line.chapter and holds_words(each.text, words)]
    occurrence = alike.index(line) + 1 if len(alike) > 1 else None
    speaker = _person(view, "Is said by")
    return corrections.Line(
        chapter=line.chapter, text=words, occurrence=occurrence, until=until, speaker=speaker
    )


def _pick_line(view: View, label: str, lines: list[Line]) -> Line:
    by_start = {line.start: line for line in lines}
    names = {
        start: f"{line.confidence:.2f} · {view.shown_names.get(line.speaker or '', 'Unknown')}: "
        + _opening(line.text)
        for start, line in by_start.items()
    }
    return by_start[pick(label, names, f"{label}-{lines[0].start}")]  # it moves on once the first is mended


def _name(view: View) -> Name | None:
    aliases = {alias.text: alias.text for each in view.cast for alias in each.aliases}
    if not aliases:
        return None
    return Name(
        alias=pick("The name", aliases, "alias"), means=_person(view, "Means"), chapters=_chapters(view)
    )


def _presence(view: View) -> Presence:
    openings = {each.scene: _opening(view.story.text[each.start : each.end]) for each in view.scenes}
    labels = {each.scene: f"{each.chapter} · {openings[each.scene]}" for each in view.scenes}
    scene = view.scenes[pick("Scene", labels, "scene")]
    show(
        "aside",
        text="There now: " + ", ".join(view.shown_names.get(each, "someone") for each in scene.present),
    )
    name = _person(view, "Who")
    is_there = st.radio("Is", ["in the scene", "not in it"], horizontal=True) == "in the scene"
    return Presence(chapter=scene.chapter, text=openings[scene.scene], name=name, present=is_there)


def _person(view: View, label: str, *, but: str = "") -> str:
    """Their name in the tables, which the file needs and the reader may not know yet."""
    names = {view.story.character(each.character_id).name: each.name for each in view.cast}
    return pick(label, {name: shown for name, shown in names.items() if name != but}, label)


def _chapters(view: View) -> list[int]:
    return st.multiselect("Only in these chapters", list(headings(view)), placeholder="All of the book")


def _rename(view: View) -> Rename | None:
    name, to = _person(view, "Who"), st.text_input("New name").strip()
    return Rename(name=name, to=to) if to else None


def _merge(view: View) -> Merge | None:
    if len(view.cast) < 2:
        return None
    kept = _person(view, "Keep")
    names = [kept, _person(view, "Who is also", but=kept)]
    since = st.selectbox(
        "Revealed in chapter", list(headings(view)), index=None, placeholder="Never a secret"
    )
    return Merge(names=names, from_chapter=since)


def _split(view: View) -> Split | None:
    names = {each.character_id: each.name for each in view.cast}
    chosen = pick("Take from", names, "split")
    aliases = [alias.text for each in view.cast if each.character_id == chosen for alias in each.aliases]
    moved = st.multiselect("These names", aliases)
    name, chapters = st.text_input("And call the new character").strip(), _chapters(view)
    return Split(aliases=moved, name=name or None, chapters=chapters) if moved else None


def _narrator(view: View) -> Narrator:
    return Narrator(name=_person(view, "“I” is"), chapters=_chapters(view))


FORMS: dict[str, Callable[[View], Correction | None]] = {
    "A line has the wrong speaker": _line,
    "A name means somebody else": _name,
    "Who is in a scene": _presence,
    "A name is wrong": _rename,
    "Two are one person": _merge,
    "One is two people": _split,
    "The narrator is wrong": _narrator,
}
