"""The text layer of a PDF, with a form feed between pages."""

import io
import logging
import re
from typing import TYPE_CHECKING

from avatar.extractors.edition.source import MAX_PAGES, MAX_TEXT_BYTES, Source
from avatar.schemas.errors import AvatarError

if TYPE_CHECKING:
    from pypdf import PdfReader

LEAST_WORDS = 5  # on a page with text
KERNING = re.compile(r"(?<=\w) {1,4}(?=[,.](?! *\.))")  # what pypdf takes for a space before a mark
FILE_NAME = re.compile(r"(?i)\.\w{3,4}$|^microsoft word|^untitled|^about:")


def read_pdf(data: bytes, filename: str) -> Source:
    from pypdf import PdfReader
    from pypdf.errors import FileNotDecryptedError, LimitReachedError

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it mends small faults, and tells of each
    locked = AvatarError(f"{filename} is locked with a password or DRM. Use a copy that is not locked.")
    try:
        return _read(PdfReader(io.BytesIO(data)), filename)
    except AvatarError:
        raise
    except (FileNotDecryptedError, NotImplementedError) as error:
        raise (locked if b"/Encrypt" in data else _damaged(filename, error)) from error
    except (LimitReachedError, RecursionError) as error:
        raise AvatarError(
            f"{filename} is too large or too deeply nested inside. Save it as plain text."
        ) from error
    except Exception as error:  # pypdf meets a malformed file with whatever error comes
        raise _damaged(filename, error) from error


def _damaged(filename: str, error: Exception) -> AvatarError:
    return AvatarError(f"{filename} is a PDF that is damaged or cut off ({error!s:.80}). Download it again.")


def _read(reader: "PdfReader", filename: str) -> Source:
    if len(reader.pages) > MAX_PAGES:
        raise AvatarError(f"{filename} has more than {MAX_PAGES:,} pages. Split it into single books.")
    size = 0
    for page in reader.pages:
        size += len(contents.get_data()) if (contents := page.get_contents()) is not None else 0
        if size > MAX_TEXT_BYTES:
            raise AvatarError(
                f"{filename} unpacks to more than {MAX_TEXT_BYTES // 10**6} MB. Split it into single books."
            )
    pages = [
        page.extract_text(extraction_mode="layout") if "/Contents" in page else "" for page in reader.pages
    ]
    blank = sum(len(page.split()) < LEAST_WORDS for page in pages)
    if 2 * blank > len(pages):
        raise AvatarError(
            f"{filename} has no text on {blank} of its {len(pages)} pages, so it is probably a scan. "
            "Run it through OCR, such as OCRmyPDF, or use another edition."
        )
    warnings = [f"{blank} pages of {filename} have no text. If they are scanned, run it through OCR."]
    about = reader.metadata
    title = str(about.title) if about and about.title and not FILE_NAME.search(str(about.title)) else None
    author = str(about.author) if title and about and about.author else None
    return Source(
        KERNING.sub("", "\f".join(pages)),
        title,
        author,
        tuple(warnings) if 10 * blank > len(pages) + 20 else (),
    )
