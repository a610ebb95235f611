"""Chapters and clean text in languages other than English."""

import json
import textwrap
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from avatar.extractors.dialogue import read_dialogue
from avatar.extractors.edition import read_book
from avatar.extractors.edition.headings import parse_heading
from avatar.text.prose import count_words
from avatar.text.windows import windows

PROSE = {
    "ko": "사공은 강가에서 오래 기다렸지만 아무도 오지 않았다. 해가 지자 그는 배를 묶고 집으로 돌아갔다. ",
    "ja": "船頭は川のほとりで長いあいだ待っていたが、だれも来なかった。日が暮れると家へ帰った。",
    "zh": "船夫在河边等了很久，可是没有人来。天黑以后，他把船系好，就回家去了。",
    "fr": "Le passeur attendait au bord de la rivière, et personne ne venait. Le soir, il rentra chez lui. ",
    "de": "Der Fährmann wartete lange am Ufer, aber es kam niemand. Als es dunkel war, ging er nach Hause. ",
    "es": "El barquero esperó mucho tiempo en la orilla, pero no vino nadie. Al anochecer volvió a su casa. ",
    "ru": "Паромщик долго ждал на берегу, но никто не пришёл. Когда стемнело, он вернулся домой. ",
    "it": "Il traghettatore aspettò a lungo sulla riva, ma non venne nessuno. La sera tornò a casa sua. ",
}


def read(text, **options):
    return read_book(text.encode(), "book.txt", **options)


def novel(language, headings, joint="\n\n"):
    body = joint.join([(PROSE[language] * 6).strip()] * 7)
    return joint.join(f"{heading}{joint}{body}" for heading in headings)


@pytest.mark.parametrize(
    ("line", "label", "number"),
    [
        ("제3장 늦은 손님", "chapter", 3),
        ("제 십이 장", "chapter", 12),
        ("7장. 그는 죽었다.", "chapter", 7),
        ("소금 창고 104화", "episode", 104),
        ("제2부", "part", 2),
        ("第一百零八回 夜渡 旧信", "chapter", 108),
        ("第１２話　傘", "episode", 12),
        ("第二卷 风起 第三章 对岸", "chapter", 3),
        ("一三", "", 13),
        ("【１２】", "", 12),
        ("■ Ⅳ. 대장간", "", 4),
        ("<제3화> 비", "episode", 3),
        ("（二十）", "", 20),
        ("CHAPITRE VINGT-ET-UNIÈME", "chapter", 21),
        ("Chapitre Ier", "chapter", 1),
        ("DEUXIÈME PARTIE", "part", 2),
        ("Siebenundzwanzigstes Kapitel.", "chapter", 27),
        ("Achtes Capitel", "chapter", 8),
        ("3. Kapitel", "chapter", 3),
        ("Capítulo decimotercero", "chapter", 13),
        ("Capítulo veintidós", "chapter", 22),
        ("Глава двадцать третья", "chapter", 23),
        ("ЧАСТЬ ВТОРАЯ", "part", 2),
    ],
)
def test_headings(line, label, number):
    assert parse_heading(line)[:2] == (label, number)


@pytest.mark.parametrize(
    "line",
    [
        "3장 남았다.",
        "이 장 저 장 넘겨 보았다.",
        "第一封信只写了一个地名。",
        "第三回はもう読んだ",
        "一 人 来た。",
        "Un livre était sur la table.",
        "Ein Teil der Leute ging fort.",
        "Первая часть пути была трудной.",
    ],
)
def test_a_sentence_that_counts_is_no_heading(line):
    assert parse_heading(line) is None


@pytest.mark.parametrize("joint", ["\n", "\n\n", "\n\n\n"])
@pytest.mark.parametrize(
    ("language", "front", "story", "back"),
    [
        ("ko", "작가의 말", "프롤로그|1화 비|2화 눈|3화 바람|에필로그", "작가 후기"),
        ("ja", "まえがき", "序章|第一章 雨|第二章 雪|第三章 風|終章 坂の上", "あとがき"),
        ("zh", "前言", "楔子|第一回 夜渡|第二回 旧信|第三回 对岸|尾声", "后记"),
        ("fr", "Préface", "Prologue|Chapitre premier|Chapitre deux|Chapitre trois|Épilogue", "Postface"),
        ("de", "Vorwort", "Prolog|Erstes Kapitel|Zweites Kapitel|Drittes Kapitel|Epilog", "Nachwort"),
        ("es", "Prefacio", "Prólogo|Capítulo uno|Capítulo dos|Capítulo tres|Epílogo", "Agradecimientos"),
        ("ru", "Предисловие", "Пролог|Глава 1|Глава 2|Глава 3|Эпилог", "Примечания"),
        ("it", "", "Capitolo I|Capitolo II|Capitolo III", ""),
    ],
)
def test_prologues_are_story_and_afterwords_are_not(language, front, story, back, joint):
    book = read(novel(language, filter(None, [front, *story.split("|"), back]), joint))
    assert (book.language, [each.title for each in book.chapters]) == (language, story.split("|"))
    assert len({each.end - each.start for each in book.chapters}) == 1


@pytest.mark.parametrize(
    "headings", [["늦은 손님", "가마니", "대장간"], ["1. 늦은 손님", "2. 가마니", "대장간"]]
)
def test_korean_titles_are_told_from_lines_that_lead_into_speech(headings):
    text = novel("ko", headings, "\n").replace(
        "돌아갔다.\n사공", "돌아갔다.\n그는 웃으면서\n“가자.”\n사공", 9
    )
    assert [each.title for each in read(f"소금 창고\n{text}").chapters] == headings


def test_a_given_language_overrides_the_one_found():
    assert read(novel("es", ["I", "II"]), language="gl").language == "gl"


def test_aozoras_marks_give_the_same_story_as_clean_text():
    def story(book):
        return [(each.title, book.text[each.start : each.end]) for each in book.chapters]

    clean = novel("ja", ["一", "二"], "\n").replace("川", "鰤川")
    marked = novel(
        "ja", ["［＃７字下げ］一［＃「一」は中見出し］", "［＃中見出し］二［＃中見出し終わり］"], "\n"
    )
    marked = marked.replace("船頭", "船頭《せんどう》").replace("長い", "｜長い《ながい》")
    marked = marked.replace("だれも", "だれも［＃「だれも」に傍点］")
    marked = marked.replace("川", "※［＃「魚＋師」、U+9C24、12-3］川")
    legend = f"{'-' * 40}\n【テキスト中に現れる記号について】\n\n《》：ルビ\n{'-' * 40}"
    book = read(f"渡し\n水瀬千景\n\n{legend}\n\n{marked}\n\n\n底本：「渡し」\n入力：ある人\n")
    assert story(book) == story(read(clean))
    assert (book.title, book.author) == ("渡し", "水瀬千景")


def test_chinese_titles_keep_their_brackets():
    assert "《易经》" in read(novel("zh", ["第一章", "第二章"]).replace("船系好", "《易经》读完")).text


@pytest.mark.parametrize("language", ["ko", "zh", "ja"])
@pytest.mark.parametrize("line_end", ["\n", "\n\n"])
@pytest.mark.parametrize("way", ["at any letter", "keeping spaces", "at spaces"])
def test_wrapped_text_gives_the_same_result_as_clean_text(language, line_end, way):
    def wrapped(text):
        lines = [text[at : at + 31] for at in range(0, len(text), 31)]
        lines = [each.strip() for each in lines] if way == "at any letter" else lines
        return line_end.join(textwrap.wrap(text, 31) if way == "at spaces" else lines)

    clean = novel(language, ["第一章", "第二章"])
    assert read((line_end * 2).join(map(wrapped, clean.split("\n\n")))).text == read(clean).text


def test_text_without_spaces_has_words_and_windows():
    book = read(novel("zh", ["第一章"]))
    sizes = [count_words(book.text[each.start : each.end]) for each in windows(book.text, book.chapters)]
    assert len(sizes) > 5 and {*sizes[:-1]} == {80}


@pytest.mark.parametrize("folder", ["languages", "cases/languages"])
def test_the_reference_novels_have_their_chapters_and_quotations(shared_data, folder):
    for case in json.loads((shared_data / folder / "cases.json").read_text("utf-8")):
        book = read_book((shared_data / folder / case["file"]).read_bytes(), case["file"])
        said = "\0".join(line.text for line in read_dialogue(book).lines)
        assert len(book.chapters) == case["chapters"], case["file"]
        assert [words for words, _ in case["lines"] if words not in said] == []


PIECES = [
    *'“”"«»„「」『』《》｜※—-.。, \n\n',
    "［＃",
    "］",
    "底本：",
    "第一章",
    "1화",
    "사공은",
    "船頭",
    "dit-il",
    "он",
]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from([*PROSE]))
def test_any_jumble_of_marks_gives_lines_in_order_within_their_chapters(jumble, language):
    book = read(f"{PROSE[language]}\n\n{jumble}", language=language)
    lines = read_dialogue(book).lines
    assert all(one.end <= other.start for one, other in pairwise(lines))
    for line in lines:
        chapter = book.chapters[line.chapter - 1]
        assert chapter.start <= line.start < line.end <= chapter.end
