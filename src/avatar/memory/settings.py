"""The AVATAR_ settings for memory, emotion and automatic reset."""

import os
from datetime import datetime, timedelta
from typing import Annotated, Literal

from pydantic import Field, ValidationError

from avatar.schemas.errors import AvatarError
from avatar.schemas.record import Record

Length = Annotated[float, Field(gt=0, le=1_000_000)]


class MemorySettings(Record):
    """Each is read from AVATAR_ and its name in capitals."""

    passing_days: Length = 3
    emotion_half_life_hours: Length = 6
    emotion_model: Literal["plutchik", "circumplex"] = "plutchik"
    reset: Literal["none", "idle", "daily", "both"] = "none"
    reset_idle_minutes: Length = 240
    reset_hour: Annotated[int, Field(ge=0, le=23)] = 4

    @classmethod
    def from_environment(cls) -> "MemorySettings":
        given = {name: os.environ.get(f"AVATAR_{name.upper()}", "").strip() for name in cls.model_fields}
        try:
            return cls.model_validate({name: value.lower() for name, value in given.items() if value})
        except ValidationError as error:
            fault = error.errors()[0]
            name = str(fault["loc"][0])
            raise AvatarError(
                f"AVATAR_{name.upper()} cannot be {given[name]!r}. {fault['msg']}. Change it or unset it."
            ) from error

    def resets(self, last_active: datetime, now: datetime) -> bool:
        """Whether a conversation has lapsed. The daily hour is on the clock that `now` is read from."""
        idle = now - last_active >= timedelta(minutes=self.reset_idle_minutes)
        dawn = now.replace(hour=self.reset_hour, minute=0, second=0, microsecond=0)
        daily = last_active < (dawn if dawn <= now else dawn - timedelta(days=1))
        return {"none": False, "idle": idle, "daily": daily, "both": idle or daily}[self.reset]
