"""An EPUB's files, open for editing."""

import io
import posixpath
import re
import zipfile
from contextlib import suppress
from html.entities import html5
from urllib.parse import quote, unquote

from lxml import etree

from avatar.files import decode

CONTAINER = "META-INF/container.xml"
XHTML, OPF, EPUB = (
    "{http://www.w3.org/1999/xhtml}",
    "{http://www.idpf.org/2007/opf}",
    "{http://www.idpf.org/2007/ops}",
)
PAGE_TYPE = "application/xhtml+xml"
MOST_BYTES = 1_000_000_000  # unpacked
VOID = {
    "area",
    "base",
    "br",
    "col",
    "embed",
    "hr",
    "img",
    "input",
    "link",
    "meta",
    "param",
    "source",
    "track",
    "wbr",
}


class Package:
    def __init__(self, files: dict[str, bytes]) -> None:
        self.files = files
        self.path: str = parse(files[CONTAINER]).findall(".//{*}rootfile")[0].get("full-path", "")
        self.root = parse(files[self.path])
        self.manifest, self.spine = self.root.findall("{*}manifest")[0], self.root.findall("{*}spine")[0]
        self.pages: dict[str, etree._Element] = {}
        for item in self.manifest.iterfind(f"{{*}}item[@media-type='{PAGE_TYPE}']"):
            if (name := self.name_of(item)) in files:
                self.pages[name] = _page(files[name])

    @classmethod
    def opened(cls, content: bytes) -> "Package | None":
        """None for a zip file of another kind."""
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if CONTAINER not in archive.namelist():
                return None
            if sum(each.file_size for each in archive.infolist()) > MOST_BYTES:
                raise ValueError("it unpacks to more than a gigabyte")
            return cls(
                {each.filename: archive.read(each) for each in archive.infolist() if not each.is_dir()}
            )

    def name_of(self, item: etree._Element) -> str:
        return linked(item.get("href", ""), self.path)

    def reading_order(self) -> list[str]:
        names = {item.get("id"): self.name_of(item) for item in self.manifest.iterfind("{*}item")}
        listed = (names.get(each.get("idref"), "") for each in self.spine.iterfind("{*}itemref"))
        return [name for name in dict.fromkeys(listed) if name in self.pages]

    def add_page(self, key: str, page: etree._Element, **more: str) -> None:
        """As `key`.xhtml, beside the package file."""
        self.pages[linked(f"{key}.xhtml", self.path)] = page
        attributes = {"id": key, "href": f"{key}.xhtml", "media-type": PAGE_TYPE, **more}
        etree.SubElement(self.manifest, f"{OPF}item", attributes)

    def zipped(self) -> bytes:
        files = self.files | {name: _written(page) for name, page in self.pages.items()}
        files[self.path] = etree.tostring(self.root, encoding="utf-8", xml_declaration=True)
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("mimetype", "application/epub+zip", zipfile.ZIP_STORED)
            for name, content in files.items():
                if name not in ("mimetype", "META-INF/signatures.xml"):  # a signature no longer holds
                    archive.writestr(name, content)
        return buffer.getvalue()


def linked(link: str, beside: str) -> str:
    """The file to which a link in another leads."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(beside), unquote(link)))


def href(name: str, beside: str) -> str:
    """A link to one file from another."""
    return quote(posixpath.relpath(f"/{name}", posixpath.dirname(f"/{beside}")))


def parse(content: bytes | str) -> etree._Element:
    """Named characters are spelt out, since EPUB 3 has no DTD to define them."""
    text = re.sub(r"^\s*<\?xml[^>]*>", "", content if isinstance(content, str) else decode(content))
    text = re.sub(
        r"&(\w+;)",
        lambda found: "".join(f"&#{ord(each)};" for each in html5.get(found[1], "")) or found[0],
        text,
    )
    return etree.fromstring(text, etree.XMLParser(no_network=True))  # it loads no outside entities


def _page(content: bytes) -> etree._Element:
    """Many a book has a page that is only HTML."""
    with suppress(etree.XMLSyntaxError):
        if (root := parse(content)).tag == f"{XHTML}html":
            return root
    text = re.sub(r"^\s*<\?xml[^>]*>|<(?:title|script|style)\b[^<>]*/>", "", decode(content))
    root = etree.HTML(f"{text}<html/>", etree.HTMLParser(remove_comments=True))
    root.attrib.clear()
    spaces = f'xmlns="{XHTML[1:-1]}" xmlns:epub="{EPUB[1:-1]}"'
    return parse(etree.tostring(root, encoding="unicode").replace("<html", f"<html {spaces}", 1))


def _written(page: etree._Element) -> bytes:
    for each in page.iter(f"{XHTML}*"):
        if each.text is None and etree.QName(each).localname not in VOID:
            each.text = ""  # some readers take <a/> for a link that never ends
    prefixes = [each for each in page.nsmap if each]
    etree.cleanup_namespaces(page, top_nsmap={"epub": EPUB[1:-1]}, keep_ns_prefixes=prefixes)
    return b'<?xml version="1.0" encoding="utf-8"?>\n<!DOCTYPE html>\n' + etree.tostring(
        page, encoding="utf-8"
    )
