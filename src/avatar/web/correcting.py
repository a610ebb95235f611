"""The forms that correct a book. They offer only the names, lines and chapters read so far."""

import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

import streamlit as st

from avatar.flows import editing
from avatar.schemas import corrections
from avatar.schemas.corrections import Correction, Merge, Name, Narrator, Presence, Rename, Split
from avatar.schemas.dialogue import Line
from avatar.schemas.errors import AvatarError
from avatar.store.book import BookFiles
from avatar.store.corrections import in_file_order
from avatar.story.excerpts import excerpt, headings, without_later_names
from avatar.story.view import View
from avatar.text.prose import WORD, holds_words, listed, plain
from avatar.web.actions import action, show_outcome
from avatar.web.parts import ask, pick, show
from avatar.web.place import Place

Key = TypeVar("Key")

MOST_LINES = 300  # in one list
QUOTED_WORDS = 12


@dataclass(frozen=True)
class Form:
    """Its fields are new and empty after each correction, so nobody stands in one who was not chosen."""

    view: View
    key: str

    def ask(self, label: str, names: Mapping[Key, str]) -> Key | None:
        return ask(label, names, self.key)

    def text(self, label: str) -> str:
        return st.text_input(label, key=f"{self.key}-{label}").strip()

    def person(self, label: str) -> str | None:
        """Their name in the tables, which the file needs and the reader may not know yet."""
        return self.ask(
            label, {self.view.story.character(each.character_id).name: each.name for each in self.view.cast}
        )

    def chapters(self) -> list[int]:
        return st.multiselect(
            "Only in these chapters",
            list(headings(self.view)),
            key=f"{self.key}-chapters",
            placeholder="All of the book",
        )


def correct_book(place: Place) -> None:
    view, files, is_off = place.view, place.files, place.site.is_ingesting
    if not view.cast:
        return
    made = in_file_order(files)

    def apply() -> str:
        if correction is None:
            raise AvatarError("Fill in the correction first.")
        said = _described(view, correction)
        editing.correct(files, correction)
        return f"Done: {said}"

    def undo() -> str:
        if in_file_order(files) != st.session_state["corrections shown"]:
            raise AvatarError("The corrections have been changed in another window. Look again.")
        return f"Undone: {_described(view, editing.undo(files))}"

    with st.expander(
        "Correct the book", icon=":material/edit:", key="correcting", on_change=_get_ready, args=(files,)
    ):
        kind = st.selectbox("What is wrong?", list(FORMS))
        correction = FORMS[kind](Form(view, f"{files.id}-{kind}-{len(made)}"))
        action("Apply", "correction", apply, doing="Correcting", view=view, type="primary", disabled=is_off)
        show_outcome("correction")
        if made:
            show("corrections", made=[_described(view, each) for each in made])
            action("Undo", "undo", undo, doing="Undoing", view=view, disabled=is_off)
        show_outcome("undo")
    st.session_state["corrections shown"] = made


def _get_ready(files: BookFiles) -> None:
    """While the form is being filled in."""

    def work() -> None:
        with suppress(AvatarError):  # Apply will meet it again, and say so
            editing.get_ready(files)

    threading.Thread(target=work, daemon=True).start()


def _described(view: View, correction: Correction) -> str:
    """Without what the reader has not reached."""

    def who(name: str) -> str:
        return view.shown_names.get(name) or without_later_names(view, name)

    fields = correction.model_dump()
    chapters = fields.get("chapters", [])
    if min(chapters, default=fields.get("chapter") or fields.get("from_chapter") or 0) > view.position:
        return "A correction in a later chapter."
    where = f" in chapter{'s' * (len(chapters) > 1)} {listed([*map(str, chapters)])}" if chapters else ""
    match correction:
        case corrections.Line(chapter=chapter, text=text, until=until, speaker=speaker):
            run = f" up to “{until}”" if until else ""
            return f"“{text}”{run} in chapter {chapter} is said by {who(speaker)}."
        case Name(alias=alias, means=means):
            return f"“{who(alias)}” means {who(means)}{where}."
        case Presence(chapter=chapter, name=name, present=present):
            return f"{who(name)} is {'in' if present else 'not in'} a scene of chapter {chapter}."
        case Rename(name=name, to=to):
            return f"{who(name)} is called {to if correction.from_chapter else who(to)}."
        case Merge(names=names, from_chapter=since):
            return f"{listed([*map(who, names)])} are one person{f' from chapter {since}' if since else ''}."
        case Split(aliases=aliases, name=name):
            moved = listed([f"“{who(each)}”" for each in aliases])
            return f"{moved} is {who(name) if name else 'someone else'}{where}."
        case Narrator(name=name):
            return f"The narrator is {who(name)}{where}."


def _opening(text: str) -> str:
    return " ".join(plain(text).split()[:QUOTED_WORDS])


def _line(form: Form) -> corrections.Line | None:
    view = form.view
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
    speaker = form.person("Is said by")
    if speaker is None:
        return None
    return corrections.Line(
        chapter=line.chapter, text=words, occurrence=occurrence, until=until, speaker=speaker
    )


def _pick_line(view: View, label: str, lines: list[Line]) -> Line:
    by_start = {line.start: line for line in lines}
    names = {
        start: f"{view.shown_names.get(line.speaker or '', 'Unknown')}: " + _opening(line.text)
        for start, line in by_start.items()
    }
    return by_start[pick(label, names, f"{label}-{lines[0].start}")]  # it moves on once the first is mended


def _name(form: Form) -> Name | None:
    alias = form.ask(
        "The name", {alias.text: alias.text for each in form.view.cast for alias in each.aliases}
    )
    means, chapters = form.person("Means"), form.chapters()
    return Name(alias=alias, means=means, chapters=chapters) if alias and means else None


def _presence(form: Form) -> Presence | None:
    view = form.view
    openings = {each.scene: _opening(view.story.text[each.start : each.end]) for each in view.scenes}
    labels = {each.scene: f"Chapter {each.chapter} · {openings[each.scene]}" for each in view.scenes}
    scene = view.scenes[pick("Scene", labels, "scene")]
    show(
        "aside",
        text="There now: " + ", ".join(view.shown_names.get(each, "someone") for each in scene.present),
    )
    name = form.person("Who")
    is_there = st.radio("Is", ["in the scene", "not in it"], horizontal=True) == "in the scene"
    return (
        Presence(chapter=scene.chapter, text=openings[scene.scene], name=name, present=is_there)
        if name
        else None
    )


def _rename(form: Form) -> Rename | None:
    name, to = form.person("Who"), form.text("New name")
    return Rename(name=name, to=to, from_chapter=form.view.position) if name and to else None


def _merge(form: Form) -> Merge | None:
    kept, other = form.person("Keep"), form.person("Who is also")
    since = st.selectbox(
        "Revealed in chapter",
        list(headings(form.view)),
        index=None,
        key=f"{form.key}-since",
        placeholder="Never a secret",
    )
    return Merge(names=[kept, other], from_chapter=since) if kept and other and kept != other else None


def _split(form: Form) -> Split | None:
    chosen = form.ask("Take from", {each.character_id: each.name for each in form.view.cast})
    aliases = [alias.text for each in form.view.cast if each.character_id == chosen for alias in each.aliases]
    moved = st.multiselect("These names", aliases, key=f"{form.key}-{chosen}")
    name, chapters = form.text("And call the new character"), form.chapters()
    return Split(aliases=moved, name=name or None, chapters=chapters) if moved else None


def _narrator(form: Form) -> Narrator | None:
    name, chapters = form.person("“I” is"), form.chapters()
    return Narrator(name=name, chapters=chapters) if name else None


FORMS: dict[str, Callable[[Form], Correction | None]] = {
    "A line has the wrong speaker": _line,
    "A name means somebody else": _name,
    "Who is in a scene": _presence,
    "A name is wrong": _rename,
    "Two are one person": _merge,
    "One is two people": _split,
    "The narrator is wrong": _narrator,
}
