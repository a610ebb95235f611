"""Tells a user's edits from generated text, and lays them over the text of another position."""

from itertools import pairwise

from pydantic import BaseModel

from avatar.store.users.places import Places
from avatar.store.users.terms import terms


class AddedLine(BaseModel, frozen=True):
    line: str
    above: list[str]  # the line that it followed, then its heading
    place: str  # where the user was when they wrote it
    borrowed: list[str]  # phrases that it shares with the generated text there


class Draft(BaseModel, frozen=True):
    """A generated text, and every edit made so far, whether or not it shows in that text."""

    generated: str
    place: str
    removed: list[str] = []
    added: list[AddedLine] = []
    waiting: list[AddedLine] = []  # those that are in this text already, or would give away a later chapter

    def text(self) -> str:
        lines = self.generated.split("\n")
        for addition in self.added:
            lines.insert(_slot(lines, addition.above), addition.line)
        kept = [line for line in lines if line not in self.removed]
        return "\n".join(line for above, line in pairwise(["", *kept]) if line or above).strip("\n")

    def edited(self, text: str) -> "Draft":
        """This draft, after the user has made its text into `text`."""
        lines, generated = text.split("\n"), self.generated.split("\n")
        removed = [line for line in dict.fromkeys([*self.removed, *generated]) if line and line not in lines]
        earlier = {each.line: each for each in self.added}
        ours = _phrases(self.generated).union(*(each.borrowed for each in self.added))
        added, previous, heading = [], "", ""
        for line in filter(None, lines):
            if line not in generated:
                new = AddedLine(line=line, above=[], place=self.place, borrowed=sorted(_phrases(line) & ours))
                added.append(earlier.get(line, new).model_copy(update={"above": [previous, heading]}))
            previous, heading = line, line if line.startswith("#") else heading
        return self.model_copy(update={"removed": removed, "added": added})

    def moved(self, generated: str, places: Places, position: int) -> "Draft":
        """A line reworded from a later position waits there, as it carries generated words."""
        here, lines = _phrases(generated), generated.split("\n")
        edits = [*self.added, *self.waiting]
        waiting = [
            each
            for each in edits
            if each.line in lines or (places.reached(each.place) > position and not here >= {*each.borrowed})
        ]
        added = [each for each in edits if each not in waiting]
        place = places.place(position)
        return Draft(generated=generated, place=place, removed=self.removed, added=added, waiting=waiting)


def _slot(lines: list[str], above: list[str]) -> int:
    """After the line that it followed; else at the end of its section, or of the text."""
    previous, heading = above
    if not previous or previous in lines:
        return lines.index(previous) + 1 if previous else 0
    start = lines.index(heading) + 1 if heading and heading in lines else len(lines)
    end = next((number for number in range(start, len(lines)) if lines[number].startswith("#")), len(lines))
    return end if lines[end - 1] else end - 1


def _phrases(text: str) -> set[str]:
    """Names, and pairs of telling words."""
    names = {term for word in text.split() if word.lstrip('*_"“(')[:1].isupper() for term in terms(word)}
    return names | {f"{one} {other}" for line in text.split("\n") for one, other in pairwise(terms(line))}
