"""A Word document, by way of the HTML that mammoth makes of it."""

import io
import re
import zipfile
from dataclasses import replace

from lxml import etree

from avatar.extractors.edition.archive import Archive
from avatar.extractors.edition.docx_layout import write_out
from avatar.extractors.edition.markup import BLANK_LINES
from avatar.extractors.edition.omissions import Omissions
from avatar.extractors.edition.source import MAX_NESTING, Source
from avatar.extractors.edition.web_page import read_html
from avatar.schemas.errors import AvatarError

PROPERTIES = "docProps/core.xml"
BLANK_LINE = f"<hr {BLANK_LINES}>"
STYLES = "\n".join(
    [
        "p[style-name='Title'] => h1:fresh",
        "br[type='page'] => hr",
        *(f"p[style-name='Heading {n}'] => h{n + 1}:fresh" for n in range(1, 6)),
    ]
)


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
    write_out(parts, dropped)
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
    if not re.sub("<[^>]*>", "", html).strip() and any(
        name.startswith("word/media/") for name in archive.names
    ):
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
