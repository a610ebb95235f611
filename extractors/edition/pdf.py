"""The text layer of a PDF, with a form feed between pages."""

import io
import logging
import re
from collections.abc import Callable

from pypdf import PdfReader
from pypdf.errors import FileNotDecryptedError, LimitReachedError
from pypdf.generic import IndirectObject, StreamObject

from avatar.extractors.edition.pdf_glyphs import page_runs
from avatar.extractors.edition.pdf_layout import page_texts
from avatar.extractors.edition.source import MAX_FILE_BYTES, MAX_PAGES, MAX_TEXT_BYTES, Source, too_large
from avatar.schemas.errors import AvatarError

LEAST_LETTERS = 15  # on a page with text
FILE_NAME = re.compile(r"(?i)\.\w{3,4}$|^microsoft word|^untitled|^about:")


def read_pdf(data: bytes, filename: str) -> Source:
    for library in ("pypdf", "pdfminer"):  # they mend small faults, and tell of each
        logging.getLogger(library).setLevel(logging.CRITICAL)
    locked = AvatarError(f"{filename} is locked with a password or DRM. Use a copy that is not locked.")
    try:
        return _read(PdfReader(io.BytesIO(data)), data, filename)
    except AvatarError:
        raise
    except (FileNotDecryptedError, NotImplementedError) as error:
        raise (locked if b"/Encrypt" in data else _damaged(filename, error)) from error
    except (LimitReachedError, RecursionError) as error:
        raise AvatarError(
            f"{filename} is too large or too deeply nested inside. Save it as plain text."
        ) from error
    except Exception as error:  # both meet a malformed file with whatever error comes
        raise _damaged(filename, error) from error


def _damaged(filename: str, error: Exception) -> AvatarError:
    return AvatarError(f"{filename} is a PDF that is damaged or cut off ({error!s:.80}). Download it again.")


def _budget(limit: int, filename: str) -> Callable[[int], None]:
    spent = 0

    def spend(size: int) -> None:
        nonlocal spent
        if (spent := spent + size) > limit:
            raise too_large(f"{filename} unpacks to more than {limit // 10**6} MB")

    return spend


def _check_streams(reader: PdfReader, spend: Callable[[int], None]) -> None:
    """pdfminer unpacks without limit, so pypdf first tries all that the pages use, but for their pictures."""
    waiting = [(page.get(key), False) for page in reader.pages for key in ("/Contents", "/Resources")]
    seen = {}
    while waiting:
        item, is_drawn = waiting.pop()
        item = item.get_object() if isinstance(item, IndirectObject) else item
        if not isinstance(item, dict | list) or (id(item), is_drawn) in seen:
            continue
        seen[id(item), is_drawn] = item
        if isinstance(item, list):
            waiting += [(each, False) for each in item]
        elif not (is_drawn and item.get("/Subtype") == "/Image"):
            spend(len(item.get_data()) if isinstance(item, StreamObject) else 0)
            holds_drawn = is_drawn and not isinstance(item, StreamObject)
            waiting += [(each, key == "/XObject" or holds_drawn) for key, each in item.items()]


def _read(reader: PdfReader, data: bytes, filename: str) -> Source:
    if len(reader.pages) > MAX_PAGES:
        raise too_large(f"{filename} has more than {MAX_PAGES:,} pages")
    _check_streams(reader, _budget(MAX_FILE_BYTES, filename))
    pages = page_texts(list(page_runs(data, _budget(MAX_TEXT_BYTES, filename))))
    blank = sum(sum(map(str.isalpha, page)) < LEAST_LETTERS for page in pages)
    if 2 * blank > len(pages):
        raise AvatarError(
            f"{filename} has no text on {blank} of its {len(pages)} pages, so it is probably a scan. "
            "Run it through OCR, such as OCRmyPDF, or use another edition."
        )
    warnings = []
    if 10 * blank > len(pages) + 20:
        warnings.append(f"{blank} pages of {filename} have no text. If they are scanned, run it through OCR.")
    if damaged := sum(page.count("\ufffd") for page in pages):
        warnings.append(f"{damaged:,} characters of {filename} cannot be read. Look for another edition.")
    about = reader.metadata
    title = str(about.title) if about and about.title and not FILE_NAME.search(str(about.title)) else None
    author = str(about.author) if title and about and about.author else None
    return Source("\f".join([*pages, ""]), title, author, tuple(warnings))
