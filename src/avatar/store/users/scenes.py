"""Scenes and group chats. They are kept apart from turns, so that no character recalls them."""

import json
from collections.abc import Mapping
from datetime import datetime
from itertools import count
from typing import Any, NamedTuple

from avatar.schemas.errors import AvatarError
from avatar.schemas.record import Record
from avatar.store.users.folders import normal_name
from avatar.store.users.store import UserStore

_SCENES = """
SELECT scenes.*, count(*) AS lines, max(at) AS last_active
FROM scenes JOIN scene_lines ON scene = scenes.id GROUP BY scenes.id ORDER BY max(scene_lines.id) DESC
"""
_LINES = "SELECT id, at, speaker, text, details FROM scene_lines WHERE scene = ? ORDER BY id"


class Seat(NamedTuple):
    book: str
    character_id: str
    place: str  # see `Places`
    name: str


class SavedScene(Record):
    id: int = 0  # until its first line
    name: str
    seats: list[Seat]
    role: str  # whom the user plays
    setting: str
    lines: int = 0
    last_active: datetime | None = None

    @property
    def characters(self) -> list[str]:
        return [seat.name for seat in self.seats]

    def is_set_like(self, other: "SavedScene") -> bool:
        return (self.seats, self.role, self.setting) == (other.seats, other.role, other.setting)


class SceneLine(Record):
    id: int
    at: datetime
    speaker: int | None  # the number of their seat; None for the user
    text: str
    details: dict[str, Any]  # what lay behind a reply


class Scenes:
    def __init__(self, store: UserStore) -> None:
        self.store, self.db = store, store.db

    def all(self) -> list[SavedScene]:
        """The last played first."""
        return [SavedScene(**{**row, "seats": json.loads(row["seats"])}) for row in self.db.read(_SCENES)]

    def find(self, name: str) -> SavedScene | None:
        return next((each for each in self.all() if each.name == normal_name(name)), None)

    def get(self, name: str) -> SavedScene:
        if found := self.find(name):
            return found
        raise AvatarError(
            f"There is no scene called {name!r}.", hint="`avatar scenes list` shows their names."
        )

    def lines(self, scene: SavedScene) -> list[SceneLine]:
        rows = self.db.read(_LINES, scene.id)
        return [SceneLine(**{**row, "details": json.loads(row["details"])}) for row in rows]

    def free_name(self, name: str) -> str:
        taken = {row["name"] for row in self.db.read("SELECT name FROM scenes")}
        names = (f"{name}-{number}" if number > 1 else name for number in count(1))
        return next(each for each in names if each not in taken)

    def add(
        self, scene: SavedScene, speaker: int | None, text: str, details: Mapping[str, Any]
    ) -> SavedScene:
        """A scene is saved with its first line, and under another name if its own has been taken."""
        with self.db.transaction():
            if not self.db.read("SELECT 1 FROM scenes WHERE id = ?", scene.id):
                name = self.free_name(scene.name)
                sql = "INSERT INTO scenes (name, seats, role, setting) VALUES (?, ?, ?, ?)"
                number = self.db.write(sql, name, scene.seats, scene.role, scene.setting)
                scene = scene.model_copy(update={"id": number, "name": name})
            sql = "INSERT INTO scene_lines (scene, at, speaker, text, details) VALUES (?, ?, ?, ?, ?)"
            self.db.write(sql, scene.id, self.store.now(), speaker, text, dict(details))
        return scene

    def reword(self, line: SceneLine, text: str, details: Mapping[str, Any]) -> None:
        sql = "UPDATE scene_lines SET text = ?, details = ? WHERE id = ?"
        self.db.write(sql, text, dict(details), line.id)

    def erase(self, name: str) -> None:
        self._delete(self.get(name))
        self.db.wipe_deleted()

    def delete_book(self, book: str) -> None:
        """Every scene that has someone of this book."""
        for scene in self.all():
            if any(seat.book == book for seat in scene.seats):
                self._delete(scene)

    def _delete(self, scene: SavedScene) -> None:
        with self.db.transaction():
            self.db.write("DELETE FROM scene_lines WHERE scene = ?", scene.id)
            self.db.write("DELETE FROM scenes WHERE id = ?", scene.id)
