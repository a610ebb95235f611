"""SOUL.md: the generated portrait of a character at a position, with the user's edits."""

import re

from avatar.memory.soul_edits import Draft
from avatar.schemas.errors import AvatarError
from avatar.schemas.user import Who
from avatar.store.book import digest
from avatar.store.users.documents import Document, tidied
from avatar.store.users.folders import folder_name
from avatar.store.users.places import Places
from avatar.store.users.store import OF_CHARACTER, UserStore, keys

# The mark names the draft that the file began as, and so stays right in a restored backup.
FOOTER = "<!-- Edit freely, but keep this line. Draft {mark} -->"
_FOOTER = re.compile(r"<!--[^<>]{0,80}?\b([0-9a-f]{32})\s*-->", re.IGNORECASE)


def soul_file(store: UserStore, who: Who) -> Document:
    """After a merge, the file of a former id serves until there is one of the character's own."""
    book = store.folder / "souls" / folder_name(who.book or "no_book")
    paths = [book / folder_name(each) / "SOUL.md" for each in (who.character_id, *who.former_ids)]
    return Document(next((path for path in paths if path.exists()), paths[0]), store.clock)


def soul_files(store: UserStore, book: str | None = None) -> list[Document]:
    folders = sorted(store.folder.glob(f"souls/{folder_name(book) if book else '*'}/*/"))
    return [Document(folder / "SOUL.md", store.clock) for folder in folders]


def read_soul(store: UserStore, who: Who, generated: str, places: Places, position: int) -> str:
    """Brings the file to this position and returns its text. Deleting the file drops the edits."""
    file = soul_file(store, who)
    with file.locked():
        saved = file.read()
        text = tidied(_FOOTER.sub("", saved))
        origin = _origin(store, who, saved, file) or Draft(generated="", place="")
        draft = origin.edited(text).moved(tidied(generated), places, position)
        if text and (draft.generated, draft.place) == (origin.generated, origin.place):
            return text
        content = draft.model_dump_json()
        mark = digest(content)
        store.db.write("REPLACE INTO souls VALUES (?, ?, ?, ?)", mark, who.book, who.character_id, content)
        file.write(f"{draft.text()}\n\n{FOOTER.format(mark=mark)}\n")
        return draft.text()


def _origin(store: UserStore, who: Who, saved: str, file: Document) -> Draft | None:
    if not saved:
        return None
    if marked := _FOOTER.search(saved):
        rows = store.db.read("SELECT draft FROM souls WHERE mark = ?", marked[1].lower())
        if not rows:
            raise AvatarError(
                f"{file.path} was made for another user or workspace, so your edits cannot be told from "
                "the generated text. Delete its last line to keep it all as your own, or delete the file.",
                path=file.path,
            )
    else:
        sql = f"SELECT draft FROM souls WHERE {OF_CHARACTER} ORDER BY rowid DESC LIMIT 1"
        rows = store.db.read(sql, *keys(who))
    return Draft.model_validate_json(rows[0]["draft"]) if rows else None
