"""What kind of answer a message asks for, where a small model would not notice."""

import re

from avatar.store.embedding import rerank
from avatar.store.users.terms import is_question, split_sentences, terms
from avatar.text.prose import any_of

MOST_STATEMENTS = 16
LEAST_ODDS = -9.0  # the cross-encoder gives about -11 to what has no bearing

OF_THE_USER = re.compile(
    r"\b(?:(?:what|who|where|when|how old)(?:['’]s| is| was| are| were) my"
    r"|(?:what|where|who|how old)(?: \w+)? (?:am|did) I|(?:where|what) do I (?:live|work|like|do for)"
    r"|(?:remember|recall) (?:my|what I|where I|what my))\b",
    re.IGNORECASE,
)
A_LIST = re.compile(
    r"(?:^|[.!?] |please |you )list\b|\b(?:a|numbered|bulleted) list\b|\bbullet points\b", re.IGNORECASE
)
A_MEMORY = any_of("you remember, you recall, you recollect, what happened when, the time you, the time when")
_PLEASANTRY = any_of("""good morning, good afternoon, good evening, good day, good night, goodbye, good-bye,
    farewell, hey, greetings, dear, sir, madam, pleasure, pleased, nice, glad, meet*, today, tonight""")
_OF_ONESELF = any_of("I, my, I'm, I've")
_OF_THE_LISTENER = any_of("you, your, yours")
_OF_THE_PAST = any_of("did, was, were, had, happened")
_A_REQUEST = any_of(
    "tell me, tell us, describe, explain, recount, remind me, hear about, know about, curious about"
)
_IN_GENERAL = any_of("is it, can a, should a, should one, does a")
_FOR_A_FACT = re.compile(
    r"\b(?:who|what|where|when|why|how)\b[^.!?]{0,40}\b(?:did|was|were|happened)\b", re.IGNORECASE
)
WHO_THEY_ARE = re.compile(
    r"\b(?:who is|who was|who['’]s|about|think of|opinion of|heard of|you know|describe)"
    r"(?: [\w.-]+){1,4}[?!]?$",
    re.IGNORECASE,
)
FOR_AN_OPINION = any_of("think, opinion, feel")
FRAMING = any_of("your opinion of, your opinion on, you think of, you think about, I think, tell me about")


def is_for_facts(message: str) -> bool:
    return bool(_FOR_A_FACT.search(message) or A_MEMORY.search(message))


def is_of_events(message: str) -> bool:
    """Whether it may bear on the story: it is more than greetings, opinions and the user's own news."""
    return bool(A_MEMORY.search(message)) or any(map(_is_of_events, split_sentences(message)))


def _is_of_events(sentence: str) -> bool:
    if not terms(_PLEASANTRY.sub("", sentence)):
        return False
    if _OF_THE_LISTENER.search(sentence):
        is_of_a_thing = is_question(sentence) and " the " in sentence
        return is_of_a_thing or bool(_OF_THE_PAST.search(sentence) or _A_REQUEST.search(sentence))
    if sentence.endswith((".", "!")):  # unless it is a request, the user is telling a story of their own
        return bool(_A_REQUEST.search(sentence))
    return not _OF_ONESELF.search(sentence) and not _IN_GENERAL.match(sentence)


def best_answer(question: str, statements: list[str]) -> str | None:
    odds = rerank(question, statements[:MOST_STATEMENTS]) if statements else None
    return statements[int(odds.argmax())] if odds is not None and odds.max() > LEAST_ODDS else None
