"""USER.md: the user's lasting preferences, which every character reads."""

from collections.abc import Sequence

from avatar.console import warn
from avatar.files import replace_file
from avatar.schemas.user import Memory
from avatar.store.users.documents import Document, read_text
from avatar.store.users.folders import OWN_FILE
from avatar.store.users.memories import Memories, Scope
from avatar.store.users.secrets import contains_secret
from avatar.store.users.store import UserStore
from avatar.text.prose import fold

MOST_CHARACTERS = 1375
HEADING = "# About me"


class UserFile:
    def __init__(self, store: UserStore) -> None:
        self.memories = Memories(store)
        self.file = Document(store.folder / "USER.md", store.clock)

    def read(self, scope: Scope) -> str:
        """What a prompt may hold: nothing secret, twice, or told later in the book."""
        seen = {fold(each.text) for each in self.memories.hidden_preferences(scope)} | {"", fold(HEADING)}
        lines = []
        for line in self.file.read().split("\n"):
            if contains_secret(line):
                warn(f"A line of {self.file.path} looks like a secret, and was not used. Delete it there.")
            elif fold(line) not in seen:
                seen.add(fold(line))
                lines.append(line)
        text = "\n".join(lines)
        if len(text) <= MOST_CHARACTERS:
            return text
        warn(f"Only the first {MOST_CHARACTERS:,} characters of {self.file.path} are used. Shorten it.")
        return text[: MOST_CHARACTERS + 1].rpartition("\n")[0] or text[:MOST_CHARACTERS]

    def merge(self, added: Sequence[Memory], removed: Sequence[Memory] = ()) -> None:
        """When the file is full our oldest lines make way. The user's own never do."""
        wanted = [each.text for each in added if each.kind == "preference" and each not in removed]
        if not wanted and not (removed and self.file.path.exists()):
            return
        with self.file.locked():
            before = self.file.read().splitlines()
            lines = _without(before, removed)
            for text in wanted:
                if fold(text) not in map(fold, lines):
                    lines = self._with(lines or [HEADING, ""], f"- {text}")
            if lines != before:
                self.file.write(_joined(lines))

    def purge(self, erased: Sequence[Memory]) -> None:
        """Takes the lines out of the backups too, or they would not be gone."""
        self.merge([], erased)
        for backup in self.file.backups():
            lines = read_text(backup).splitlines()
            if (kept := _without(lines, erased)) != lines:
                replace_file(backup, _joined(kept))
                backup.chmod(OWN_FILE)

    def _with(self, lines: list[str], new: str) -> list[str]:
        ours = {fold(each.text) for each in self.memories.preferences() if not each.pinned}
        movable = [line for line in lines if fold(line) in ours]
        kept = [*lines, new]
        while len(_joined(kept)) > MOST_CHARACTERS and movable:
            kept.remove(movable.pop(0))
        if len(_joined(kept)) <= MOST_CHARACTERS:
            return kept
        warn(f"{self.file.path} is full, so a preference was kept as a memory only. Shorten the file.")
        return lines


def notes_without(notes: str, memories: Sequence[Memory]) -> str:
    return "\n".join(_without(notes.split("\n"), memories))


def _without(lines: list[str], memories: Sequence[Memory]) -> list[str]:
    gone = {fold(each.text) for each in memories}
    return [line for line in lines if fold(line) not in gone]


def _joined(lines: list[str]) -> str:
    return "\n".join(lines) + "\n"
