"""The grammar of a phrase such as "the old landlady" or "Ned's aunt"."""

import re
import tomllib
from pathlib import Path

from avatar.text.prose import RUNS_ON, fold, stem
from avatar.text.terms import terms

TITLES = {"mr", "mrs", "miss"}
_WORDS: dict[str, dict[str, str]] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
ARTICLES = _WORDS["articles"]
SYNONYMS = {said: word for word, others in _WORDS["said_for"].items() for said in others.split()}

_OWNERS = (
    r"(?P<owner>.+?s(?=['’] )|.+(?=['’]s ))['’]s? (?P<role>.+)",
    r"(?P<role>.+?) (?:of|to) (?P<owner>.+)",
    r"(?P<owner>..+)(?:의 |の|的)(?P<role>.+)",
)
_POSSESSOR = re.compile(r".*(?:['’]s|s['’]) ")
# What follows these is about somebody else: "a friend of the landlady".
_QUALIFIER = re.compile(r"\b(?:who\w*|which|that|where|of|with|in|at|to|by|from|for|on|called|named)\b")
_PART = re.compile(r"[,;:.](?: |$)| and | or | (?=\w+(?:ed|ing)\b)")


def without_article(phrase: str, language: str) -> str:
    return re.sub(rf"(?i)^(?:{ARTICLES.get(language, ARTICLES['en'])}|the) (?=.)", "", phrase)


def owner_and_role(phrase: str) -> list[tuple[str, str]]:
    """Each way to read it as somebody's something."""
    return [(found["owner"], found["role"]) for each in _OWNERS if (found := re.fullmatch(each, phrase))]


def same_relation(role: str, relation: str, gender: str, *, loosely: bool) -> bool:
    """A "child" is a son or a daughter by their `gender`. `loosely` lets a "best friend" be a friend."""
    words = [relation]
    if (both := _WORDS["by_gender"].get(relation.removeprefix("grand"))) and gender != "unknown":
        words.append("grand" * relation.startswith("grand") + both.split()[gender == "female"])
    asked, *known = (
        [stem(SYNONYMS.get(word, word)) for word in fold(each).split()] for each in (role, *words)
    )
    return any(asked == each or (loosely and asked[-len(each) :] == each) for each in known)


def holds_all(words: str, text: str, language: str) -> bool:
    if RUNS_ON.search(words):
        return all(each in text for each in words.split())
    wanted = {*terms(words, language)}
    has_titles = TITLES & {*fold(words).split()} <= {*fold(text).split()}
    return bool(wanted) and wanted <= {*terms(text, language)} and has_titles


def describes(words: str, phrase: str, language: str, *, is_name: bool = False) -> bool:
    """Whether a phrase holds all the words, and is about what they are about."""
    if RUNS_ON.search(words):  # these languages put the chief word last, with a particle after it
        parts = (re.escape(each) for each in re.split("(?<=..)(?:의 |の|的)| ", words) if each)
        ending = r"(?:\W*$|[,、，]|이자|이며|이고|[으이]?로\b|で)"
        is_opening = is_name and phrase.startswith(words)
        return bool(re.search(f"{'[^,]{0,8}'.join(parts)}{ending}", phrase) or is_opening)
    if not holds_all(words, phrase, language):
        return False
    chief = terms(_QUALIFIER.split(words)[0] or words, language)[-1:]
    # "Denmark" may stand for its king, but "Ned" not for his wife.
    if is_name and (words[0].isupper() or phrase.startswith(f"{words.title()} ")):
        return {*chief} <= {*terms(_POSSESSOR.sub("", phrase), language)}
    if language != "en":
        return {*chief} <= {*terms(phrase, language)[:4]}
    return any(terms(part, language)[-1:] == chief for part in _PART.split(_QUALIFIER.split(phrase)[0]))
