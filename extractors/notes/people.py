"""Finds the cast in a sentence that a model wrote."""

import re
from collections import defaultdict
from collections.abc import Collection

from avatar.extractors.annotated_book import AnnotatedBook
from avatar.extractors.spans import around, within
from avatar.schemas.dialogue import Character
from avatar.schemas.notes import Note
from avatar.schemas.record import Span
from avatar.text.prose import straight_quotes

_COUPLE = re.compile(r"\b(Mr\.?) and (Mrs\.?) ([A-Z]\w+)")
_KIN = r" (?:family|household|sisters|brothers|girls|daughters)\b"  # "the Hale family" is not Mr. Hale
MARK = re.compile(r"<([^<> ]+)>")


class People:
    def __init__(self, annotated: AnnotatedBook) -> None:
        self.annotated = annotated
        self.owners: dict[str, list[tuple[int, Character]]] = defaultdict(list)
        for character in annotated.cast.values():
            # In a note, "a young girl" describes someone else.
            for alias in (each for each in character.aliases if not re.match(r"(?!the )[a-z]", each.text)):
                spelling = straight_quotes(alias.text)
                for each in {spelling, spelling[:1].upper() + spelling[1:]}:
                    self.owners[each].append((alias.first_chapter, character))
            if character.name not in self.owners:
                self.owners[character.name].append((character.first_chapter, character))
        names = sorted(self.owners, key=len, reverse=True)
        self.pattern = re.compile(rf"\b(?:{'|'.join(map(re.escape, names)) or '(?!)'})(?!\w|{_KIN})")

    def around(self, passage: Span) -> set[str]:
        """The ids of those who are named in a passage, speak in it, or are in its scene."""
        dialogue, scene = self.annotated.dialogue, around(self.annotated.scenes, passage.start)
        return {
            *(each.character_id for each in within(dialogue.mentions, passage.start, passage.end)),
            *(each.speaker_id or "" for each in within(dialogue.lines, passage.start, passage.end)),
            *(self.annotated.ids[name] for name in (scene.present if scene else [])),
        } - {""}

    def marked_note(self, note: Note) -> str:
        return self.marked(
            note.text, note.evidence.chapter, {self.annotated.ids[name] for name in note.people}
        )

    def marked_on(self, text: str, passage: Span) -> str:
        """A name that several bear means whom it means in the passage."""
        mentions = within(self.annotated.dialogue.mentions, passage.start, passage.end)
        called = {(self.annotated.text[each.start : each.end], each.character_id) for each in mentions}
        return self.marked(text, passage.chapter, self.around(passage), called)

    def marked(
        self, text: str, chapter: int, near: set[str], called: Collection[tuple[str, str]] = ()
    ) -> str:
        """With `<id>` for each name that the book has given by a chapter. Those `near` come first."""

        def mark(found: re.Match[str]) -> str:
            known = [each for since, each in self.owners[found[0]] if since <= chapter]
            # "The doctor" is somebody else in another scene.
            known = [each for each in known if each.character_id in near or not each.name.islower()]
            known = [each for each in known if (found[0], each.character_id) in called] or known
            best = max(known, key=lambda each: (each.character_id in near, each.lines), default=None)
            return f"<{best.character_id}>" if best else found[0]

        text = straight_quotes(text).replace("<", "(").replace(">", ")")
        return self.pattern.sub(mark, _COUPLE.sub(r"\1 \3 and \2 \3", text))


def ids_in(marked: str) -> list[str]:
    return list(dict.fromkeys(MARK.findall(marked)))


def masked(marked: str) -> str:
    """With stock names, since real ones would outweigh the rest of a sentence in its embedding."""
    order = ids_in(marked)
    return MARK.sub(lambda found: "Ada" if found[1] == order[0] else "Owen", marked)
