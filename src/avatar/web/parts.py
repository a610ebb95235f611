"""The pieces that every page is made of.

Streamlit reads labels, headings, captions and alerts as Markdown. So they hold only our own fixed
words, and whatever comes from a book, a user or a model goes through `show` or a list of options.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, NoReturn, TypeVar

import streamlit as st
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from avatar.console import printable, warn
from avatar.schemas.errors import AvatarError, ModelError, plain_cause
from avatar.store.book import digest
from avatar.story.excerpts import without_later_names
from avatar.story.view import View

Key = TypeVar("Key")
Kind = Literal["hint", "warning", "error"]

FOLDER = Path(__file__).parent / "templates"
TEMPLATES = Environment(
    loader=FileSystemLoader(FOLDER),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
PAGES = "pages"  # where the session keeps them, by title


def begin(title: str) -> None:
    st.set_page_config(title, page_icon=FOLDER / "mark.svg", layout="wide")
    st.html(FOLDER / "style.css")


def show(template: str, /, **values: object) -> None:
    """Draw `templates/<template>.html`, with every value escaped."""
    st.html(render(template, **values))


def show_drawing(template: str, /, **values: object) -> None:
    """The same for a template that holds SVG, which `st.html` would strip."""
    run_script("drawing", template, markup=render(template, **values))


def run_script(name: str, key: str, **data: object) -> Any:
    """Run `templates/<name>.js` in the browser whenever its data changes. Returns what it reports."""
    script = (FOLDER / f"{name}.js").read_text("utf-8")
    mount = st.components.v2.component(
        name, html='<div class="stHtml"></div>', js=script, isolate_styles=False
    )
    return mount(key=key, data=data, on_report_change=lambda: None).report


def render(template: str, /, **values: object) -> str:
    return printable(TEMPLATES.get_template(f"{template}.html").render(values))


def notice(text: str, kind: Kind = "hint", *, title: str = "") -> None:
    show("notice", text=text, kind=kind, title=title)


def link(page: str, label: str) -> None:
    st.page_link(st.session_state[PAGES][page], label=label, icon=":material/arrow_forward:")


def go_to(page: str) -> NoReturn:
    st.switch_page(st.session_state[PAGES][page])


@contextmanager
def errors_shown(view: View | None = None) -> Iterator[None]:
    try:
        yield
    except (AvatarError, OSError) as error:
        notice(explained(error, view), "error")


def explained(error: AvatarError | OSError, view: View | None = None) -> str:
    """For a page. The terminal gets the rest."""
    cause = plain_cause(error)
    if cause != str(error):
        _tell_terminal(str(error))
    if isinstance(error, ModelError) and error.hint:
        cause += " The Model page has others, and the window in which Avatar was started says more."
    return without_later_names(view, cause) if view else cause


_tell_terminal = lru_cache(1)(warn)  # a page is drawn many times


def pick(label: str, names: Mapping[Key, str], memory: str) -> Key:
    """A choice that is kept in `st.session_state[memory]`, and outlasts a change of the names."""
    labels = distinct(names)
    widget = f"pick-{digest(repr((memory, labels)))}"
    kept = st.session_state.setdefault(memory, next(iter(labels)))
    st.session_state[widget] = kept if kept in labels else next(iter(labels))

    def keep() -> None:
        st.session_state[memory] = st.session_state[widget]

    return st.selectbox(label, list(labels), format_func=labels.__getitem__, key=widget, on_change=keep)


def ask(label: str, names: Mapping[Key, str], key: str, first: Key | None = None) -> Key | None:
    """A choice that is empty until it is made."""
    labels = distinct(names)
    return st.selectbox(
        label,
        list(labels),
        list(labels).index(first) if first in labels else None,
        labels.__getitem__,
        key=f"ask-{digest(repr((key, label, labels, first)))}",
        placeholder="Choose",
    )


def distinct(names: Mapping[Key, str]) -> dict[Key, str]:
    """Streamlit tells options apart by their labels, so namesakes are numbered."""
    seen: Counter[str] = Counter()
    labels = {}
    for key, name in names.items():
        seen[name] += 1
        labels[key] = name if seen[name] == 1 else f"{name} ({seen[name]})"
    return labels
