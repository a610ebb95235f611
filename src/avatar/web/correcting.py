"""The forms that correct a book's cast. They offer only the names and chapters read so far."""

from collections.abc import Callable

import streamlit as st

from avatar.schemas.corrections import Merge, Narrator, Rename, Split
from avatar.store.corrections import Correction, add_correction
from avatar.story.excerpts import headings
from avatar.story.view import View
from avatar.web.parts import pick
from avatar.web.place import Place


def correct_cast(place: Place) -> None:
    if not place.view.cast:
        return
    with st.expander("Correct the cast", icon=":material/edit:"):
        form = FORMS[st.selectbox("What is wrong?", list(FORMS))]
        correction = form(place.view)
        if st.button("Apply", type="primary", disabled=place.site.is_ingesting):
            if correction is None:
                st.warning("Fill in the correction first.")
                return
            addition = add_correction(place.files, correction)
            place.site.ingest(place.files.id, until="read", through=0).correction = addition
            st.rerun()


def _person(view: View, label: str, *, but: str = "") -> str:
    """Their name in the tables, which the file needs and the reader may not know yet."""
    return pick(label, {name: shown for name, shown in view.shown_names.items() if name != but}, label)


def _chapters(view: View) -> list[int]:
    return st.multiselect("Only in these chapters", list(headings(view)), placeholder="All of the book")


def _rename(view: View) -> Rename | None:
    name, to = _person(view, "Who"), st.text_input("New name").strip()
    return Rename(name=name, to=to) if to else None


def _merge(view: View) -> Merge | None:
    if len(view.cast) < 2:
        return None
    kept = _person(view, "Keep")
    return Merge(names=[kept, _person(view, "Who is also", but=kept)])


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
    "A name is wrong": _rename,
    "Two are one person": _merge,
    "One is two people": _split,
    "The narrator is wrong": _narrator,
}
