"""Finds what a user says of themselves. The words stay their own, so nothing can be invented."""

import re
from typing import NamedTuple

from avatar.console import printable
from avatar.memory import cues
from avatar.schemas.user import Kind, Statement, Turn
from avatar.store.users.secrets import open_sentences
from avatar.store.users.terms import is_question, terms

MOST_CHARACTERS = 300
MOST_CLAUSES = 40
COMMONPLACE = frozenset(
    terms("go going get got feel feeling like love hate call name plan want make take now bit little anymore")
)
_FENCED = re.compile(r"```.*?```", re.DOTALL)  # pasted text, such as an e-reader's highlight


class Candidate(NamedTuple):
    text: str
    kind: Kind | None  # None if only a model can tell


def clauses(message: str) -> list[str]:
    """Those that state something and hold no secret, without their opening "well" or "sorry"."""
    message = _FENCED.sub("", message)
    sentences = (" ".join(each.split()) for each in open_sentences(printable(message)))
    parts = (part for each in sentences for part in _parts(cues.FILLER.sub("", each)))
    return [part for part in parts if part and len(part) <= MOST_CHARACTERS][:MOST_CLAUSES]


def own_clauses(turn: Turn) -> list[str]:
    """Someone who acts a part may still give their name or tastes, but their wounds are the part's."""
    said = clauses(turn.user_text)
    if not turn.details.get("acted"):
        return said
    return [each for each in said if kind_of(each) == "preference" or topic_of(each)[0]]


def _parts(sentence: str) -> list[str]:
    if is_question(sentence):  # "I have a fever, what should I do?" also tells something
        told = re.split(r"[,;] (?:so |but |and )?(?=(?:what|how|should|can|could|do|is|any)\b)", sentence)
        sentence = told[0] if len(told) > 1 and not is_question(told[0]) else ""
    if re.match(r"(?i)(?:if|when|whenever|suppose|imagine|pretend)\b", sentence):
        return [sentence]
    return cues.CLAUSE_BREAK.split(sentence)


def candidates(message: str) -> list[Candidate]:
    return [Candidate(clause, kind_of(clause)) for clause in clauses(message) if is_about_user(clause)]


def is_about_user(clause: str) -> bool:
    if not terms(clause):
        return False
    if topic_of(clause)[0] == cues.OWN_NAME or (cues.WORRY.search(clause) and cues.OF_SELF.search(clause)):
        return True
    if cues.ASIDE.search(clause):
        return False
    if not cues.OF_SELF.search(clause):  # Korean, and requests, leave out the "I"
        is_korean = re.search("[가-힣]", clause)
        return bool(cues.PREFERENCE.search(clause) or (is_korean and kind_of(clause)))
    return not cues.OF_LISTENER.search(clause) or bool(re.match(r"(?i)i (?:prefer|have)\b(?!.*to)", clause))


def kind_of(clause: str) -> Kind | None:
    topic = topic_of(clause)[0]
    if cues.WORRY.search(clause):
        return "worry"
    if topic and not topic.startswith(("taste", "favourite", "birthday")):
        return "preference" if topic == cues.OWN_NAME else "lasting"
    if topic.startswith("favourite"):
        return "preference"
    if (cues.FOR_NOW.search(clause) or cues.AILMENT.search(clause)) and not cues.FOR_GOOD.search(clause):
        return "passing"
    if cues.PREFERENCE.search(clause):
        return "preference"
    return "lasting" if cues.LASTING.search(clause) else None


def topic_of(clause: str) -> tuple[str, str]:
    """The topic and the answer given to it: "dog name" and "Pip"."""
    for name, pattern in cues.TOPICS:
        if found := pattern.search(clause):
            parts = {part: " ".join(_telling(words)) for part, words in found.groupdict().items()}
            if parts["value"] or not name.startswith("taste"):
                return name.format(**parts), found["value"]
    return "", ""


def statement(text: str, kind: Kind) -> Statement:
    topic, answer = topic_of(text)
    trouble = " ".join(cues.AILMENT.findall(text)) if kind == "passing" else ""
    keywords = _telling(answer) or _telling(trouble)
    signs = keywords or _telling(cues.FOR_NOW.sub("", text)) or terms(text)
    # Other words must come in pairs, or "dog" would hide every sentence about dogs.
    needed = 1 if len(signs) <= 2 or (trouble and keywords) else 2
    if not keywords and kind in ("lasting", "preference"):
        needed = max(1, min(2, len(signs)))
    return Statement(text=text, kind=kind, topic=topic, signs=" ".join(signs), signs_needed=needed)


def _telling(text: str) -> list[str]:
    return list(dict.fromkeys(term for term in terms(text) if term not in COMMONPLACE))
