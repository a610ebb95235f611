"""The book for an e-reader, with a note on each name and a "Previously…" for each chapter."""

import zipfile
import zlib
from pathlib import Path

from lxml import etree

from avatar.console import warn
from avatar.export.epub.annotate import annotate
from avatar.export.epub.package import Package
from avatar.export.epub.plain import plain_package
from avatar.export.epub.upgrade import upgrade
from avatar.store import gutenberg
from avatar.store.book import BookFiles, digest
from avatar.store.workspace import Workspace
from avatar.story.view import Story, View

DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    etree.XMLSyntaxError,
    LookupError,
    ValueError,
    RuntimeError,
    OSError,
)


def epub_edition(files: BookFiles) -> bytes:
    story = Story(files)
    package = _own_package(files) or plain_package(story)
    annotate(package, story)
    if story.read_through < story.end - 1:
        view = View(story, story.end)
        warn(f"{view.how_far_read} Until it has, the notes are few and bare. {view.how_to_read_on}")
    return package.zipped()


def source_path(files: BookFiles) -> Path | None:
    """The workspace keeps a download, but of a file only its path."""
    source = files.manifest.source
    if files.manifest.parts or Path(source).is_absolute():
        return None if files.manifest.parts else Path(source)
    return gutenberg.cached_path(source, Workspace(files.root).raw)


def _own_package(files: BookFiles) -> Package | None:
    """The EPUB that was ingested, if it was one and is still as it was."""
    path, fault = source_path(files), "has been moved or changed"
    if path and path.is_file() and zipfile.is_zipfile(path):
        try:
            if digest(content := path.read_bytes()) == files.manifest.source_hash:
                package = Package.opened(content)
                return package and upgrade(package)
        except DAMAGE as error:
            fault = f"is damaged ({error})"
    if path and path.suffix.lower() == ".epub":
        warn(
            f"{path} {fault}, so this edition lacks its styles and pictures. "
            f"To have them, ingest a good copy with --id {files.id}."
        )
    return None
