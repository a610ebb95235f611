"""How near, how often and how actively each candidate is mentioned, in the scene and in the book."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from avatar.extractors.dialogue import lexicon as lex
from avatar.extractors.dialogue.candidates import SLOTS, Floats, Integers, Table
from avatar.extractors.dialogue.parsed_book import ParsedBook
from avatar.extractors.dialogue.pronouns import INDEFINITE, Guess
from avatar.extractors.dialogue.references import NOBODY, Reference
from avatar.extractors.dialogue.tokens import NARRATION

FAR = 20_000  # tokens


def note_salience(story: ParsedBook, table: Table, guesses: dict[Reference, Guess]) -> None:
    tokens = story.tokens
    known = [reference for reference in story.references if reference.person != NOBODY]
    narrated = [reference for reference in known if tokens.quote[reference.first] == NARRATION]
    tagged = {tag.subject for turn in story.turns if (tag := turn.sure_tag)}
    spoken = [reference for reference in known if tokens.quote[reference.first] != NARRATION]
    kinds = {
        "narrated": narrated,
        "subject": [reference for reference in narrated if reference.role == "subject"],
        "tagged": [reference for reference in narrated if reference in tagged],
        "called": [reference for reference in spoken if reference.role == "address"],
        "spoken of": [reference for reference in spoken if reference.role != "address"],
    }
    events = {kind: [(r.person, r.first) for r in references] for kind, references in kinds.items()}
    guessed = [(r, person, share) for r, guess in guesses.items() for person, share in guess.items()]
    events["pronoun"] = [(p, r.first) for r, p, share in guessed if r.kind == "pronoun" and share > 0.5]
    events["described"] = [(p, r.first) for r, p, share in guessed if r.kind == "description" and share > 0.4]
    events["introduced"] = [(r.person, r.first) for r in narrated if r.name.title in INDEFINITE]
    events["there"] = [*events["subject"], *events["called"]]
    events["there"] += [(r.person, r.first) for r in spoken if r.role == "self"]
    for kind, mentions in events.items():
        _note_mentions(story, table, kind, mentions)
    _note_traits(story, table)


def _note_mentions(story: ParsedBook, table: Table, kind: str, mentions: list[tuple[int, int]]) -> None:
    # One sorted line holds every person's mentions, each person on a stretch of their own.
    stretch = len(story.tokens.words) + 2 * FAR
    line = np.sort(np.array([-2 * stretch, *(p * stretch + at for p, at in mentions), 1 << 60], np.int64))
    origin = table.people * stretch
    here = origin + np.array([turn.first for turn in story.turns])[:, None]

    def count(low: Integers, high: Integers, scale: int) -> Floats:
        found = np.searchsorted(line, high) - np.searchsorted(line, low)
        return np.asarray(np.log1p(found, dtype=np.float32) / scale, np.float32)

    index = np.searchsorted(line, here)
    columns = table.of_candidate
    for side, distance in (("before", here - line[index - 1]), ("after", line[index] - here)):
        distance = distance.clip(0, FAR)
        nearness = 1 - np.log1p(distance / 10) / np.log1p(FAR / 10)
        columns[f"{kind}: nearness {side}"] = nearness.astype(np.float32)
        if kind in ("narrated", "subject", "tagged"):
            columns[f"{kind}: rank {side}"] = _rank(distance, np.ones((1, SLOTS, SLOTS), bool))
            genders = table.spread(("female", "male", "unknown").index(p.gender) for p in story.people)
            alike = genders[:, :, None] == genders[:, None, :]
            columns[f"{kind}: rank in gender {side}"] = _rank(distance, alike)
    for reach in (150, 1000):
        columns[f"{kind}: {reach} before"] = count(here - reach, here, 2)
        columns[f"{kind}: {reach} after"] = count(here, here + reach, 2)
    first, stop = _chapter_bounds(story)
    columns[f"{kind}: in chapter"] = count(origin + first, origin + stop, 3)
    columns[f"{kind}: in book"] = count(origin, origin + len(story.tokens.words), 5)


def _rank(distance: Integers, competes: NDArray[np.bool_]) -> Floats:
    nearer = ((distance[:, None, :] < distance[:, :, None]) & competes).sum(2)
    return np.asarray((distance < FAR) / (1 + nearer), np.float32)


def _chapter_bounds(story: ParsedBook) -> tuple[Integers, Integers]:
    firsts: dict[int, int] = {}
    stops: dict[int, int] = {}
    for paragraph, span in zip(story.tokens.paragraphs, story.tokens.paragraph_ranges, strict=True):
        firsts.setdefault(paragraph.chapter, span.start)
        stops[paragraph.chapter] = span.stop
    chapters = [story.tokens.chapter(turn.first) for turn in story.turns]
    return np.array([[firsts[c]] for c in chapters]), np.array([[stops[c]] for c in chapters])


def _note_traits(story: ParsedBook, table: Table) -> None:
    people, columns = story.people, table.of_candidate
    columns["unnamed"] = table.spread(not person.named for person in people)
    columns["gender unknown"] = table.spread(person.gender == "unknown" for person in people)
    heads = [next(iter(p.forms)).words[-1] if p.forms and not p.named else "" for p in people]
    columns["unnamed: common"] = table.spread(head in lex.GENERAL_NOUNS for head in heads)
    columns["unnamed: kin"] = table.spread(head in lex.KIN_NOUNS for head in heads)
    articles = ("the", "a", "an")
    owned = [Counter(m.name.title in articles for m in p.mentions if m.kind != "name") for p in people]
    columns["unnamed: owned"] = table.spread(counts[False] / (counts.total() or 1) for counts in owned)
    columns["tags by description"] = table.spread(np.log1p(len(p.spoke)) / 2 * (not p.named) for p in people)
    numbers = {person: number for number, person in enumerate(people)}
    for at, turn in enumerate(story.turns):
        if narrator := story.narrator_at(turn.first):
            table.note("first person", at)
            table.mark("narrator", at, numbers[narrator])
