"""Removes the text that a page's styles hide from its reader."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import cssselect2
import tinycss2
from lxml import etree

from avatar.extractors.edition.layout import SHORTEST_STORY
from avatar.extractors.edition.markup import BLOCKS, HEADINGS, blank, text_of
from avatar.extractors.edition.source import Omissions

_ZERO = r"(?:0+\.?0*|\.0+)[a-z%]*"
_FAR = r"-(?:\d{4,}(?:\.\d+)?[a-z]*|\d{3}r?em)"
HIDING = {
    "display": "none",
    "visibility": "hidden|collapse",
    "opacity": _ZERO,
    "font-size": _ZERO,
    "color": "transparent",
    **dict.fromkeys(("left", "top", "margin-left", "text-indent"), _FAR),
}
INHERITED = ("font-size", "color")  # which the blocks within may set again
SIZES = ("height", "max-height", "width", "max-width")
WATCHED = {*HIDING, *SIZES, "overflow"}
MOST_RULES = 2000  # each is tried on every element
LONGEST_SELECTOR = 300
# These would search the page anew for each element.
COSTLY = re.compile(r"~[^=]|:has|:nth|-of-type|^(?:[^\s>+]+[\s>+]+){4}")

Declaration = tuple[bool, str, str]  # whether it is important, its property and its value


def style_rules(sheets: Iterable[str]) -> cssselect2.Matcher | None:
    """The rules that can hide an element or show it again; None if none hides."""
    rules = [
        (selector, declared)
        for sheet in sheets
        for rule in _on_screen(tinycss2.parse_stylesheet(sheet, skip_comments=True, skip_whitespace=True))
        if (declared := _declarations(rule.content))
        for selector in _selectors(rule.prelude)
    ]
    if not any(_hides({name: value for _, name, value in declared}) for _, declared in rules):
        return None
    matcher = cssselect2.Matcher()
    for selector, declared in rules[:MOST_RULES]:
        matcher.add_selector(selector, declared)
    return matcher


def own_sheets(root: etree._Element) -> list[str]:
    return [each.text or "" for each in root.iter("style") if _is_screen(each.get("media", ""))]


def linked_sheets(root: etree._Element) -> list[str]:
    return [
        link.get("href", "")
        for link in root.iter("link")
        if link.get("rel", "stylesheet").lower() == "stylesheet" and _is_screen(link.get("media", ""))
    ]


def remove_hidden(root: etree._Element, rules: cssselect2.Matcher | None, dropped: Omissions) -> None:
    size = len(text_of(root))
    waiting = [cssselect2.ElementWrapper.from_html_root(root)]
    while waiting:
        element = (wrapper := waiting.pop()).etree_element
        matches = rules.match(wrapper) if rules else []
        declared = [each for *_, pseudo, payload in matches if not pseudo for each in payload]
        declared += _declarations(element.get("style")) if element.get("style") else []
        style = {"display": "none"} if "hidden" in element.attrib else {}
        style |= {name: value for _, name, value in sorted(declared, key=lambda each: each[0])}
        if any(child.tag in BLOCKS for child in element):
            style = {name: value for name, value in style.items() if name not in INHERITED}
        if _hides(style) and not _is_needed(element, size):
            dropped.note("hidden text", blank(element))
        else:
            waiting += reversed(list(wrapper.iter_children()))


def _is_needed(element: etree._Element, size: int) -> bool:
    """Headings and initials are hidden behind pictures of them, and whole chapters until a script runs."""
    text = text_of(element)
    block = next(element.iterancestors(*BLOCKS), element)
    is_initial = bool(re.fullmatch(r"\W?[A-Z]", text)) and text_of(block).startswith(text)
    is_whole = element.tag in ("html", "body") or len(text) > min(2 * SHORTEST_STORY, max(400, size / 2))
    is_heading = block.tag in HEADINGS and text_of(block) == text
    return is_initial or is_whole or is_heading or next(element.iter(*HEADINGS), None) is not None


def _hides(style: dict[str, str]) -> bool:
    has_no_room = any(re.fullmatch(f"{_ZERO}|1px", style.get(name, "")) for name in SIZES)
    is_clipped = has_no_room and style.get("overflow") == "hidden"
    return is_clipped or any(re.fullmatch(HIDING[name], style[name]) for name in HIDING.keys() & style)


def _on_screen(rules: list[Any]) -> Iterator[Any]:
    for rule in rules:
        if rule.type == "qualified-rule":
            yield rule
        elif rule.type == "at-rule" and rule.lower_at_keyword == "media" and _is_screen(_words(rule.prelude)):
            inner = tinycss2.parse_rule_list(rule.content or [])
            yield from (each for each in inner if each.type == "qualified-rule")


def _is_screen(media: str) -> bool:
    return any(each.strip() in ("", "all", "screen") for each in media.lower().split(","))


def _declarations(block: Any) -> list[Declaration]:
    return [
        (each.important, each.lower_name, _words(each.value))
        for each in tinycss2.parse_declaration_list(block)
        if each.type == "declaration" and each.lower_name in WATCHED
    ]


def _words(tokens: list[Any]) -> str:
    plain = ("ident", "number", "dimension", "percentage", "literal")
    spoken = (each for each in tokens if each.type not in ("whitespace", "comment"))
    return " ".join(each.serialize() if each.type in plain else "?" for each in spoken).lower()


def _selectors(prelude: list[Any]) -> list[Any]:
    """A browser, too, passes over a rule whose selector it cannot read."""
    try:
        selectors = (each.strip() for each in tinycss2.serialize(prelude).split(","))
        cheap = [each for each in selectors if len(each) < LONGEST_SELECTOR and not COSTLY.search(each)]
        return list(cssselect2.compile_selector_list(", ".join(cheap)))
    except Exception:  # noqa: BLE001
        return []
