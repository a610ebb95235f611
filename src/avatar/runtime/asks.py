"""What kind of answer a message asks for, where a small model would not notice."""

import re

from avatar.store.users.terms import split_sentences, terms
from avatar.text.prose import any_of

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


def is_small_talk(message: str) -> bool:
    """Whether it holds only greetings, and what the user says of themselves."""
    rest = (
        sentence
        for sentence in split_sentences(message)
        if _OF_THE_LISTENER.search(sentence) or not _OF_ONESELF.search(sentence)
    )
    return not terms(_PLEASANTRY.sub("", " ".join(rest)))
