"""Reads a reply by its words, so that no model has to judge it."""

import re

from avatar.text.prose import any_of, sentences

_DISCLAIMS = any_of("""
    never heard, not heard, haven't heard, never met, not met, haven't met, never seen, do not know,
    don't know, not know who, know nothing, know no, no memory, no recollection, no knowledge, no idea,
    not recall, don't recall, can't recall, cannot recall, not remember, don't remember, can't remember,
    cannot remember, not familiar, unfamiliar, not acquainted, not aware, unaware, no information,
    don't have any information, don't have information, not sure what, not sure who, don't understand,
    do not understand, tell you nothing, can't tell, cannot tell, no such, before my time, after my time,
    not exist, not yet invented, not been invented, don't have a, do not have a, don't own, never used,
    not think I have ever, don't think I've ever
""")
_DENIES = any_of("no, not, nothing, never, unaware, ignorant, doubt, *n't, cannot")
_AFFIRMS = any_of("yes, indeed, certainly, of course, knows, aware, was there, been told, does")
META_SPEECH = any_of("""
    as an ai, an ai, language model, assistant, chatbot, my training, my programming, system prompt,
    my instructions, fictional, character in, as a character, in character, role-play*, roleplay*, the user,
    hope this helps, feel free to, let me know if, happy to help, here to help, the novel
""")
ECHO = re.compile(r"</?reminder|answer the visitor|in (?:your|my) own voice|the visitor says", re.IGNORECASE)
LIST_ITEM = re.compile(r"^\s*(?:[-*•]|\d+[.)]) ", re.MULTILINE)
NAGGING = any_of(
    "fever*, temperature, illness, ill, unwell, sick*, recover*, your health, feel better, feeling better"
)


def disclaims(reply: str) -> bool:
    return bool(_DISCLAIMS.search(reply))


def without_disclaimers(reply: str) -> str:
    return _DISCLAIMS.sub("", reply)


def verdict(reply: str) -> bool | None:
    """Yes or no, by the first sentence that says either."""
    for start, end in sentences(reply):
        if _DENIES.search(reply, start, end) and not reply[start:].lower().startswith("yes"):
            return False
        if _AFFIRMS.search(reply, start, end):
            return True
    return None
