"""The pieces that every page is made of.

Streamlit reads labels, headings, captions and alerts as Markdown. So they hold only our own fixed
words, and whatever comes from a book, a user or a model goes through `show` or a list of options.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, TypeVar

import streamlit as st
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from avatar.console import printable
from avatar.schemas.errors import AvatarError
from avatar.store.book import digest
from avatar.story.excerpts import without_later_names
from avatar.story.view import View

Key = TypeVar("Key")

FOLDER = Path(__file__).parent / "templates"
TEMPLATES = Environment(
    loader=FileSystemLoader(FOLDER),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
FILL = "export default (it) => { it.parentElement.querySelector('.stHtml').innerHTML = it.data.markup }"


def begin(title: str) -> None:
    st.set_page_config(title, page_icon=FOLDER / "mark.svg", layout="wide")
    st.html(FOLDER / "style.css")


def show(template: str, /, **values: object) -> None:
    """Draw `templates/<template>.html`, with every value escaped."""
    st.html(_render(template, values))


def show_as_it_comes(name: str, pieces: Iterable[str]) -> None:
    reply = ""
    with st.empty():
        show("message", name=name, text="")
        try:
            for piece in pieces:
                reply += piece
                show("message", name=name, text=reply)
        finally:
            if not reply:
                st.empty()


def show_drawing(template: str, /, **values: object) -> None:
    """The same for a template that holds SVG, which `st.html` would strip."""
    frame = st.components.v2.component(
        "drawing", html='<div class="stHtml"></div>', js=FILL, isolate_styles=False
    )
    frame(key=template, data={"markup": _render(template, values)})


def _render(template: str, values: Mapping[str, object]) -> str:
    return printable(TEMPLATES.get_template(f"{template}.html").render(values))


def notice(text: str, kind: Literal["hint", "warning", "error"] = "hint", *, title: str = "") -> None:
    """What stands between backticks is set as a command."""
    show("notice", pieces=text.split("`"), kind=kind, title=title)


@contextmanager
def errors_shown(view: View | None = None) -> Iterator[None]:
    try:
        yield
    except (AvatarError, OSError) as error:
        notice(without_later_names(view, str(error)) if view else str(error), "error")


def pick(label: str, names: Mapping[Key, str], memory: str) -> Key:
    """A choice that is kept in `st.session_state[memory]`, and outlasts a change of the names."""
    labels = _distinct(names)
    widget = f"pick-{digest(repr((memory, labels)))}"
    kept = st.session_state.setdefault(memory, next(iter(labels)))
    st.session_state[widget] = kept if kept in labels else next(iter(labels))

    def keep() -> None:
        st.session_state[memory] = st.session_state[widget]

    return st.selectbox(label, list(labels), format_func=labels.__getitem__, key=widget, on_change=keep)


def _distinct(names: Mapping[Key, str]) -> dict[Key, str]:
    """Streamlit tells options apart by their labels, so namesakes are numbered."""
    seen: Counter[str] = Counter()
    labels = {}
    for key, name in names.items():
        seen[name] += 1
        labels[key] = name if seen[name] == 1 else f"{name} ({seen[name]})"
    return labels
