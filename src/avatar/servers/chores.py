"""Requests that a client makes for itself. No character answers them, and nothing of them is kept."""

from itertools import takewhile

from avatar.llm.base import Backend
from avatar.runtime.guard import Guard
from avatar.runtime.record import TurnRecord
from avatar.schemas.errors import UnusableAnswerError
from avatar.schemas.model import Message
from avatar.servers.history import ARRIVAL, read_exchanges
from avatar.servers.protocol import ApiError, ChatRequest
from avatar.store.search import Search
from avatar.story.view import View
from avatar.templates import render

# The protocol marks neither, so they are known by the clients' own default templates.
OPEN_WEBUI_TASK, ITS_HISTORY = "### Task:", "<chat_history>"
IMPERSONATE = "[Write your next reply from the point of view of "  # SillyTavern's

MOST_TOKENS = 300
PROMPT_SHARE = 0.75  # of the budget


def chore_prompt(request: ChatRequest, name: str, model: Backend) -> str | None:
    """None if it is a message for the character, who has this name."""
    latest = takewhile(lambda each: each.role != "assistant", reversed(request.messages))
    texts = [each.text.strip() for each in latest]
    room = model.budget * PROMPT_SHARE
    if any(line.startswith(IMPERSONATE) for text in texts for line in text.splitlines()):
        lines = _transcript(request, name)
        while len(lines) > 1 and model.count_tokens("\n".join(lines)) > room:
            del lines[: max(1, len(lines) // 10)]
        prompt = render(__file__, "impersonate", name=name, lines=lines)
    elif texts and texts[0].startswith(OPEN_WEBUI_TASK) and ITS_HISTORY in texts[0]:
        prompt = read_exchanges(request)[-1].said
    else:
        return None
    if model.count_tokens(prompt) > model.budget - MOST_TOKENS:
        raise ApiError(400, f"That is too long for {model.name}. Send less of the history.", param="messages")
    return prompt


def _transcript(request: ChatRequest, name: str) -> list[str]:
    lines = []
    for said, reply in read_exchanges(request):
        if (said := said.partition(IMPERSONATE)[0].strip()) and said != ARRIVAL:
            lines.append(f"The visitor: {said}")
        if reply:
            lines.append(f"{name}: {reply}")
    return lines


def do_chore(prompt: str, view: View, model: Backend, limit: int | None) -> str:
    """A model that knows the book could spoil it in a title or a suggested question, so this is checked."""
    record = TurnRecord(prompt=[Message("user", prompt)])
    written = "".join(model.stream(record.prompt, max_tokens=min(MOST_TOKENS, limit or MOST_TOKENS)))
    guard = Guard(view, Search(view.story.files), "The visitor", off=["voice"])
    text = "".join(guard.checked([written], record)).strip()
    if record.rejections or not text:
        raise UnusableAnswerError(f"{model.name} wrote nothing that could be shown at this place. Try again.")
    return text
