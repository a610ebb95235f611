"""How each language prints a novel. One that is not here gets the defaults, and the model does the rest.

Fields are regular expressions unless they say otherwise.
"""

from dataclasses import dataclass, field

HAN = "々〆〇\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
KATAKANA = "ァ-ヺー"
KANA = f"ぁ-ゖゝゞヽヾ{KATAKANA}"
HANGUL = "가-힣"
THAI = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # with Lao, Burmese and Khmer, which have no spaces either


@dataclass(frozen=True)
class Conventions:
    quotes: str = '“” "" «» »« „“ „” ”” »» 「」'  # pairs of marks around speech
    dash: bool = True  # a dash opens speech
    tag: str = ""  # what sets off a tag within speech: "dash", "stop and dash", or the tag's first words
    after_speech: str = ""  # follows speech, but not a quoted title or phrase
    # Headings. `{n}` is a number, and `numbers` has the stems of those in words, each before its value.
    headings: dict[str, str] = field(default_factory=dict)  # by rank
    numbers: str = ""
    number_endings: str = ""
    # The names of what surrounds the story, and under "trade" the words of a publisher's list.
    matter: dict[str, str] = field(default_factory=dict)
    # A name drops its `ending` and takes an `inflection`. `particles` follow it with no space.
    ending: str = ""
    inflection: str = ""
    particles: str = ""
    word_cost: float = 2  # in tokens, as a multiple of an English word's


def _either_order(**labels: str) -> dict[str, str]:
    return {rank: rf"(?:{label})\.? {{n}}|{{n}}\.? (?:{label})" for rank, label in labels.items()}


_HAN_HEADINGS = {
    "chapter": r"(?:正文 |第\w{1,4}[卷巻部] ?\w{0,12} )?第 ?{n} ?[章回囘]",
    "episode": r"第 ?{n} ?[話话夜幕]|(?=\d){n}話",
    "section": r"第 ?{n} ?[節节]|[そ其]の{n}",
    "part": r"第 ?{n} ?[部篇編编]",
    "volume": r"第 ?{n} ?[卷巻集]|[卷巻][之の]?{n}",
}

CONVENTIONS = {
    "ko": Conventions(
        quotes='“” "" 「」 『』',
        dash=False,
        after_speech=r" ?(?:이?라[고며]|하[고며는면]|고 )",
        headings={
            "chapter": r"제 ?{n} ?[장회]|(?=\d){n} ?장|챕터 ?{n}",
            "episode": r"제 ?{n} ?화|(?:[^.!?“\"]{1,40}? [(\[-]? ?)??(?=\d){n} ?[화회]",
            "section": r"제 ?{n} ?절",
            "part": r"(?:제 ?|(?=\d)){n} ?[부편]",
            "volume": r"(?:제 ?|(?=\d)){n} ?권",
        },
        matter={
            "contents": "차 ?례|목 ?차",
            "front": "머리말|서문|일러두기|작가의 ?말|작가 소개|등장 ?인물(?: 소개)?|추천사",
            "notes": "주석|각주|미주|작가의 ?말",
            "back": "작가의 ?말|(?:작가 |역자 )?후기|옮긴이의 ?말|(?:작품 )?해설|(?:작가 )?연보|부록|판권",
            "prologue": "프롤로그|서장|서막",
            "frame": "에필로그|종장|막간|외전|번외",
            "end": "끝|완결",
        },
        word_cost=3,
        particles="[은는이가을를의에도만과와랑아야여께한더보처부까마조밖뿐네씨님댁로으라란나든요였입인일예같년놈들]",
    ),
    "ja": Conventions(
        quotes='「」 『』 “” "" 〝〟',
        dash=False,
        after_speech="と(?!い[うっわ])|って",
        headings=_HAN_HEADINGS,
        matter={
            "contents": "目 ?次",
            "front": "まえがき|前書き|はしがき|序文?|(?:主な)?登場人物(?:紹介)?",
            "notes": "注釈?|註|注解",
            "back": "あとがき|後書き?|後記|解説|奥付|年譜",
            "prologue": "プロローグ|序章|序幕",
            "frame": "エピローグ|終章|最終[章話]|幕間|間章|閑話|番外編|外伝",
            "end": "[完了終]|おわり",
        },
    ),
    "zh": Conventions(
        quotes='“” 「」 『』 "" ＂＂ ﹁﹂',
        dash=False,
        headings=_HAN_HEADINGS,
        matter={
            "contents": "目 ?[录錄]",
            "front": "前言|[自代原]?[序敘叙]|序言|(?:内容|內容|作者)?[简簡]介",
            "notes": "[注註][释釋]|作者有[话話]要?[说說]",
            "back": "[后後][记記]|跋|附[录錄]|完本感言",
            "prologue": "楔子|引子|序章|序幕",
            "frame": "尾[声聲]|[终終]章|番外篇?[一二三四五六七八九十]?|大[结結]局",
            "end": "全[文书書]完|完",
        },
    ),
    "fr": Conventions(
        quotes='«» “” ""',
        tag=r"(?:(?:se|lui|me|leur) |s['’])?"
        r"(?:\w+-t-(?:il|elle|on)|\w+(?:it|ut|int|ai|is)-(?:il|elle|je)"
        r"|(?:dit|disait|fit|reprit|répondit|répondait|repartit|poursuivit|interrompit|intervint|conclut"
        r"|(?:demand|é?cri|ajout|murmur|répliqu|répét|continu|déclar|observ|ripost|grogn|soupir|souffl"
        r"|balbuti|lanç|exclam|chuchot|hurl|insist|expliqu|protest|pens|song|interroge)a(?:it)?)(?= ))",
        headings=_either_order(chapter="chapitre|chap", part="partie|époque", book="livre", volume="tome"),
        numbers="premi 1 un 1 deux 2 second 2 trois 3 quatr 4 cinq 5 six 6 sept 7 huit 8 neu 9 dix 10 onz 11 "
        "douz 12 treiz 13 quatorz 14 quinz 15 seiz 16 vingt 20 trent 30 quarant 40 cinquant 50 soixant 60 "
        "quatre-vingt 80 cent 100 et 0",
        number_endings="[uv]?i[èe]me|[èe]re|er|[efs]",
        matter={
            "contents": "table(?: des (?:matières|chapitres))?|sommaire",
            "front": "préface|avant-propos|avertissement|dédicace|au lecteur",
            "back": "postface|remerciements|du même auteur|annexes?",
            "frame": "épilogue",
            "trade": r"in-(?:8|12|16|18)|\d fr|broché|relié|\d+e édition|\d vol",
        },
    ),
    "de": Conventions(
        quotes='»« «» „“ „” "" “”',
        dash=False,
        headings=_either_order(
            chapter="[kc]apitel|hauptstück", section="abschnitt", part="th?eil", book="buch", volume="band"
        ),
        numbers="erst 1 ein 1 zwei 2 drit 3 drei 3 vier 4 fünf 5 sech 6 sieb 7 sieben 7 ach 8 acht 8 neun 9 "
        "zehn 10 elf 11 eilf 11 zwölf 12 zwanzig 20 dreißig 30 dreissig 30 vierzig 40 fünfzig 50 sechzig 60 "
        "siebzig 70 achtzig 80 neunzig 90 hundert 100 und 0",
        number_endings="s?t?e[rs]?|s",
        matter={
            "contents": "inhalt(?:sverzeichnis)?",
            "front": "vorwort|vorrede|widmung|vorbemerkung",
            "notes": "anmerkungen(?: zur transkription)?|fu(?:ß|ss)noten",
            "back": "nachwort|anhang|danksagung|impressum",
            "prologue": "prolog|vorspiel",
            "frame": "epilog|nachspiel",
            "end": "ende",
            "trade": r"auflage|preis \d+|\d (?:mark|mk?)|erschienen|geheftet|broschi?e?rt|bände",
        },
        inflection="n?s",
    ),
    "es": Conventions(
        quotes='«» “” ""',
        tag="dash",
        headings=_either_order(chapter="cap[íi]tulo|tra[ct]?tado", part="parte", book="libro", volume="tomo"),
        numbers="primer 1 un 1 ún 1 segund 2 dos 2 dós 2 tercer 3 tres 3 trés 3 cuart 4 cuatr 4 quint 5 "
        "cinc 5 sext 6 seis 6 séis 6 séptim 7 sétim 7 siet 7 octav 8 och 8 noven 9 non 9 nuev 9 décim 10 "
        "decim 10 diez 10 dieci 10 undécim 11 onc 11 duodécim 12 doc 12 trec 13 catorc 14 quinc 15 "
        "vigésim 20 vigesim 20 veint 20 trigésim 30 treint 30 cuadragésim 40 cuarent 40 quincuagésim 50 "
        "cincuent 50 sesent 60 setent 70 ochent 80 novent 90 y 0",
        number_endings="[aeio]",
        matter={
            "contents": "[íi]ndice|contenido",
            "front": "prefacio|dedicatoria|advertencia|introducción|al lector|prólogo del? \\w+",
            "notes": "notas",
            "back": "agradecimientos|apéndice|nota del? (?:la )?autora?",
            "prologue": "pr[óo]logo",
            "frame": "ep[íi]logo",
            "end": "fin de .{1,60}",
            "trade": r"\d (?:pesetas|ptas|reales)|en rústica|edición|tomos",
        },
    ),
    "ru": Conventions(
        quotes='«» „“ "" “”',
        tag="stop and dash",
        headings=_either_order(chapter="глава", part="часть", book="книга", volume="том"),
        numbers="перв 1 втор 2 трет 3 четверт 4 четвёрт 4 пят 5 шест 6 седьм 7 восьм 8 девят 9 десят 10 "
        "одиннадцат 11 двенадцат 12 тринадцат 13 четырнадцат 14 пятнадцат 15 шестнадцат 16 семнадцат 17 "
        "восемнадцат 18 девятнадцат 19 двадцат 20 тридцат 30 сорок 40 сороков 40 пятьдесят 50 "
        "пятидесят 50 шестьдесят 60 шестидесят 60 семьдесят 70 семидесят 70",
        number_endings="ая|ья|[ыои]й|ь",
        matter={
            "contents": "содержание|оглавление",
            "front": "предисловие|от автора|аннотация|посвящение|действующие лица",
            "notes": "примечания|комментарии|сноски",
            "back": "послесловие|приложени[ея]|об авторе|благодарности",
            "prologue": "пролог",
            "frame": "эпилог|заключение|интерлюдия",
            "end": "конец",
        },
        ending="[иыо]й|(?<=[кнт])ая|[аяйь]",
        inflection="[аяуюеиыйь]|[оеёиыь][йюям]|[оеё]го|[ое]му|ая|ую|и[ие]|ие[мй]|ь[еи]|ьей",
    ),
}


def conventions_of(language: str) -> Conventions:
    return CONVENTIONS.get(language, Conventions())
