"""Words and sentences, for the parts that cannot afford to import spaCy."""

import re
import unicodedata
from functools import lru_cache
from pathlib import Path

from slugify import slugify
from Stemmer import Stemmer

from avatar.text.conventions import HAN, HANGUL, KANA, THAI

WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")
CONTRACTION = re.compile(r"\w['’](?:t|ll|re|ve|m|d)\b")
# Where no spaces part words, two signs count as one, or five letters of Thai and its neighbours.
_SIGNS = f"{HAN}{KANA}\u3001-\u303f\uff01-\uff60"
RUNS_ON = re.compile(f"[{HAN}{KANA}{HANGUL}{THAI}]")  # a word in these may touch the next, or a particle
SIZED_WORD = re.compile(rf"[^\s{_SIGNS}{THAI}]+|[{_SIGNS}]{{1,2}}|[{THAI}]{{1,5}}")
_BREAK = re.compile(
    r"""[.!?…]["'”’»«“_)\]]{0,4}[ \t]+(?=["'“‘«»„¿¡_(\[—]{0,4}[^\W_a-zа-яà-ÿ])"""
    r"""|[。！？।]+[」』”’）]{0,3}|\n\n"""
)
_ABBREVIATION = re.compile(r"\b(?:Mr|Mrs|Ms|Dr|St|Messrs|Mme|Mlle|Col|Capt|Rev|Prof|No|[A-HJ-Z])$")

_IRREGULAR = Path(__file__).with_name("irregular.txt").read_text("utf-8").split(",")
_BASE_FORMS = {form: base for base, *forms in map(str.split, _IRREGULAR) for form in forms}

STOP_WORDS = frozenset(
    """a about above after again against all am an and any are as at be because been before being
    below between both but by can could did do does doing down during each few for from further had
    has have having he her here hers herself him himself his how i if in into is it its itself just
    may me might more most much must my myself no nor not now of off on once one only or other our
    ours out over own said same shall she should so some such than that the their theirs them
    themselves then there these they this those through to too under until up upon very was we were
    what when where which while who whom why will with would you your yours yourself mr mrs miss
    """.split()  # noqa: SIM905
)


def words(text: str) -> list[str]:
    """Lower-case words, with apostrophes made straight."""
    return WORD.findall(text.lower().replace("’", "'"))


def count_words(text: str) -> int:
    return len(text.split() if text.isascii() else SIZED_WORD.findall(text))


def content_words(text: str) -> list[str]:
    return [word for word in (each.removesuffix("'s") for each in words(text)) if word not in STOP_WORDS]


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    stemmer = Stemmer("english", 0)  # one cannot be shared between threads
    return str(stemmer.stemWord(_BASE_FORMS.get(word, word)))


def stems(text: str) -> list[str]:
    return [stem(word) for word in content_words(text)]


def any_of(phrases: str) -> re.Pattern[str]:
    """Matches any of these comma-separated words or phrases; `*` stands for any ending."""
    choices = (re.escape(" ".join(phrase.split())) for phrase in phrases.split(",") if phrase.strip())
    pattern = "|".join(choices).replace(r"\*", r"\w*").replace("'", "['’]")
    marks = "".join(f"|\\{mark}" for mark in "?!" if mark in phrases)  # these follow a letter directly
    if RUNS_ON.search(phrases):
        return re.compile(pattern)
    return re.compile(rf"(?<![^\W_])(?:{pattern})(?![^\W_]){marks}", re.IGNORECASE)


def sentence_ends(text: str, start: int = 0, end: int | None = None) -> list[int]:
    """The offset after each sentence that is followed by another."""
    breaks = _BREAK.finditer(text, start, len(text) if end is None else end)
    return [
        found.end()
        for found in breaks
        if found[0][0] != "." or not _ABBREVIATION.search(text[max(0, found.start() - 8) : found.start()])
    ]


def sentences(text: str, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
    """The start and end of each sentence, without the space around it."""
    end = len(text) if end is None else end
    cuts = sentence_ends(text, start, end)
    spans = (trimmed(text, a, b) for a, b in zip([start, *cuts], [*cuts, end], strict=True))
    return [(a, b) for a, b in spans if WORD.search(text, a, b)]


def is_whole_sentence(text: str, stops: str = ".!?。！？") -> bool:
    """Japanese leaves the full stop off the end of a speech."""
    is_closed = text[-1] in stops or bool(re.match(f"[{KANA}]", text[-1]))
    return is_closed and (text[0].isupper() or text[0] in "¿¡" or bool(RUNS_ON.match(text)))


def trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    piece = text[start:end]
    return start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())


def plain(text: str) -> str:
    """On one line, without the underscores that mark italics."""
    return " ".join(text.replace("_", "").split())


def straight_quotes(text: str) -> str:
    """For prompts, where a curly mark can cost three tokens."""
    return text.translate(str.maketrans("“”‘’", "\"\"''"))


def tidy_message(text: str) -> str:
    """Composed as NFC, as Korean typed on some systems is not, and free of lone surrogates."""
    return unicodedata.normalize("NFC", text.encode("utf-8", "replace").decode()).replace("\0", "").strip()


def fold(text: str) -> str:
    """For comparing names: no case, accents or punctuation."""
    letters = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return " ".join(words(unicodedata.normalize("NFC", letters)))


def holds_words(text: str, wanted: str) -> bool:
    """Whether these whole words are in a text, whatever their case and punctuation."""
    edge = "" if RUNS_ON.search(wanted) else " "
    return bool(fold(wanted)) and f"{edge}{fold(wanted)}{edge}" in f" {fold(text)} "


def slug(text: str) -> str:
    """Latin letters become plain ASCII, and other scripts stay as they are."""
    bare = re.sub("[À-ɏḀ-ỿ'’]", lambda found: slugify(found[0]), unicodedata.normalize("NFC", text))
    return slugify(bare, allow_unicode=True).encode()[:60].decode(errors="ignore").strip("-")


def listed(items: list[str]) -> str:
    """ "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
