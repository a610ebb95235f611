"""The scene that a client's persona and scenario set.

They come as unlabelled system messages, among the client's instructions, the card and its lore. So the
model is asked what each is, and those that set the scene are passed on in their own words.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import takewhile

from avatar.llm.base import Backend
from avatar.runtime.scene import LONGEST_ROLE, NO_PLAY, Play, played, setting_tokens
from avatar.schemas.dialogue import Character
from avatar.schemas.errors import AvatarError, UnusableAnswerError
from avatar.schemas.model import Question
from avatar.servers.history import NEW_CHAT
from avatar.servers.protocol import ChatRequest
from avatar.store.users.secrets import mask_secrets
from avatar.story.view import View
from avatar.templates import render
from avatar.text.prose import sentences, tidy_message

# SillyTavern's default templates. The first is the only place where it names the user's persona.
MAIN_PROMPT = re.compile(
    r"Write .{1,200}?'s next reply in a fictional chat between .{1,200} and (.{1,200})\."
)
EXAMPLES, UNNAMED = "[Example Chat]", "User"

KINDS = ("persona", "scenario", "character", "instructions")
LIKELY = 0.3  # it is worse to take a scene for the user's own life than the other way round
MOST_MESSAGES = 12
OPENING = 1_000  # characters, which show what a message is
NOBODY = "somebody else, or it does not say"


def read_scene(request: ChatRequest, view: View, me: Character, model: Backend) -> Play:
    """From the messages before the history. `me` is as in the tables."""
    opening = takewhile(lambda each: each.role in ("system", "developer"), request.messages)
    texts = [mask_secrets(tidy_message(each.text)) for each in opening if not each.is_example]
    persona = next((found[1] for text in texts if (found := MAIN_PROMPT.search(text))), UNNAMED)
    persona = "" if persona == UNNAMED else persona[:LONGEST_ROLE]
    name = view.name_of(me)
    # A card may have been made for a later chapter.
    parts = (_unspoilt(MAIN_PROMPT.sub("", text), view, f"{name} {persona}") for text in texts)
    parts_left = [each for each in parts if each not in ("", NEW_CHAT, EXAMPLES)][:MOST_MESSAGES]
    setting = _fitted([each for each in parts_left if _sets_the_scene(each[:OPENING], name, model)], model)
    with suppress(AvatarError):  # the name fits several people, and there is nobody to ask which
        person = played(view, me, persona)
        if person and person != me:
            return Play(persona, setting)
        if not person and setting:
            return Play(persona or _role_in(setting, view, me, model), setting)
    return Play("", setting) if setting else NO_PLAY


def _unspoilt(text: str, view: View, known: str) -> str:
    for start, end in reversed(sentences(text)):
        if view.later_people(text[start:end], known):
            text = text[:start] + text[end:]
    return text.strip()


def _sets_the_scene(text: str, name: str, model: Backend) -> bool:
    try:
        odds = _ask(model, "", Question(render(__file__, "client_text", text=text, name=name), KINDS))
    except UnusableAnswerError:
        return True
    return sum(odds[:2]) >= LIKELY


def _role_in(setting: str, view: View, me: Character, model: Backend) -> str:
    names = [view.shown_names[each.name] for each in view.mentioned(setting) if each != me]
    if not names:
        return ""
    question = Question("Who does this text say that the user is?", (*names[:MOST_MESSAGES], NOBODY))
    odds = _ask(model, setting, question)
    return (*question.options[:-1], "")[odds.index(max(odds))]


@lru_cache(256)
def _ask(model: Backend, context: str, question: Question) -> list[float]:
    """A client sends the same text with every message."""
    return model.choose(context, [question])[0]


def _fitted(parts: list[str], model: Backend) -> str:
    """Each keeps its first sentences. What a short one leaves of its share goes to the longer."""
    room, kept = setting_tokens(model), {}
    for number, part in enumerate(sorted(parts, key=len)):
        share = room // (len(parts) - number) - 2
        kept[part] = max(_beginnings(part, share, model), key=len, default="")
        room -= model.count_tokens(kept[part]) + 2
    return "\n".join(filter(None, map(kept.get, dict.fromkeys(parts))))


def _beginnings(text: str, tokens: int, model: Backend) -> Iterator[str]:
    ends = [end for _, end in sentences(text)]
    if model.count_tokens(text[: ends[0]] if ends else text) > tokens:  # a list of traits has no full stop
        ends = list(range(0, len(text), 20))
    return takewhile(lambda each: model.count_tokens(each) <= tokens, (text[:end] for end in ends))
