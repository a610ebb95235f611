"""The word lists in lexicon.toml."""

import tomllib
from pathlib import Path
from typing import Literal

Gender = Literal["female", "male", "unknown"]

_LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def _words(table: str, key: str) -> frozenset[str]:
    return frozenset(_LISTS[table][key].split())


def _by_gender(table: str) -> dict[str, Gender]:
    genders: tuple[Gender, ...] = ("male", "female")
    return {word: gender for gender in genders for word in _words(table, gender)}


TITLE_GENDER = _by_gender("titles")
RANKS = _words("titles", "rank")
TITLES = frozenset(TITLE_GENDER) | RANKS | _words("titles", "neutral")
MARRIED = _words("titles", "married")
UNMARRIED = _words("titles", "unmarried")
PLAIN_MALE = _words("titles", "plain_male")
BEFORE_GIVEN_NAME = _words("titles", "before_given_name")
EVERYDAY_TITLES = PLAIN_MALE | MARRIED | UNMARRIED
NOBLE = _words("titles", "noble")
ABBREVIATIONS = _words("titles", "abbreviated")

PARTICLES = _words("words", "particles")
SPEECH_VERBS = _words("words", "speech_verbs")
REPLY_VERBS = _words("words", "reply_verbs")
GOING_ON_VERBS = _words("words", "going_on_verbs")
THOUGHT_VERBS = _words("words", "thought_verbs")
IRREGULAR_VERBS = _words("words", "irregular_verbs")
HUMAN_VERBS = _words("words", "human_verbs")
AUXILIARIES = _words("words", "auxiliaries")
PREPOSITIONS = _words("words", "prepositions")
PLACE_PREPOSITIONS = _words("words", "place_prepositions")
CLAUSE_OPENERS = _words("words", "clause_openers")
SUBORDINATORS = CLAUSE_OPENERS - _words("words", "main_clause_openers")
BEFORE_SUBJECT = CLAUSE_OPENERS | _words("words", "before_subject")
BEFORE_ADDRESS = _words("words", "before_address")
CALLS = _words("words", "calls")
DETERMINERS = _words("words", "determiners")
PLACE_NOUNS = _words("words", "place_nouns")
NOT_NAMES = _words("words", "not_names")
EPITHETS = _words("words", "epithets")
MONTHS = _words("words", "months")
OF_A_PLACE = _words("words", "of_a_place")
ORDINALS = _words("words", "ordinals")
WEDDING = _words("words", "wedding")
PAPERS = _words("words", "papers")
NAMING = _words("words", "naming")

NOUN_GENDER = _by_gender("nouns")
PERSON_NOUNS = frozenset(NOUN_GENDER) | _words("nouns", "neutral")
KIN_NOUNS = _words("nouns", "kin")
GENERAL_NOUNS = _words("nouns", "general")
COMMON_NOUNS = GENERAL_NOUNS | KIN_NOUNS
VAGUE_NOUNS = _words("nouns", "vague")
HOUSEHOLD = _words("nouns", "household")
TITLES_OF = {noun: _words("titles_of", noun) for noun in _LISTS["titles_of"]}

SYNONYMS = {noun: _words("synonyms", noun) for noun in _LISTS["synonyms"]}

CUES = {word: cue for cue in _LISTS["cues"] for word in _words("cues", cue)}
OPENERS = {word: opener for opener in _LISTS["openers"] for word in _words("openers", opener)}

SHORT_FORMS = {name: _words("short_forms", name) for name in _LISTS["short_forms"]}
_FAMILIES = [{name, *forms} for name, forms in SHORT_FORMS.items()]
VARIANTS = {
    name: sorted({other for family in _FAMILIES if name in family for other in family} - {name})
    for name in set().union(*_FAMILIES)
}
GIVEN_GENDER = _by_gender("given_names")
GIVEN_GENDER |= {
    short: GIVEN_GENDER.get(name, "female") for name, forms in SHORT_FORMS.items() for short in forms
}
del GIVEN_GENDER["kit"]  # short for a man's name and a woman's

INTRODUCTIONS = {("i", "am"), ("i", "m"), ("name", "is"), ("name", "s"), ("name", "was"), ("call", "me")}

PRONOUN_GENDER: dict[str, Gender] = {
    **dict.fromkeys(("he", "him", "his", "himself"), "male"),
    **dict.fromkeys(("she", "her", "herself"), "female"),
}


def is_verb(word: str) -> bool:
    """Whether a lower-case word looks like a verb of narration."""
    return word in IRREGULAR_VERBS or word in SPEECH_VERBS or (len(word) > 4 and word.endswith("ed"))


def is_patronymic(word: str) -> bool:
    return word.endswith(("vitch", "vich", "ovna", "evna", "ichna"))


def is_adverb(word: str) -> bool:
    return len(word) > 4 and word.endswith("ly") and word != "family"


def clash(one: Gender, other: Gender) -> bool:
    return one != other and "unknown" not in (one, other)
