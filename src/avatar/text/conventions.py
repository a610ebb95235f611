"""How each language prints a novel. One that conventions.toml lacks gets the defaults.

The model does the rest. Fields are regular expressions unless they say otherwise.
"""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path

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
    heading_words: dict[str, str] = field(default_factory=dict)  # those that go before or after the number
    numbers: str = ""
    number_endings: str = ""
    months: str = ""  # words, where they differ from English
    # The names of what surrounds the story, and under "trade" the words of a publisher's list.
    matter: dict[str, str] = field(default_factory=dict)
    # A name drops its `ending` and takes an `inflection`. `particles` follow it with no space.
    ending: str = ""
    inflection: str = ""
    particles: str = ""
    word_cost: float = 2  # in tokens, as a multiple of an English word's


_TABLE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
CONVENTIONS = {language: Conventions(**fields) for language, fields in _TABLE.items()}


def conventions_of(language: str) -> Conventions:
    return CONVENTIONS.get(language, Conventions())
