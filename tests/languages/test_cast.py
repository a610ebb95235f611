"""Quotations, names, and the cast that a reading gives, in languages other than English."""

import pytest
from standins.answers import chapter, person, scene
from standins.scripted import Scripted

from avatar.extractors.dialogue import read_dialogue
from avatar.extractors.reading.reader import Reader
from avatar.schemas.book import Book, Chapter
from avatar.schemas.corrections import parse_corrections
from avatar.schemas.dialogue import Alias, Character
from avatar.schemas.reading import Reading
from avatar.store.cast import find_character
from avatar.story.soul import cut_to_fit
from avatar.text.listed_names import names_in
from avatar.text.name_forms import find_names
from avatar.text.terms import terms


def book_of(language, *bodies):
    text = "\n\n".join(bodies)
    chapters = [
        Chapter(chapter=number, title=str(number), start=(at := text.index(body)), end=at + len(body))
        for number, body in enumerate(bodies, 1)
    ]
    return Book(title="T", language=language, text=text, chapters=chapters)


@pytest.mark.parametrize(
    ("language", "text", "lines"),
    [
        ("ko", "“가자.” 그는 “싫어”라고 했다. ‘설마.’ 소설 『무정』을 폈다.", "가자.|싫어"),
        ("ko", '"비가 와요.\n\n내일 갑시다."\n\n그는 갔다.', "비가 와요.|내일 갑시다."),
        ("ko", "― 누구요?\n\n― 나요.", "누구요?|나요."),
        ("ja", "彼は「ええ」と言った。「『門』を読んだ」\n\n「森」という絵だ。", "ええ|『門』を読んだ|森"),
        ("zh", "他道：「你看『易』字。」遂取這「殘」字做號。", "你看『易』字。"),
        ("de", "»Ja«, sagte er, »das ›Haus‹.« Im Gasthof »Krone« saß er.", "Ja|das ›Haus‹."),
        ("de", "„Ja“, sagte er. „Nein!“", "Ja|Nein!"),
        ("de", "«Ja», sagte er. «Nein!»", "Ja|Nein!"),
        ("fr", "« Viens, dit M. Roux. Il pleut.\n\n— Non ! » cria-t-elle.", "Viens,|Il pleut.|Non !"),
        ("fr", "— Oui, reprit-elle, je pars — demain.", "Oui,|je pars — demain."),
        ("es", "—No —dijo Ana—. Vete.\n\n--¿Yo?--preguntó él.", "No|Vete.|¿Yo?"),
        ("ru", "– Отец – врач, – сказал он. – Да.\n\nЗавёл «ферму» там.", "Отец – врач,|Да."),
        ("ru", "«Нет, — подумал он, — не пойду».", "Нет,|не пойду"),
        ("pl", "— Nie — rzekł. — Idź.\n\n„Tak!” zawołała.", "Nie|Idź.|Tak!"),
        ("sv", "”Nej”, sa hon. ”Gå.”", "Nej|Gå."),
    ],
)
def test_quotations(language, text, lines):
    assert [line.text for line in read_dialogue(book_of(language, text)).lines] == lines.split("|")


@pytest.mark.parametrize(
    ("language", "names", "text", "found"),
    [
        ("ko", "한서율|종수|대복", "한서율은 종수에게 대복숭아와 별종수를 주었다.", "한서율|종수"),
        ("ko", "윤 직원", "윤직원이 왔다.", "윤직원"),
        ("ja", "清|アン|与次郎", "清は清潔だ。アンテナとアンと与次郎君。", "清|アン|与次郎"),
        ("zh", "人瑞|黃人瑞", "黃人瑞道，人瑞笑了。", "黃人瑞|人瑞"),
        ("ru", "Павел|Аглая Ветрова|Вера", "Павлу и Аглае Ветровой: вера, Павлин.", "Павлу|Аглае Ветровой"),
        ("de", "Ede", "Edes Hut ist edel, Edeltraut.", "Edes"),
        ("fr", "Fix", "FIX fixa Fix.", "FIX|Fix"),
    ],
)
def test_names_are_found_in_their_forms(language, names, text, found):
    assert [text[a:b] for a, b, _ in find_names(text, names.split("|"), language)] == found.split("|")


@pytest.mark.parametrize(
    ("language", "query", "passage"),
    [
        ("ko", "열쇠", "열쇠는 나한테만"),
        ("ko", "돈", "돈을 주었다"),
        ("zh", "药箱", "他提着药箱走了"),
        ("ja", "時計", "古い時計のねじ"),
        ("ru", "письмо", "мешок с письмами"),
        ("de", "Kirchen", "in der Kirche"),
        ("vi", "thuyền", "chiếc thuyền nhỏ"),
    ],
)
def test_a_word_is_found_whatever_is_joined_to_it(language, query, passage):
    assert {*terms(query, language)} <= {*terms(passage, language)}
    assert not {*terms(query, language)} & {*terms("하늘 空 небо Himmel", language)}


FERRY = book_of(
    "ru",
    "Тихон Заречный сидел.\n\n— Не поедем, — сказал Тихон, — лёд.\n\n— Почта ждёт, — сказала гостья.",
    "Тихону было холодно. Пришла Марфа.\n\n— Я Аглая, — сказала гостья.",
)
ANSWERS = [
    chapter(
        cast=[
            person("tikhon", "Тихон Заречный", "Тихон Заречный", "Тихон", "Тихону"),
            person("guest", "гостья") | {"names": []},
        ],
        scenes=[scene("Тихон Заречный сидел", "tikhon", "guest")],
        speakers=[{"id": "tikhon", "speeches": [1]}, {"id": "guest", "speeches": [2]}],
    ),
    chapter(
        cast=[person("guest", "Аглая"), person("marfa", "Марфа")],
        scenes=[scene("Тихону было холодно", "tikhon", "guest", "marfa")],
        speakers=[{"id": "guest", "speeches": [1]}],
    ),
]


@pytest.fixture(scope="module")
def reading():
    model = Scripted(*ANSWERS)
    read = dict(Reader(FERRY, read_dialogue(FERRY), [], model).read([1, 2], {}))
    assert "{1}Не поедем" in model.prompts[0] and "{2}Почта" in model.prompts[0]
    assert all("The book is in Russian" in each for each in model.instructions)
    return Reading(read)


def test_with_no_reading_there_are_quotations_and_a_message():
    dialogue = read_dialogue(FERRY)
    assert (dialogue.characters, len(dialogue.lines)) == ([], 4)
    assert "--llm" in dialogue.warnings[0] and "Russian" in dialogue.warnings[0]


def test_the_reading_gives_the_cast_and_every_speaker(reading):
    dialogue = read_dialogue(FERRY, reading=reading)
    assert {each.character_id: [alias.text for alias in each.aliases] for each in dialogue.characters} == {
        "тихон-заречный": ["Тихон Заречный", "Тихон"],
        "аглая": ["Аглая", "гостья"],
        "марфа": ["Марфа"],
    }
    assert [line.speaker for line in dialogue.lines] == ["Тихон Заречный"] * 2 + ["Аглая"] * 2
    assert dialogue.lines[0].addressees == ["Аглая"]
    assert "Тихону" in [FERRY.text[each.start : each.end] for each in dialogue.mentions]
    assert find_character("заречный", dialogue.characters).name == "Тихон Заречный"


def test_a_name_is_unmet_until_the_book_gives_it(reading):
    cast = read_dialogue(FERRY, reading=reading).characters
    names = names_in(FERRY.text, FERRY.chapters, cast, "ru")
    assert names.later_people("Я видел Марфу с Тихоном.", 1) == ["Марфа"]
    assert names.later_people("Я видел Марфу.", 2) == names.later_people("Марфу?", 1, "о Марфе") == []
    assert [names.of(find_character("Аглая", cast), at) for at in (1, 2)] == ["гостья", "Аглая"]


def test_corrections_win_over_the_reading(reading):
    corrections = parse_corrections(
        '[[line]]\nchapter = 1\ntext = "Почта"\nspeaker = "Марфа"\n'
        '[[rename]]\nname = "Тихон"\nto = "Паромщик"'
    )
    lines = read_dialogue(FERRY, corrections, reading=reading).lines
    assert [line.speaker for line in lines] == ["Паромщик", "Паромщик", "Марфа", "Аглая"]


@pytest.mark.parametrize(("name", "unmet"), [("美禰子", ["美禰子"]), ("池の女", [])])
def test_only_a_real_name_that_a_model_gives_too_early_is_held_back(name, unmet):
    book = book_of("ja", "女が立っていた。", "池の女は美禰子という。")
    her = Character(
        character_id="m",
        name="美禰子",
        aliases=[Alias(text=name, first_chapter=1)],
        gender="female",
        first_chapter=1,
        lines=50,
        is_narrator=False,
    )
    assert names_in(book.text, book.chapters, [her], "ja").later_people(f"{name}が来た。", 1) == unmet


def test_a_soul_that_is_too_long_keeps_its_headings_and_its_latest_lines():
    soul = "# 태오\n\nYou are 태오.\n사공이다.\n장갑을 깁는다.\n\n## Story\n- 하나\n- 둘\n- 셋"
    assert cut_to_fit(soul, len(soul), len) == soul
    assert cut_to_fit(soul, 1, len) == "# 태오\n\nYou are 태오.\n장갑을 깁는다.\n\n## Story\n- 셋"
