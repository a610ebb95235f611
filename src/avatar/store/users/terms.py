"""Search terms for what people type, in English, Korean and scripts without spaces."""

import re
import unicodedata
from collections.abc import Iterable

from avatar.text.prose import STOP_WORDS, stem, words

MOST_QUERY_TERMS = 32
CHATTER = STOP_WORDS | frozenset(
    """actually also anyway aren can't didn doesn don't earlier hello hi indeed isn know let mention
    mentioned oh ok okay please quite really recall remember remind say something sorry tell thank thanks
    thing think told wasn way well won yes
    나 내 저 제 너 난 전 당신 우리 그 이 것 거 뭐 뭔 무엇 좀 정말 사실 기억
    """.split()  # noqa: SIM905
)

_UNSPACED = re.compile("([가-힣]+|[\u3040-\u30ff\u4e00-\u9fff]+)")
KOREAN_ENDING = re.compile(
    "(?<=.)(?:이에요|입니다|이었|이라고|에서|에게|한테|으로|이야|예요|라고|이랑|[은는이가을를의에도와과로랑야])$"
)
_SENTENCE_BREAK = re.compile(r"(?<=[.!?…])(?<!\bMr\.)(?<!\bMrs\.)(?<!\bDr\.)(?<!\bSt\.)\s+|(?<=[。！？])|\n")
_QUESTION = re.compile(
    r"[?？]\W{0,4}$|^(?:(?:what|who|where|when|why|how)(?:'s| is| are| do| does| did| was| am)"
    r"|(?:do|did|can|could|would|will|should|have|am|are) (?:you|i))\b",
    re.IGNORECASE,
)


def terms(text: str) -> list[str]:
    """Word stems without the chatter. Only letters and digits, so they are safe in a query."""
    found = []
    for word in words(_UNSPACED.sub(r" \1 ", unicodedata.normalize("NFKC", text))):
        bare = word.partition("'")[0]
        if _UNSPACED.match(word):
            found += _syllable_pairs(word)
        elif word not in CHATTER and bare not in CHATTER:
            found.append(stem(bare))
    return found


def _syllable_pairs(word: str) -> list[str]:
    """Korean joins particles to its nouns, so whole words seldom match; pairs of syllables do."""
    root = KOREAN_ENDING.sub("", word)
    if root in CHATTER:
        return []
    return [root[start : start + 2] for start in range(max(1, len(root) - 1))]


def turn_terms(user_text: str, reply: str) -> tuple[str, str]:
    """Those of what the user told, and those of what they asked and were answered."""
    said = split_sentences(user_text)
    told = " ".join(each for each in said if not is_question(each))
    rest = " ".join([*filter(is_question, said), reply])
    return " ".join(terms(told)), " ".join(terms(rest))


def any_term(found: Iterable[str]) -> str:
    """An FTS5 query. With no terms it matches nothing."""
    return " OR ".join(f'"{term}"' for term in list(dict.fromkeys(found))[-MOST_QUERY_TERMS:]) or '""'


def split_sentences(text: str) -> list[str]:
    """Unlike a book's, a user's sentence may start in lower case, or end with the line."""
    return [each.strip() for each in _SENTENCE_BREAK.split(text) if each.strip()]


def is_question(sentence: str) -> bool:
    return bool(_QUESTION.search(sentence))
