"""The passages and notes from which a reader's question is answered."""

from collections.abc import Collection, Sequence

from avatar.schemas.dialogue import Character
from avatar.store.search import Search
from avatar.story.importance import chapter_weights, chief_notes
from avatar.story.retrieval import Retrieved, Retriever, within
from avatar.story.view import View
from avatar.text.prose import count_words

STRETCH = 60  # words in a row, at least, where the text must stand in for notes


def passages_for(
    view: View, search: Search, query: str, chapters: Collection[int], words: int, *, is_overview: bool
) -> list[Retrieved]:
    """In the story's order. `chapters`, if there are any, are the only ones looked at."""
    retriever = Retriever(view, search, None, chapters)
    people = view.mentioned(query)[:2]
    found = _overview(retriever, people, words) if is_overview else []
    found = found or retriever.find(query, words, people)
    return sorted(found, key=lambda each: each.source.start)


def _overview(retriever: Retriever, people: Sequence[Character], words: int) -> list[Retrieved]:
    """The chief notes on some people, or on everyone, and the last that was read inside a chapter."""
    view, notes = retriever.view, retriever.notes_after(0)
    if not notes and not people:
        return _spread(retriever, words)
    latest = retriever.latest(words // 3)
    latest = [
        each for each in latest if not people or any(one in people for one in view.mentioned(each.shown))
    ]
    own = [view.identities(each.name) for each in people]
    theirs = [each for each in notes if each.note and all(names & {*each.note.people} for names in own)]
    if not theirs:
        return []
    weights = chapter_weights(view, sorted({each.source.chapter for each in theirs}))
    ranks: dict[int, float] = {}
    for summary in (each for each in view.story.summaries if each.chapter in weights):
        of_chapter = [each.note for each in theirs if each.note and each.source.chapter == summary.chapter]
        for rank, note in enumerate(chief_notes(of_chapter, summary.summary, words), 1):
            is_theirs = any(note.is_about(name) for names in own for name in names)
            ranks[id(note)] = weights[summary.chapter] * (1 + is_theirs) / rank
    theirs.sort(key=lambda each: -ranks.get(id(each.note), 0))
    return [*within(theirs, words - sum(count_words(each.shown) for each in latest)), *latest]


def _spread(retriever: Retriever, words: int) -> list[Retrieved]:
    """Stretches from end to end."""
    if sum(each.words for each in retriever.snippets) <= words:
        return retriever.passages_after(0, words)
    snippets, count = retriever.snippets, max(1, min(words // STRETCH, 20))
    starts = [each.start for each in snippets[:: -(-len(snippets) // count) or 1]]
    runs = (each for start in starts for each in retriever.passages_after(start, words // count))
    return list({each.source.start: each for each in runs}.values())
