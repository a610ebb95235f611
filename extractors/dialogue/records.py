"""Turns a story and its attributions into the records that the rest of Avatar reads."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby

from avatar.extractors.dialogue.attribution import Attribution
from avatar.extractors.dialogue.character_ids import assign_ids
from avatar.extractors.dialogue.naming import aliases_of, extent, unique_names
from avatar.extractors.dialogue.parsed_book import NAMELESS, ParsedBook
from avatar.extractors.dialogue.people import Person
from avatar.extractors.dialogue.tokens import NARRATION
from avatar.schemas.dialogue import Character, Dialogue, Line, Mention, Narration
from avatar.text.prose import slug

AGREED, READ = 0.98, 0.9  # the confidence in a model's speaker, where the network agrees and where not

ByQuote = list[tuple[int, Attribution]]  # each quotation's turn and attribution


def build_dialogue(
    story: ParsedBook, attributions: list[Attribution], previous: Sequence[Character]
) -> Dialogue:
    by_quote = _by_quote(story, attributions)
    cast = _cast(story, by_quote, previous)
    lines = _lines(story, by_quote, cast)
    warnings = list(story.warnings)
    if not lines:
        warnings.append(
            "No speech was found. Avatar reads speech in quotation marks, after a dash or after a label."
        )
    if any(person.label == NAMELESS for person in cast):
        warnings.append(
            'The book does not name its narrator, who is listed as "Narrator". Corrections can name them.'
        )
    return Dialogue(
        characters=list(cast.values()),
        lines=lines,
        mentions=_mentions(story, cast),
        narrations=list(_narrations(story, cast)),
        dropped=dict(story.tokens.dropped),
        warnings=warnings,
    )


def _by_quote(story: ParsedBook, attributions: list[Attribution]) -> ByQuote:
    """With the reading's word on each quotation, and over that the user's."""
    found, person_read_as = [], cache(story.person_read_as)
    for at, (turn, guess) in enumerate(zip(story.turns, attributions, strict=True)):
        chapter = story.tokens.chapter(turn.first)
        for quote in turn.quotes:
            key = story.read_speakers.get(quote)
            read = None if key is None else person_read_as(key, chapter)
            if quote in story.speakers:
                found.append((at, _overruled(guess, story.speakers[quote], 1.0, "corrected")))
            elif read and (read, chapter) not in story.disputed:
                confidence = AGREED if read is guess.speaker else READ
                found.append((at, _overruled(guess, read, confidence, "model")))
            else:
                found.append((at, guess))
    runs = (list(run) for _, run in groupby(found, lambda pair: (pair[0], pair[1].speaker)))
    return [(number, attribution) for number, run in enumerate(runs) for _, attribution in run]


def _overruled(guess: Attribution, speaker: Person, confidence: float, method: str) -> Attribution:
    """If the supposed listener is the speaker, the supposed speaker is the listener."""
    heard = (guess.speaker if each is speaker else each for each in guess.addressees)
    return Attribution(speaker, [each for each in heard if each], confidence, method)


def _cast(story: ParsedBook, by_quote: ByQuote, previous: Sequence[Character]) -> dict[Person, Character]:
    tokens = story.tokens
    lines: Counter[Person] = Counter()
    chapters = {
        person: {*(tokens.chapter(mention.first) for mention in person.mentions), *person.read_names.values()}
        for person in story.people
    }
    narrates: dict[Person, set[int]] = defaultdict(set)
    for quote, (_, attribution) in zip(tokens.quotes, by_quote, strict=True):
        if attribution.speaker:
            lines[attribution.speaker] += 1
            chapters[attribution.speaker].add(tokens.paragraphs[quote.paragraph].chapter)
    for paragraph, narrator in zip(tokens.paragraphs, story.narrators, strict=True):
        if narrator:
            narrates[narrator].add(paragraph.chapter)
    people = [p for p in story.people if lines[p] or narrates[p] or (chapters[p] and (p.named or p.kept))]
    people.sort(key=lambda person: (-lines[person], -len(person.mentions)))
    names = dict(zip(people, unique_names(story.text, tokens, people), strict=True))
    cast = [
        Character(
            character_id=slug(person.found_as or name),
            name=name,
            aliases=aliases_of(story.text, tokens, person),
            gender=person.gender,
            first_chapter=min(chapters[person] | narrates[person]),
            lines=lines[person],
            is_narrator=bool(narrates[person]),
            narrates=sorted(narrates[person]),
            former_ids=[slug(former) for former in person.former_names],
            same_as=names.get(person.same_as[0]) if person.same_as else None,
            same_from=person.same_as[1] if person.same_as else None,
            named_from=person.named_from,
            reading_ids=sorted(person.reading_ids),
        )
        for person, name in names.items()
    ]
    return dict(zip(people, assign_ids(cast, previous), strict=True))


def _lines(story: ParsedBook, by_quote: ByQuote, cast: dict[Person, Character]) -> list[Line]:
    return [
        Line(
            chapter=story.tokens.paragraphs[quote.paragraph].chapter,
            start=quote.start,
            end=quote.end,
            turn=turn,
            text=story.text[quote.start : quote.end],
            speaker=speaker.name if speaker else None,
            speaker_id=speaker.character_id if speaker else None,
            addressees=[cast[person].name for person in attribution.addressees if person in cast],
            confidence=round(attribution.confidence, 3),
            method=attribution.method,
        )
        for quote, (turn, attribution) in zip(story.tokens.quotes, by_quote, strict=True)
        for speaker in [cast[attribution.speaker] if attribution.speaker else None]
    ]


def _mentions(story: ParsedBook, cast: dict[Person, Character]) -> list[Mention]:
    tokens = story.tokens
    mentions = [
        Mention(
            chapter=tokens.chapter(mention.first),
            start=extent(tokens, mention)[0],
            end=extent(tokens, mention)[1],
            character_id=character.character_id,
            in_speech=tokens.quote[mention.first] != NARRATION,
        )
        for person, character in cast.items()
        for mention in person.mentions
    ]
    return sorted(mentions, key=lambda mention: mention.start)


def _narrations(story: ParsedBook, cast: dict[Person, Character]) -> Iterator[Narration]:
    told = zip(story.tokens.paragraphs, story.narrators, strict=True)
    for (chapter, narrator), group in groupby(told, lambda pair: (pair[0].chapter, pair[1])):
        if narrator:
            paragraphs = [paragraph for paragraph, _ in group]
            start, end = paragraphs[0].start, paragraphs[-1].end
            yield Narration(chapter=chapter, start=start, end=end, narrator=cast[narrator].name)
