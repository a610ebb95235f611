"""Fills the templates of an EPUB's files. Whatever is put in stays text."""

import re
from datetime import UTC, datetime
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

RIGHT_TO_LEFT = ("ar", "fa", "he", "ur")

_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_ITALICS = re.compile(r"_([^\s_](?:[^_]*[^\s_])?)_")


def _prose(paragraph: str) -> Markup:
    return Markup(_ITALICS.sub(r"<em>\1</em>", str(escape(paragraph))).replace("\n", "<br/>"))


_ENVIRONMENT = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
)
_ENVIRONMENT.filters["prose"] = _prose


def render_file(template: str, language: str, **values: object) -> str:
    direction = "rtl" if language in RIGHT_TO_LEFT else "ltr"
    text = _ENVIRONMENT.get_template(template).render(values, language=language, direction=direction)
    return _NOT_IN_XML.sub("", text)


def now() -> str:
    return f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
