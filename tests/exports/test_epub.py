"""The edition for e-readers: valid, the same story, and with no note that runs ahead of the reader."""

import io
import shutil
import subprocess
import zipfile
from copy import copy
from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from standins.command import avatar_command
from standins.pipeline import run_stages

from avatar import AvatarError
from avatar.export.epub import epub_edition
from avatar.export.epub.annotate import annotate
from avatar.export.epub.notes import names_ahead, previously
from avatar.export.epub.package import Package
from avatar.export.epub.plain import plain_package
from avatar.export.epub.upgrade import upgrade
from avatar.extractors.edition import read_book
from avatar.extractors.edition.navigation import target
from avatar.schemas.dialogue import Alias
from avatar.store.workspace import Workspace
from avatar.story.view import Story, View

TYPE = "{http://www.idpf.org/2007/ops}type"
HOSTILE = '</aside><script>alert("1")</script> ]]> &amp; \x0b _<b>_ {{ 7 * 7 }} ' + "long " * 2000
GIF = bytes.fromhex("47494638396101000100800000000000ffffff2c00000000010001000002024401003b")
OLD_PAGE = """<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.1//EN" "http://www.w3.org/TR/xhtml11/DTD/xhtml11.dtd">
<html xmlns="http://www.w3.org/1999/xhtml"><head><title></title>
<meta http-equiv="Content-Style-Type" content="text/css"/>
<link rel="stylesheet" type="text/css" href="../look.css"/>
</head><body><div><img src="../cover.gif" alt="" width="50%"/></div>{}
<table summary="" cellpadding="2" border="0">
<tr><td align="right" valign="top"><tt>&nbsp;</tt></td></tr></table>
</body></html>"""
OLD_PACKAGE = """<package xmlns="http://www.idpf.org/2007/opf" version="2.0" unique-identifier="u">
<metadata xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:opf="http://www.idpf.org/2007/opf">
<dc:title>The Clock</dc:title><dc:creator opf:role="aut" opf:file-as="Lee, A.">A. Lee</dc:creator>
<dc:identifier id="u" opf:scheme="URI">clock</dc:identifier><dc:language>en</dc:language>
<dc:date opf:event="publication">1871</dc:date><dc:date opf:event="conversion">2001</dc:date>
<meta name="cover" content="cover"/></metadata>
<manifest><item id="cover" href="cover.gif" media-type="image/gif"/>
<item id="css" href="look.css" media-type="text/css"/>
<item id="ncx" href="toc.ncx" media-type="application/x-dtbncx+xml"/>
<item id="a" href="Text/%C3%A0.html" media-type="application/xhtml+xml"/>
<item id="b" href="Text/b.html" media-type="application/xhtml+xml"/></manifest>
<spine toc="ncx"><itemref idref="a"/><itemref idref="b"/></spine></package>"""


@pytest.fixture(scope="module")
def story(sample_home):
    return Story(Workspace.at(sample_home).book("sample"))


@pytest.fixture(scope="module")
def old_source(story, tmp_path_factory):
    """An EPUB 2 with several chapters to a page, page numbers, large initials and a name that is a link."""
    chapters, points = [], ""
    for each in story.chapters:
        body = (
            escape(story.text[each.start : each.end])
            .replace("’", "&rsquo;")
            .replace("Dunnock", '<a href="#top">Dunnock</a>', 1)
        )
        body = body.replace(" clock ", ' clock <span class="pagenum">[12]</span>').replace("\n\n", "</p><p>")
        chapters.append(f'<h2 id="c{each.chapter}">{each.title}</h2><p><big>{body[0]}</big>{body[1:]}</p>')
        link = f"Text/{'%C3%A0' if each.chapter < 3 else 'b'}.html#c{each.chapter}"
        points += f'<navPoint id="p{each.chapter}" playOrder="{each.chapter}"><navLabel><text>{each.title}'
        points += f'</text></navLabel><content src="{link}"/></navPoint>'
    path = tmp_path_factory.mktemp("source") / "old.epub"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/epub+zip")
        archive.writestr("META-INF/container.xml", plain_package(story).files["META-INF/container.xml"])
        archive.writestr("EPUB/package.opf", OLD_PACKAGE)
        archive.writestr("EPUB/cover.gif", GIF)
        archive.writestr("EPUB/look.css", "h2 + p { font-variant: small-caps }")
        for name, part in (("à", chapters[:2]), ("b", chapters[2:])):
            archive.writestr(
                f"EPUB/Text/{name}.html", OLD_PAGE.format('<div id="top"></div>' + "".join(part))
            )
        archive.writestr(
            "EPUB/toc.ncx",
            '<ncx xmlns="http://www.daisy.org/z3986/2005/ncx/" version="2005-1"><head><meta name="dtb:uid" '
            'content="clock"/></head>'
            f"<docTitle><text>The Clock</text></docTitle><navMap>{points}</navMap></ncx>",
        )
    return path


@pytest.fixture(scope="module")
def editions(story, old_source):
    """A plain one with hostile notes, and one of the old source."""
    hostile = copy(story)
    hostile.title = HOSTILE[:60]
    hostile.facts = [
        each.model_copy(update={"object": HOSTILE}) if each.relation == "is" else each for each in story.facts
    ]
    annotate(plain := plain_package(hostile), hostile)
    annotate(old := upgrade(Package.opened(old_source.read_bytes())), story)
    return {"plain": plain.zipped(), "old": old.zipped()}


def notes_of(content):
    """Each link's chapter, words and note. It must have a note of its own, later on, that links back."""
    package, found = Package.opened(content), []
    order = package.reading_order()
    for name in order:
        for link in package.pages[name].iterfind(f".//*[@{TYPE}='noteref']"):
            page, key = target(link.get("href"), name)
            [note] = package.pages[page].findall(f".//{{*}}aside[@id='{key}'][@{TYPE}='footnote']")
            assert target(note.find(".//{*}a").get("href"), page) == (name, link.get("id"))
            text = "".join(note.itertext())
            assert order.index(page) > order.index(name) and not len(link) and 9 <= len(text) <= 5000
            found.append((int(link.get("id").split("-")[1]), link.text, text))
    return found


@pytest.mark.parametrize("kind", ["plain", "old"])
def test_it_passes_epubcheck(editions, kind, tmp_path):
    if not (program := shutil.which("epubcheck")):
        pytest.skip("needs epubcheck, which Debian and conda-forge package")
    (path := tmp_path / "book.epub").write_bytes(editions[kind])
    java = (
        ["java", "-XX:TieredStopAtLevel=1", "-jar"] if zipfile.is_zipfile(program) else []
    )  # Debian's is a bare jar
    done = subprocess.run(
        [*java, program, "--failonwarnings", path], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_note_stays_text(editions):
    assert any(HOSTILE[:40] in text and "{{ 7 * 7 }}" in text for *_, text in notes_of(editions["plain"]))
    pages = Package.opened(editions["plain"]).pages.values()
    assert not [each for page in pages for each in page.iter("{*}script", "{*}b")]


def test_it_is_read_back_as_the_same_story_with_its_reading(sample, story, tmp_path, monkeypatch, spoilers):
    avatar_command("export", "sample", "--format", "epub", "-o", path := tmp_path / "book.epub")
    notes = notes_of(path.read_bytes())
    assert [chapter for chapter, words, _ in notes if words == "Previously…"] == [2, 3, 4, 5]
    assert min(chapter for chapter, words, _ in notes if "Holt" in words) == 4
    assert all(spoilers(text, chapter - 1) == [] for chapter, _, text in notes)
    monkeypatch.setenv("AVATAR_HOME", str(tmp_path / "friend"))
    run_stages(str(path), until="read", llm="none")
    [files] = Workspace.at().books()
    assert (files.text(), files.book().chapters, files.read_through) == (story.text, story.chapters, 5)
    assert notes_of(epub_edition(files)) == notes, "the earlier notes are replaced"


def test_a_source_keeps_its_own_files(old_source, editions, story):
    source, edition = zipfile.ZipFile(old_source), zipfile.ZipFile(io.BytesIO(editions["old"]))
    assert all(
        edition.read(f"EPUB/{name}") == source.read(f"EPUB/{name}") for name in ("cover.gif", "look.css")
    )
    assert read_book(editions["old"], "old.epub") == read_book(old_source.read_bytes(), "old.epub")
    assert len(notes_of(editions["old"])) > 20
    for page in (each for name, each in Package.opened(editions["old"]).pages.items() if "Text" in name):
        chapter = 0
        for each in page.iter("{*}h2", "{*}a"):
            if each.tag.endswith("h2"):
                chapter = int(each.get("id")[1:])
                assert each.getnext().tag.endswith("}p")
            elif each.get(TYPE):
                assert each.get("id").startswith(f"avatar-{chapter}-")


@pytest.mark.parametrize("damage", [(b"</p><p>", b"<p>"), (b' xmlns="http://www.w3.org/1999/xhtml"', b"")])
def test_a_page_that_is_only_html(old_source, story, editions, damage):
    with zipfile.ZipFile(old_source) as source:
        package = upgrade(Package({name: source.read(name).replace(*damage) for name in source.namelist()}))
    annotate(package, story)
    assert notes_of(package.zipped()) == notes_of(editions["old"])


def test_the_source_is_never_written_over_and_may_be_gone(old_source, tmp_path):
    run_stages(
        str(shutil.copy(old_source, path := tmp_path / "old.epub")),
        until="dialogues",
        llm="none",
        reading="none",
        book_id="old",
    )
    with pytest.raises(AvatarError, match="was read from"):
        avatar_command("export", "old", "--format", "epub", "-o", path)
    done = avatar_command("export", "old", "--format", "epub", "-o", out := tmp_path / "new.epub")
    assert "has not read this book" in done.err and "EPUB/cover.gif" in zipfile.ZipFile(out).namelist()
    assert any("In the words of chapter 1" in text for *_, text in notes_of(out.read_bytes()))
    path.unlink()
    assert "lacks its styles" in avatar_command("export", "old", "--format", "epub", "-o", out).err
    assert read_book(out.read_bytes(), "new.epub").text == Workspace.at().book("old").text()


def told(story, position):
    view = View(story, position)
    return previously(view), [
        (start, end, each.name, each.paragraph) for start, end, each in names_ahead(view)
    ]


@settings(max_examples=20)
@given(st.integers(1, 4), st.randoms())
def test_the_notes_are_the_same_whatever_is_still_to_come(story, position, chance):
    """The rest of the reading is lost, reworded or redated, and people prove later to be one another."""

    def later(value=None):
        is_past = value is not None and value <= position
        return value if is_past else chance.choice([None, *range(position + 1, 6)])

    def altered(rows, is_past, change, rewording):
        rest = [
            each.model_copy(update=rewording(each))
            for each in rows
            if not is_past(each) and chance.random() < 0.7
        ]
        return [*(each.model_copy(update=change(each)) for each in rows if is_past(each)), *rest]

    def redated(note):
        learned = [each for each in note.learned if each.chapter <= position]
        dates = {key: later(getattr(note, key)) for key in ("until_chapter", "closed_chapter")}
        return note.model_copy(update={"learned": learned, **dates})

    def unmasked(person):
        chapter, other = later(), chance.choice(story.cast).name
        aliases = [each for each in person.aliases if each.first_chapter <= position]
        aliases.append(Alias(text=chance.choice(["Holt", "Lucy", "Tuesday"]), first_chapter=position + 1))
        return person.model_copy(
            update={"same_as": chapter and other, "same_from": chapter, "aliases": aliases}
        )

    other = copy(story)
    other.notes = altered(
        story.notes,
        lambda row: row.chapter <= position,
        lambda row: {"notes": [*map(redated, row.notes)]},
        lambda row: {"notes": [each.model_copy(update={"text": "Ned and the clock."}) for each in row.notes]},
    )
    other.summaries = altered(
        story.summaries,
        lambda row: row.chapter <= position,
        lambda _: {},
        lambda _: {"summary": "So.", "gist": "So."},
    )
    other.facts = altered(
        story.facts,
        lambda fact: fact.from_chapter <= position,
        lambda fact: {"until_chapter": later(fact.until_chapter)},
        lambda _: {"object": chance.choice(story.cast).name},
    )
    other.cast = [*map(unmasked, story.cast)]
    assert told(other, position) == told(story, position) != ("", [])
