"""Makes EPUB 3 of an EPUB 2, which has no way to mark a note."""

import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from avatar.export.epub.markup import now, render_file
from avatar.export.epub.package import OPF, XHTML, Package, href, linked, parse

NAV = "avatar-contents"
# What HTML no longer has, and the style that looks the same.
TAGS = {
    "big": ("span", "font-size: larger"),
    "tt": ("span", "font-family: monospace"),
    "strike": ("s", ""),
    "acronym": ("abbr", ""),
    "center": ("div", "text-align: center"),
    "font": ("span", ""),
}
STYLES = {
    "align": "text-align",
    "valign": "vertical-align",
    "width": "width",
    "height": "height",
    "bgcolor": "background-color",
    "color": "color",
    "face": "font-family",
    "clear": "clear",
    "cellspacing": "border-spacing",
}
DROPPED = (
    *(
        "summary",
        "cellpadding",
        "frame",
        "rules",
        "abbr",
        "axis",
        "char",
        "charoff",
        "longdesc",
        "size",
        "hspace",
    ),
    *(
        "vspace",
        "rev",
        "profile",
        "version",
        "scheme",
        "border",
        "{http://www.w3.org/XML/1998/namespace}space",
    ),
)
PROPERTIES = {"svg": "svg", "math": "mathml", "script": "scripted"}


def upgrade(package: Package) -> Package:
    if package.root.get("version", "2").startswith("3"):
        return package
    package.root.set("version", "3.0")
    metadata = package.root.findall("{*}metadata")[0]
    _upgrade_metadata(metadata)
    covers = [each.get("content") for each in metadata.iterfind("{*}meta[@name='cover']")]
    for item in package.manifest.iterfind("{*}item"):
        if (page := package.pages.get(package.name_of(item))) is not None:
            _upgrade_page(page, metadata.findtext("{*}title") or "…")
            if used := [word for tag, word in PROPERTIES.items() if page.find(f".//{{*}}{tag}") is not None]:
                item.set("properties", " ".join(used))
        elif item.get("id") in covers and item.get("media-type", "").startswith("image/"):
            item.set("properties", "cover-image")
    tables = {
        (name := package.name_of(item)): parse(package.files[name])
        for item in package.manifest.iterfind("{*}item[@media-type='application/x-dtbncx+xml']")
    }
    _rename_pages(package, tables)
    entries = [
        entry
        for name, table in tables.items()
        for points in table.iterfind("{*}navMap")
        for entry in _entries(points, name, package.path)
    ] or [("…", href(package.reading_order()[0], package.path), [])]
    language, title = metadata.findtext("{*}language") or "en", metadata.findtext("{*}title")
    package.add_page(
        NAV, parse(render_file("nav.xhtml", language, title=title, entries=entries)), properties="nav"
    )
    return package


def _upgrade_metadata(metadata: etree._Element) -> None:
    for date in metadata.findall("{*}date")[1:]:
        metadata.remove(date)
    for number, each in enumerate(list(metadata.iter("{http://purl.org/dc/elements/1.1/}*"))):
        for name in [str(key) for key in each.attrib if key != "id" and "XML/1998" not in str(key)]:
            value, word = str(each.attrib.pop(name)), etree.QName(name).localname
            if word in ("role", "file-as") and value.strip():
                each.set("id", key := each.get("id", f"avatar-{number}"))
                etree.SubElement(metadata, f"{OPF}meta", refines=f"#{key}", property=word).text = value
        if not (each.text or "").strip() and each.getparent() is metadata:
            metadata.remove(each)
    etree.SubElement(metadata, f"{OPF}meta", property="dcterms:modified").text = now()


def _upgrade_page(page: etree._Element, title: str) -> None:
    for each in list(page.iter(f"{XHTML}*")):
        tag = etree.QName(each).localname
        if tag == "meta" and each.get("http-equiv") and (parent := each.getparent()) is not None:
            parent.remove(each)
        if tag == "title" and not (each.text or "").strip():
            each.text = title
        new_tag, style = TAGS.get(tag, (tag, ""))
        each.tag, styles = f"{XHTML}{new_tag}", [style] if style else []
        for name in (name for name in STYLES if name in each.attrib):
            if not (tag == "img" and each.get(name, "").isdigit()):
                value = re.sub(r"^\d+$", r"\g<0>px", str(each.attrib.pop(name)))
                styles.append(f"{'float' if (tag, name) == ('img', 'align') else STYLES[name]}: {value}")
        for name in (*DROPPED, *(("shape", "coords", "charset") if tag in ("a", "link") else ())):
            if (tag, name, each.get(name)) != ("table", "border", "1"):
                each.attrib.pop(name, "")
        if styles:
            each.set("style", "; ".join([*styles, each.get("style", "")]).strip("; "))


def _rename_pages(package: Package, tables: dict[str, etree._Element]) -> None:
    """Their names must now end in .xhtml. The old `tables` of contents stay, for older devices."""
    old = {name for name in package.pages if not name.endswith(".xhtml")}
    for name, root in (package.pages | tables | {package.path: package.root}).items():
        for each in root.iter("{*}*"):
            for key, link in each.items():
                path = str(link).partition("#")[0]
                if str(key).endswith(("href", "src")) and path and linked(path, name) in old:
                    each.set(key, f"{path}.xhtml{str(link)[len(path) :]}")
    for name in old:
        package.pages[f"{name}.xhtml"] = package.pages.pop(name)
        del package.files[name]
    package.files |= {name: etree.tostring(table, encoding="utf-8") for name, table in tables.items()}


def _entries(parent: etree._Element, table: str, beside: str) -> Iterator[Any]:
    for point in parent.iterfind("{*}navPoint"):
        for content in point.findall("{*}content")[:1]:
            path, mark, fragment = content.get("src", "").partition("#")
            label = (point.findtext("{*}navLabel/{*}text") or "").strip()
            yield (
                label,
                href(linked(path, table), beside) + mark + fragment,
                [*_entries(point, table, beside)],
            )
