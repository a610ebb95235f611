"""What the notes of a chapter say. All of it comes from the view before that chapter."""

from bisect import bisect_left
from collections import defaultdict
from typing import NamedTuple

from avatar.schemas.dialogue import Character
from avatar.schemas.story import Fact
from avatar.story.recap import paragraphs, recap
from avatar.story.view import View
from avatar.story.whos_who import Entry, places_and_things, whats_what, whos_who
from avatar.text.name_forms import find_names
from avatar.text.roles import without_article

NOTE_WORDS = 60
RECAP_WORDS, RECAP_CHAPTERS = 140, 4


class Name(NamedTuple):
    start: int
    end: int
    entry: Entry


def previously(view: View) -> str:
    """Empty, unless the chapter just finished has been summarised."""
    if not any(each.chapter == view.position for each in view.story.summaries):
        return ""
    return "\n".join(paragraphs(recap(view, max(0, view.position - RECAP_CHAPTERS), RECAP_WORDS)))


def names_ahead(view: View) -> list[Name]:
    """Where the next chapter has a name that the reader already knows as one person's, place's or thing's."""
    story, chapter = view.story, view.story.chapters[view.position]
    bearers: dict[str, list[Character | Fact]] = defaultdict(list)
    for person in view.cast:
        for name in {alias.text for alias in person.aliases}:
            bearers[name].append(person)
    for fact in places_and_things(view):
        bearers[without_article(fact.subject, story.language)].append(fact)
    text, entries, found = story.text[chapter.start : chapter.end], dict[int, Entry](), []
    names = [
        each for each in bearers if not each.islower() and (story.language != "en" or each.split()[0] in text)
    ]
    for start, end, name in find_names(text, names, story.language, offset=chapter.start):
        meant, *namesakes = bearers[name]
        if not namesakes and _agrees(view, start, end, meant):
            if id(meant) not in entries:
                entries[id(meant)] = (
                    whats_what(view, meant, NOTE_WORDS)
                    if isinstance(meant, Fact)
                    else whos_who(view, meant, NOTE_WORDS)
                )
            found.append(Name(start, end, entries[id(meant)]))
    return found


def _agrees(view: View, start: int, end: int, meant: Character | Fact) -> bool:
    """The mentions were found with the whole book in sight. They may rule a link out, and never make one."""
    mentions = view.story.mentions
    at = bisect_left(mentions, end, key=lambda each: each.start) - 1
    mention = mentions[at] if at >= 0 and mentions[at].end > start else None
    if mention is None or isinstance(meant, Fact):
        return mention is None and isinstance(meant, Fact)
    return (
        view.shown_names.get(view.story.character(mention.character_id).name) == meant.name
        and start <= mention.start
        and mention.end <= end
    )
