"""A Word document, by way of the HTML that mammoth makes of it."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from lxml import etree
from roman import toRoman

from avatar.extractors.edition.archive import Archive
from avatar.extractors.edition.markup import BLANK_LINES
from avatar.extractors.edition.source import MAX_NESTING, Omissions, Source
from avatar.extractors.edition.web_page import read_html
from avatar.schemas.errors import AvatarError

PROPERTIES = "docProps/core.xml"
BLANK_LINE = f"<hr {BLANK_LINES}>"
STYLES = "p[style-name='Title'] => h1:fresh\nbr[type='page'] => hr\n" + "\n".join(
    f"p[style-name='Heading {n}'] => h{n + 1}:fresh" for n in range(1, 6)
)
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
OFF = ("0", "false", "off")
DEEPEST_STYLE = 10


def read_docx(archive: Archive, dropped: Omissions) -> Source:
    import mammoth

    archive.check_count(len(archive.names))
    parts = {name: archive.xml(name) for name in sorted(archive.names) if name.endswith((".xml", ".rels"))}
    if any(root.getroottree().docinfo.internalDTD is not None for root in parts.values()):
        raise ValueError("it has a DOCTYPE, which Word never writes")
    if any(root.find("/".join("*" * MAX_NESTING)) is not None for root in parts.values()):
        raise AvatarError(
            f"{archive.filename} nests more than {MAX_NESTING} deep. Save it as plain text instead."
        )
    _write_out(parts, dropped)
    # mammoth is given only the parts that have been checked.
    with zipfile.ZipFile(checked := io.BytesIO(), "w") as copy:
        for name, root in parts.items():
            copy.writestr(name, etree.tostring(root))
    try:
        html = mammoth.convert_to_html(
            checked,
            style_map=STYLES,
            convert_image=lambda _: [],
            include_embedded_style_map=False,
            ignore_empty_paragraphs=False,
        ).value
    except Exception as error:  # it meets a malformed document with whatever error comes
        raise ValueError(f"Word's XML is malformed: {error!r:.80}") from error
    has_pictures = any(name.startswith("word/media/") for name in archive.names)
    if not re.sub("<[^>]*>", "", html).strip() and has_pictures:
        raise AvatarError(
            f"{archive.filename} holds only pictures, as a scan does. Run it through OCR first."
        )
    html = html.replace("<hr />", BLANK_LINE * 3)
    html = re.sub(r"<p>(?:\s|</?(?:strong|em)>)*</p>", BLANK_LINE, html)
    source = read_html(f"<html><body>{html}</body></html>", archive.filename, dropped)
    properties = parts.get(PROPERTIES, etree.Element("none"))
    title, author = (properties.findtext(f".//{{*}}{field}") for field in ("title", "creator"))
    # Word puts the name of whoever typed in every document, so the author counts only beside a title.
    return replace(source, title=title, author=author) if title and title != "Word Document" else source


def _write_out(parts: Mapping[str, etree._Element], dropped: Omissions) -> None:
    """Writes into the text what Word only draws: headings' numbers and page breaks."""
    none = etree.Element("none")
    styles = {each.get(f"{W}styleId"): each for each in parts.get("word/styles.xml", none)}
    numbers = _Numbers(parts.get("word/numbering.xml", none))
    for paragraph in list(parts.get("word/document.xml", none).iter(f"{W}p")):
        for run in paragraph.iter(f"{W}r"):
            if _setting([run, *_chain(styles, _value(run, "rPr/rStyle"))], "rPr/vanish") not in (None, *OFF):
                dropped.note("hidden text", "".join(each.text or "" for each in run.iter(f"{W}t")))
                run.clear()
        _join_broken_sentences(paragraph)
        sources = [paragraph, *_chain(styles, _value(paragraph, "pPr/pStyle"))]
        label = numbers.following(_setting(sources, "pPr/numPr/numId"), _setting(sources, "pPr/numPr/ilvl"))
        is_heading = any((_value(each, "name") or "").lower().startswith("heading") for each in sources)
        if label and (is_heading or re.search(r"[^\W\d_]{3}\s", label)):  # not an item of a list
            _new_run(paragraph, "t").text = f"{label} "
        if _setting(sources, "pPr/pageBreakBefore") not in (None, *OFF):
            _new_run(paragraph, "br").set(f"{W}type", "page")


class _Numbers:
    """Counts through the lists of numbering.xml."""

    def __init__(self, root: etree._Element) -> None:
        self.lists = {each.get(f"{W}numId"): each for each in root.iter(f"{W}num")}
        kinds = root.iter(f"{W}abstractNum")
        self.levels = {each.get(f"{W}abstractNumId"): each.findall(f"{W}lvl")[:9] for each in kinds}
        self.counts: dict[str | None, dict[int, int]] = defaultdict(dict)

    def following(self, list_id: str | None, level: str | None) -> str | None:
        if list_id not in self.lists:
            return None
        kind, depth = _value(self.lists[list_id], "abstractNumId"), _whole(level, 0)
        levels, counts = self.levels.get(kind, []), self.counts[kind]
        if depth >= len(levels) or _value(levels[depth], "numFmt") == "bullet":
            return None
        for override in self.lists[list_id].findall(f"{W}lvlOverride"):  # it restarts the count, once
            if start := _value(override, "startOverride"):
                counts[_whole(override.get(f"{W}ilvl"), 0)] = _whole(start, 1) - 1
            self.lists[list_id].remove(override)
        counts[depth] = counts.get(depth, _whole(_value(levels[depth], "start"), 1) - 1) + 1
        for deeper in range(depth + 1, len(levels)):
            if _value(levels[deeper], "lvlRestart") != "0":
                counts.pop(deeper, None)

        def printed(place: re.Match[str]) -> str:
            above = min(int(place[1]) - 1, depth)
            number = counts.get(above, 1)
            if "Roman" in (_value(levels[above], "numFmt") or "") and 0 < number < 4000:
                return toRoman(number)
            return str(number)

        return re.sub(r"%([1-9])", printed, (_value(levels[depth], "lvlText") or "")[:100]).strip()


def _join_broken_sentences(paragraph: etree._Element) -> None:
    """A page or a column may end in the middle of a sentence."""
    following = ""
    for element in reversed(list(paragraph.iter(f"{W}t", f"{W}br"))):
        kind = element.get(f"{W}type")
        if kind in ("page", "column") and following[:1].islower():
            element.tag, element.text = f"{W}t", " "
        elif kind == "column":
            element.set(f"{W}type", "page")
        following = (element.text or "").strip() or following


def _new_run(paragraph: etree._Element, tag: str) -> etree._Element:
    """Above the paragraph's first words, but below a page break that opens it."""
    worded = (n for n, child in enumerate(paragraph) if child.find(f".//{W}t") is not None)
    paragraph.insert(next(worded, len(paragraph)), run := etree.Element(f"{W}r"))
    return etree.SubElement(run, f"{W}{tag}")


def _chain(styles: Mapping[str | None, etree._Element], name: str | None) -> Iterator[etree._Element]:
    for _ in range(DEEPEST_STYLE):
        if name and name in styles:
            yield styles[name]
            name = _value(styles[name], "basedOn")


def _setting(sources: list[etree._Element], path: str) -> str | None:
    return next((value for each in sources if (value := _value(each, path)) is not None), None)


def _value(element: etree._Element, path: str) -> str | None:
    found = element.find("/".join(W + step for step in path.split("/")))
    return None if found is None else found.get(f"{W}val", "")


def _whole(number: str | None, default: int) -> int:
    return int(number) if number and re.fullmatch("[0-9]{1,6}", number) else default
