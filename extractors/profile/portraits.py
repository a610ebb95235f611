"""Has a model draw a character from their own lines and notes, at a few points in the story."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise
from typing import Any

from avatar.extractors.annotated_book import AnnotatedBook
from avatar.extractors.profile.answers import Answer, BriefAnswer
from avatar.schemas.dialogue import Character
from avatar.schemas.model import LanguageModel, Message, Request, is_capable, reading_budget
from avatar.schemas.notes import Note
from avatar.schemas.reading import Portrait
from avatar.schemas.record import Span
from avatar.templates import render
from avatar.text.language import other_language
from avatar.text.prose import any_of, plain, straight_quotes

LEAST_PASSAGES = 5
GROWTH = 4  # times as much to go on, before another portrait is worth drawing
MOST_PORTRAITS = 3
BOOK_SHARE, LEAST_TOKENS, BRIEF_TOKENS = 0.085, 2400, 1400  # of passages in one prompt
SPEECH_WORDS, HEARD_WORDS = range(6, 90), 30
DEED_WORDS = range(9, 60)
SHARES = {"deed": 0.2, "note": 0.4, "speech": 1.0}  # each of the room that is still left
NEAR = 400  # characters between a remark and its answer
ANSWER_TOKENS, BRIEF_ANSWER_TOKENS = 5000, 400

_FIRST_PERSON = any_of("I, me, my")


@dataclass(frozen=True)
class Passage:
    span: Span
    shown: str
    kind: str


class PortraitWriter:
    def __init__(
        self, annotated: AnnotatedBook, notes: Sequence[Note], character: Character, model: LanguageModel
    ) -> None:
        self.annotated, self.character, self.model = annotated, character, model
        self.is_brief = not is_capable(model)
        # The character is given their portrait, so it must rest on nothing that they do not know.
        own = [
            Passage(note.evidence, note.text, "note")
            for note in notes
            if character.name in note.people
            and note.known_to(character.name, note.evidence.chapter) != "unaware"
        ]
        self.passages = sorted([*own, *self._speeches(), *self._deeds()], key=lambda each: each.span.start)
        share = max(LEAST_TOKENS, BOOK_SHARE * model.count_tokens(annotated.text))
        self.room = min(BRIEF_TOKENS if self.is_brief else share, 0.7 * reading_budget(model))

    def chapters(self, through: int) -> list[int]:
        """Where to draw them: as early as can be, as they become much better known, and at the last."""
        counts = Counter(each.span.chapter for each in self.passages if each.span.chapter <= through)
        totals = dict(zip(counts, accumulate(counts.values()), strict=True))
        enough = [chapter for chapter, total in totals.items() if total >= LEAST_PASSAGES]
        if not enough:
            return []
        first, last = enough[0], enough[-1]
        steps = min(MOST_PORTRAITS - 1, 1 + (totals[last] >= GROWTH**1.5 * totals[first]))
        growth = (totals[last] / totals[first]) ** (1 / steps)
        between = (next(c for c in enough if totals[c] >= totals[first] * growth**n) for n in range(1, steps))
        return sorted({first, *between, last})

    def request(self, chapter: int) -> tuple[Request[Any], list[Passage]]:
        passages = self._chosen([each for each in self.passages if each.span.chapter <= chapter])
        name = self.annotated.names.of(self.character, chapter)
        prompt = straight_quotes(render(__file__, "passages", name=name, chapter=chapter, passages=passages))
        language = other_language(self.annotated.book.language)
        system = render(__file__, "brief_portrait" if self.is_brief else "portrait", language=language)
        messages = [Message("system", system), Message("user", prompt)]
        if self.is_brief:
            return Request(messages, BriefAnswer, BRIEF_ANSWER_TOKENS), passages
        return Request(messages, Answer, ANSWER_TOKENS), passages

    def draw(self, chapters: Sequence[int]) -> Iterator[Portrait[Span] | None]:
        """Each as it is finished. None stands for an answer that cannot be used."""
        asked = [self.request(chapter) for chapter in chapters]
        for number, answer in self.model.generate_json_each([request for request, _ in asked]):
            whole = answer.in_full() if isinstance(answer, BriefAnswer) else answer
            yield self._anchored(whole, asked[number][1], chapters[number]) if whole else None

    def _anchored(self, answer: Answer, passages: Sequence[Passage], chapter: int) -> Portrait[Span]:
        names, dropped = self.annotated.names.by_word(), Counter[str]()
        parts: dict[str, list[dict[str, Any]]] = {}
        for part, findings in answer.model_dump().items():
            for finding in findings:
                numbers = dict.fromkeys(finding.pop("passages"))
                cited = [passages[n - 1] for n in numbers if 0 < n <= len(passages)]
                if not cited:
                    dropped["it cites no passage"] += 1
                elif names.later_people(" ".join(map(str, finding.values())), chapter):
                    dropped["names someone whom the book has not brought in"] += 1
                else:
                    spans = (Span(chapter=p.span.chapter, start=p.span.start, end=p.span.end) for p in cited)
                    evidence = [{"quote": span} for span in spans]
                    parts.setdefault(part, []).append(finding | {"evidence": evidence})
        who = {"id": min(self.character.reading_ids, default=""), "name": self.character.name}
        stamp = {"chapter": chapter, "model": self.model.name, "is_brief": self.is_brief, "dropped": dropped}
        return Portrait[Span].model_validate(who | stamp | parts)

    def _speeches(self) -> Iterator[Passage]:
        """Each turn of theirs, or its opening, after the end of the remark that it answers."""
        annotated, me = self.annotated, self.character.character_id
        for before, turn in pairwise([[], *annotated.turns]):
            lengths = list(accumulate(each.length for each in turn))
            if turn[0].owner != me or lengths[-1] < SPEECH_WORDS.start:
                continue
            said = [s for s, total in zip(turn, lengths, strict=True) if total < SPEECH_WORDS.stop]
            said = said or turn[:1]
            chapter, scene = turn[0].chapter, annotated.scene_at(turn[0])
            heard = [
                each
                for each in before[-1:]
                if each.owner != me and each.scene == scene.scene and turn[0].start - each.end < NEAR
                if each.length <= HEARD_WORDS and not scene.hides(each.start, each.end, self.character.name)
            ]
            shown = []
            for owner, run in groupby([*heard, *said], lambda each: each.owner):
                name = annotated.name(owner, chapter) if owner else "Someone"
                shown.append(f'{name}: "{plain(" ".join(each.text for each in run))}"')
            span = Span(chapter=chapter, start=(heard or said)[0].start, end=said[-1].end)
            yield Passage(span, " / ".join(shown), "speech")

    def _deeds(self) -> Iterator[Passage]:
        """The narration that names them as its subject, which has the small habits that notes pass over."""
        me = self.character
        for each in self.annotated.told_of(me):
            scene = self.annotated.scenes[each.scene]
            is_open = not scene.hides(each.start, each.end, me.name)
            may_be_thought = self.annotated.book.language != "en" or _FIRST_PERSON.search(each.text)
            is_seen = scene.narrator and not may_be_thought
            is_theirs = me.character_id in each.named and me.name in scene.present
            if is_theirs and each.length in DEED_WORDS and (is_open or is_seen):
                yield Passage(each, plain(each.text), "deed")

    def _chosen(self, passages: Sequence[Passage]) -> list[Passage]:
        """As many as fit, evenly through the story."""
        chosen, room = [], self.room
        for kind, most in SHARES.items():
            group = [each for each in passages if each.kind == kind]
            sizes = [self.model.count_tokens(each.shown) + 2 for each in group]
            share, credit = min(1, most * room / max(sum(sizes), 1)), 0.0
            for passage, size in zip(group, sizes, strict=True):
                credit += share * size
                if credit > 0 and size <= room:
                    chosen.append(passage)
                    credit, room = credit - size, room - size
        return sorted(chosen, key=lambda each: each.span.start)
