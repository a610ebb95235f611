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
_OF_THE_PAST = any_of("did, was, were, had, happened, tell me, describe, explain")
_OF_A_THING = re.compile(r"\bthe\b|^(?!.*\byour?\b).*\b(?:who|what|where|when|why|how)\b", re.IGNORECASE)
WHO_THEY_ARE = any_of("who is, who was, who's, about, think of, opinion of, heard of, you know, describe")
FRAMING = any_of("your opinion of, your opinion on, you think of, you think about, I think, tell me about")


def is_of_events(message: str) -> bool:
    """Whether it asks what happened, rather than how the character sees things."""
    return bool(A_MEMORY.search(message)) or any(
        _OF_THE_PAST.search(sentence) or (is_question(sentence) and _OF_A_THING.search(sentence))
        for sentence in _not_of_oneself(message)
    )


def is_small_talk(message: str) -> bool:
    """Whether it holds only greetings, and what the user says of themselves."""
    return not terms(_PLEASANTRY.sub("", " ".join(_not_of_oneself(message))))


def _not_of_oneself(message: str) -> list[str]:
    return [
        sentence
        for sentence in split_sentences(message)
        if _OF_THE_LISTENER.search(sentence) or not _OF_ONESELF.search(sentence)
    ]


def best_answer(question: str, statements: list[str]) -> str | None:
    odds = rerank(question, statements[:MOST_STATEMENTS]) if statements else None
    return statements[int(odds.argmax())] if odds is not None and odds.max() > LEAST_ODDS else None
