"""Groups quotations into turns, each of which has one speaker."""

from dataclasses import dataclass, field

from avatar.extractors.dialogue import lexicon as lex
from avatar.extractors.dialogue.references import Finder, Reference
from avatar.extractors.dialogue.tags import Tag, signature, tag_after, tag_before, tag_of_label
from avatar.extractors.dialogue.tokens import Tokens

LONGEST_PAUSE = 60  # tokens of narration inside one turn
TAG_RANK = {"name": 0, "narrator": 0, "description": 1, "pronoun": 2}


@dataclass(slots=True)
class SpeechTurn:
    quotes: list[int]
    first: int  # tokens
    stop: int
    tags: list[Tag] = field(default_factory=list)
    calls: list[Reference] = field(default_factory=list)  # forms of address
    own_names: list[Reference] = field(default_factory=list)  # "My name is Ada"

    @property
    def tag(self) -> Tag | None:
        """The tag that says most."""
        return min(self.tags, key=lambda t: (t.place == "loose", TAG_RANK[t.subject.kind]), default=None)

    @property
    def sure_tag(self) -> Tag | None:
        return tag if (tag := self.tag) and tag.place != "loose" else None


def find_turns(tokens: Tokens, references: list[Reference]) -> list[SpeechTurn]:
    finder = Finder(references)
    turns: list[SpeechTurn] = []
    used = None
    for index, quoted in enumerate(tokens.quote_ranges):
        before, after = tag_before(tokens, finder, quoted), tag_after(tokens, finder, quoted)
        if before and used and before.subject is used.subject:
            before = None
        if before and before.place == "loose" and used and _same_sentence(tokens, used, quoted):
            before = None
        tags = [tag for tag in (after, before) if tag]
        if tokens.quotes[index].label:
            tags = [tag for tag in [tag_of_label(tokens, finder, quoted)] if tag]
        if not turns or not _goes_on(tokens, turns[-1], index, tags):
            turns.append(SpeechTurn([], quoted.start, quoted.stop))
        elif len(turns[-1].quotes) > 1 and tokens.quotes[index - 1].runs_on:
            tags += filter(None, [signature(tokens, finder, quoted)])
        turn = turns[-1]
        turn.quotes.append(index)
        turn.stop = quoted.stop
        turn.tags += tags[: max(0, 6 - len(turn.tags))]
        spoken = finder.within(quoted.start, quoted.stop)
        turn.calls += [found for found in spoken if found.role == "address"]
        turn.own_names += [found for found in spoken if found.role == "self"]
        used = after
    return turns


def _same_sentence(tokens: Tokens, tag: Tag, quoted: range) -> bool:
    return tokens.sentence[tag.subject.first] == tokens.sentence[quoted.start - 2]


def _goes_on(tokens: Tokens, turn: SpeechTurn, index: int, tags: list[Tag]) -> bool:
    """Whether this quotation is more of the same speech."""
    previous, quote = tokens.quotes[index - 1], tokens.quotes[index]
    pause = tokens.quote_ranges[index].start - turn.stop
    if quote.paragraph != previous.paragraph:
        same_chapter = tokens.chapter(turn.first) == tokens.chapter(turn.stop + pause)
        joined = previous.runs_on and pause <= 1 and same_chapter
        return joined and not any(_differ(old, new) for old in turn.tags for new in tags)
    if quote.label:
        return True
    if pause > LONGEST_PAUSE:
        return False
    for tag in tags:
        if tag.verb in lex.REPLY_VERBS and pause > 1 and turn.tags:
            return False
        if any(_differ(old, tag) for old in turn.tags):
            return False
        if not turn.tags and (tag.place != "after" or pause > 20) and tag.verb not in lex.GOING_ON_VERBS:
            return False
    return True


def _differ(old: Tag, new: Tag) -> bool:
    one, other = old.subject, new.subject
    if "narrator" in (one.kind, other.kind):
        return one.kind != other.kind
    if lex.clash(one.gender, other.gender):
        return True
    if other.kind == "pronoun" or new.verb in lex.GOING_ON_VERBS:
        return False
    return one.name != other.name
