"""What one character feels toward one user, kept between conversations."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from avatar.memory import circumplex, emotion
from avatar.memory.emotion import Levels
from avatar.schemas.errors import AvatarError
from avatar.schemas.profile import EMOTIONS, Profile
from avatar.schemas.user import Who
from avatar.settings import Environment, environment
from avatar.store.users.store import OF_CHARACTER, UserStore, keys

HOUR = 3600


class Mood:
    """Only the swing away from the baseline is stored, so a later chapter's grief stays there.

    `profile` is the view at the position. Without one the baseline is neutral.
    """

    def __init__(
        self, store: UserStore, who: Who, profile: Profile | None = None, settings: Environment | None = None
    ) -> None:
        self.store = store
        self.who = who
        settings = settings or environment()
        self.half_life = settings.emotion_half_life_hours
        self.is_circumplex = settings.emotion_model == "circumplex"
        self.axes: Sequence[str] = (*EMOTIONS, *circumplex.AXES) if self.is_circumplex else EMOTIONS
        snapshot = profile.snapshots[-1] if profile and profile.snapshots else None
        self.baseline = emotion.baseline(profile.big_five if profile else None, snapshot)

    def levels(self) -> Levels:
        sql = f"SELECT at, swing FROM moods WHERE {OF_CHARACTER} ORDER BY at DESC, rowid DESC LIMIT 1"
        rows = self.store.db.read(sql, *keys(self.who))
        if not rows:
            return dict(self.baseline)
        swing = json.loads(rows[0]["swing"])
        then = emotion.clamped({axis: rest + swing[axis] for axis, rest in self.baseline.items()})
        half_lives = (self.store.now() - rows[0]["at"]) / HOUR / self.half_life
        return emotion.decayed(then, self.baseline, half_lives)

    def shown(self, levels: Levels) -> dict[str, float]:
        """In the model that AVATAR_EMOTION_MODEL names."""
        values = circumplex.position(levels) if self.is_circumplex else levels
        return {name: round(value, 4) for name, value in values.items()}

    def feel(self, deltas: Mapping[Any, float]) -> Levels:
        """With the circumplex, valence and arousal may be changed too."""
        given = emotion.checked(deltas, self.axes)
        changes = circumplex.as_changes(given) | {axis: given[axis] for axis in EMOTIONS if axis in given}
        with self.store.db.transaction():
            return self._save(emotion.changed(self.levels(), changes))

    def react(self, deltas: Levels) -> Levels:
        """To a message, with the inertia that a model's proposals need."""
        with self.store.db.transaction():
            return self.feel(emotion.tempered(self.levels(), deltas))

    def tick(self, hours: float = 1) -> Levels:
        """Let time pass, beyond what the clock has seen."""
        if not hours >= 0:
            raise AvatarError(f"{hours} hours cannot pass. Give 0 or more.")
        with self.store.db.transaction():
            return self._save(emotion.decayed(self.levels(), self.baseline, hours / self.half_life))

    def _save(self, levels: Levels) -> Levels:
        swing = {axis: levels[axis] - rest for axis, rest in self.baseline.items()}
        sql = "REPLACE INTO moods VALUES (?, ?, ?, ?)"
        self.store.db.write(sql, self.who.book, self.who.character_id, self.store.now(), swing)
        return levels
