"""What sites, shops and e-book tools add to a story."""

import pytest
from edition.typesetting import bodies, epub_files, prose, read, titles, zipped

from avatar.extractors.edition import read_book

NAMES = ["The Mill", "The Weir", "Eels"]
BODIES = ["\n\n".join(prose(name)) for name in NAMES]
NOTICE = "This copy was taken from Quillhouse."


def html(paragraphs):
    return "".join(f"<p>{each}</p>" for each in paragraphs)


def chapters(extra="", heading="<h2>Chapter {n}</h2>"):
    return [
        heading.format(n=n, name=name) + html(prose(name)[:3]) + extra + html(prose(name)[3:])
        for n, name in enumerate(NAMES, 1)
    ]


def epub(documents, more=None):
    return read_book(zipped(epub_files(documents) | (more or {})), "book.epub")


@pytest.mark.parametrize(
    "hidden",
    [
        f"<div hidden><p>{NOTICE}</p></div>",
        f'<p style="DISPLAY : None !important; display: block">{NOTICE}</p>',
        f'<span style="font-size:0px">{NOTICE}</span>',
        f'<p style="position:absolute;left:-9999px">{NOTICE}</p>',
        f'<p style="height:0;overflow:hidden">{NOTICE}</p>',
        f'<style>/* x */ p.b, body > .a {{ visibility: hidden }}</style><p class="c a">{NOTICE}</p>',
        f"<style>@media screen {{ [data-x] {{ opacity: 0 }} }} a:bad(1 {{}}</style><p data-x>{NOTICE}</p>",
    ],
)
def test_hidden_text_is_left_out_and_listed(hidden):
    for book in (read("".join(chapters(hidden))), epub(chapters(hidden))):
        assert bodies(book) == BODIES
        assert ("hidden text", NOTICE) in [(each.reason, each.opening) for each in book.left_out]


def test_an_epubs_style_sheet_may_import_the_one_that_hides():
    link = f'<link rel="stylesheet" href="../css/main.css"/><p id="q">{NOTICE}</p>'
    sheets = {"book/css/main.css": '@import url("more.css");', "book/css/more.css": "#q{display:none}"}
    assert bodies(epub(chapters(link), sheets)) == BODIES


@pytest.mark.parametrize(
    "style",
    [
        "@media print { .a { display: none } }",
        ".a { display: none } p.a { display: block }",
        ".a::before { display: none }",
        "nav .a { display: none }",
        ".a { opacity: 0.9; font-size: 0.8em; margin-left: -1em }",
        "body, h2 { display: none }",
    ],
)
def test_what_a_reader_sees_stays(style):
    book = read("".join(chapters(f'<style>{style}</style><p class="a">Ada sat down.</p>')))
    assert ["Ada sat down." in body for body in bodies(book)] == [True] * 3


def test_a_scraped_sites_text_is_left_out():
    notices = [
        "Find more chapters on tidereads.net.",
        "This novel is hosted at TideReads.net, and only there.",
        "",
    ]
    text = "\n\n".join(
        f"Chapter {n}\n\nTL: Heron{n} / ED: Pike\n\nProofread by Old Tench\n\n{body} "
        f"Read it first at www.tr.test!\n\n{notice}\n\n"
        f"Support us on Patreon for {n} more chapters!\n\n<< Prev | ToC | Next >>"
        for n, (body, notice) in enumerate(zip(BODIES, notices, strict=True), 1)
    )
    assert bodies(book := read(text)) == BODIES
    assert book.dropped["site notices"] > 500


def test_rows_of_links_are_left_out_in_any_language():
    assert (
        bodies(epub(chapters('<div><a href="a.html">Forrige</a> · <a href="b.html">Neste</a></div>')))
        == BODIES
    )


@pytest.mark.parametrize(
    "line",
    [
        "So it goes, and so it went on going.",
        "“Read the new chapter at tidereads.net,” said Ada.",
        "Editor: Who let you in?",
        "Next.",
    ],
)
def test_a_line_that_the_story_repeats_stays(line):
    assert [line in body for body in bodies(read("".join(chapters(f"<p>{line}</p>"))))] == [True] * 3


@pytest.mark.parametrize(
    ("marked", "wanted"),
    [
        ('<span role="doc-pagebreak" aria-label="9">I</span> did.', "I did."),
        ('It was <span epub:type="pagebreak" title="9">1914</span>.', "It was 1914."),
        ('It was <span class="pagenum">mild</span>.', "It was mild."),
        ('It was <span epub:type="pagebreak" title="9"/>late.', "It was late."),
        ('It was <span class="pagenum">[Pg xiv]</span>late.', "It was late."),
        ('It was <span epub:type="pagebreak">xiv</span>late.', "It was late."),
        ('Ada said to <a epub:type="noteref" href="#o">Owen Pell</a>.', "Ada said to Owen Pell."),
        ('Ada left.<a epub:type="noteref" href="#o">note 2</a>', "Ada left."),
        ("The <ruby><rb>Weir</rb><rp>(</rp><rt>weer</rt><rp>)</rp></ruby> rose.", "The Weir rose."),
    ],
)
def test_marks_go_and_the_words_within_them_stay(marked, wanted):
    notes = '<section epub:type="endnotes"><ol><li id="o"><p>Owen is the miller.</p></li></ol></section>'
    assert bodies(epub([f"<h2>Chapter 1</h2><p>{marked}</p>{notes}"])) == [wanted]


@pytest.mark.parametrize(
    "heading",
    [
        "<hgroup><p>Chapter {n}</p><h2>“{name}, alas!”</h2></hgroup>",
        "<hgroup><h2>Chapter {n}</h2>\n<h3>“{name}, alas!”</h3></hgroup>",
        '<header><h3>Chapter {n}</h3><p role="doc-subtitle">“{name}, alas!”</p></header>',
    ],
)
def test_a_title_that_is_grouped_with_its_number(heading):
    book = epub(chapters(heading=heading))
    assert titles(book) == [f"Chapter {n}: “{name}, alas!”" for n, name in enumerate(NAMES, 1)]
    assert bodies(book) == BODIES


@pytest.mark.parametrize(
    "translator",
    [
        '<dc:creator xmlns:opf="http://www.idpf.org/2007/opf" opf:role="trl">Hugh Marsh</dc:creator>',
        '<dc:creator id="t">Hugh Marsh</dc:creator><meta refines="#t" property="role">trl</meta>',
    ],
)
def test_the_translator_is_not_the_author(translator):
    package = epub_files(chapters())["book/package.opf"].replace("<metadata>", f"<metadata>{translator}")
    assert epub(chapters(), {"book/package.opf": package}).author == "Ada Wren"


def test_an_archives_preface_and_afterword():
    preface = "<h2>Preface</h2><p>Posted first on an archive.</p><h1>The Ferry</h1><div>by heron</div>"
    afterword = (
        "<h2>Afterword</h2><p>End Notes</p><blockquote><p>Ada returns soon!</p></blockquote>"
        "<p>Do stop by and tell the creator what you thought of their work!</p>"
    )
    assert bodies(epub([preface, *chapters(), afterword])) == BODIES


def test_a_number_with_a_comma():
    book = read("".join(f"Episode {n:,}\n\n{prose(n, 1)[0]}\n\n" for n in range(995, 1003)))
    assert titles(book) == [f"Episode {n:,}" for n in range(995, 1003)]


@pytest.mark.parametrize("heading", ["## {}\n\n", "## {}\n", "{}\n----\n\n"])
def test_markdown_headings_may_repeat(heading):
    names = ["Ada", "Owen", "Ada"]
    text = "".join(f"{heading.format(name)}{body}\n\n" for name, body in zip(names, BODIES, strict=True))
    book = read(f"# The Ferry\n\n{text}")
    assert (titles(book), bodies(book)) == (names, BODIES)
