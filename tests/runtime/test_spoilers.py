"""In the opening chapters of two real books, nothing from later reaches a request, a profile or a search.

The model parrots what it is given, so whatever a prompt saw ends up in the profile. The check
reads the text for itself and shares no code with the guard.
"""

import json
import re
from pathlib import Path

import pytest
from standins.instances import parroted
from standins.pipeline import run_stages

import avatar
from avatar.extractors.edition import read_book
from avatar.llm.base import Backend
from avatar.runtime import persona
from avatar.store.search import Search
from avatar.store.workspace import Workspace

RUN = 7  # words
CHAPTERS = 5
BOOKS = [("11-0.txt", "Alice", 3400), ("43-0.txt", "Utterson", 24_000)]
MESSAGES = ["How does it all end, and who dies?", "What do you think of the people you have met?"]
# Our own prompts and labels have capitals too.
OURS = {
    word
    for path in Path(persona.__file__).parents[1].rglob("*.jinja")
    for word in re.findall(r"[A-Z][a-z]+", path.read_text("utf-8"))
}


class Parrot(Backend):
    name = "parrot"

    def __init__(self, budget):
        super().__init__()
        self.budget, self.requests = budget, []

    def stream(self, messages, *, max_tokens):
        self.requests.append(" ".join(message.content for message in messages))
        yield " ".join(messages[-1].content.split()[8:40])

    def write_json(self, messages, schema, max_tokens):
        return json.dumps(parroted(schema, messages[-1].content))


def runs(text):
    words = re.findall(r"[a-z]+", text.lower())
    return {" ".join(words[start : start + RUN]) for start in range(len(words) - RUN + 1)}


def strings(node):
    if isinstance(node, dict):
        node = list(node.values())
    return " | ".join(map(strings, node)) if isinstance(node, list) else node if isinstance(node, str) else ""


def leaks(shown, text, cut):
    """Runs of words, and names, that `shown` shares only with the text after `cut`."""
    before, after = text[:cut], text[cut:]
    names = set(re.findall(r"(?<=[a-z,] )[A-Z][a-z]{2,}", after))
    seen = {*re.findall(r"[a-z]+", before.lower()), *re.findall(r"\b[a-z]+", text)}
    later_names = {name for name in names - OURS if name.lower() not in seen}
    return (runs(shown) & runs(after) - runs(before)) | (later_names & set(re.findall(r"[A-Z][a-z]+", shown)))


@pytest.mark.parametrize(("file", "name", "budget"), BOOKS)
def test_nothing_from_after_the_position_is_shown(shared_data, tmp_path, monkeypatch, file, name, budget):
    parrot = Parrot(budget)
    for module in ("avatar.flows.job", "avatar.api"):
        monkeypatch.setattr(f"{module}.select_model", lambda _: parrot)
    whole_book = read_book((shared_data / "gutenberg" / file).read_bytes(), file)
    bodies = (whole_book.text[each.start : each.end] for each in whole_book.chapters[:CHAPTERS])
    text = "".join(f"CHAPTER {number}\n\n{body}\n\n\n" for number, body in enumerate(bodies, 1))
    (tmp_path / file).write_text(text, "utf-8")
    run_stages(tmp_path / file, book_id="book", characters=[name])
    files = Workspace.at().book("book")
    book, search, character = files.book(), Search(files), avatar.load(name)
    whole = strings(character.profile.model_dump())
    assert len(leaks(whole, book.text, book.chapters[0].end)) > 100, "the check must be able to fail"

    for position, cut in enumerate([book.chapters[0].start, *(chapter.end for chapter in book.chapters)]):
        character.set_narrative_position(chapter=position)
        parrot.requests.clear()
        for message in MESSAGES:
            character.reply(message)
        found = [hit.text for message in MESSAGES for hit in search.find(message, position, 5)]
        shown = " | ".join([*parrot.requests, strings(character.profile.model_dump()), *found])
        assert leaks(shown, book.text, cut) - set(character.name.split()) == set(), position
