"""The AVATAR_ settings. Each is read from AVATAR_ and its name in capitals, and an empty one is unset."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from avatar.schemas.errors import AvatarError

Length = Annotated[float, Field(gt=0, le=1_000_000)]
Listed = Annotated[list[str], NoDecode, BeforeValidator(lambda given: given.replace(",", " ").split())]
ANY_CASE = BeforeValidator(lambda given: given.strip().lower())


class Environment(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="AVATAR_", env_ignore_empty=True, str_strip_whitespace=True, validate_default=False
    )

    home: str = "."
    cache: str = ""
    gutenberg_mirror: Listed = []
    chroma_url: str = ""
    dask_scheduler: str = ""

    llm: str = ""
    device: str = ""
    threads: NonNegativeInt = 0
    context_tokens: PositiveInt | None = None
    concurrency: PositiveInt | None = None
    silence_seconds: PositiveInt | None = None

    off: Listed = []
    passing_days: Length = 3
    emotion_half_life_hours: Length = 6
    emotion_model: Annotated[Literal["plutchik", "circumplex"], ANY_CASE] = "plutchik"
    reset: Annotated[Literal["none", "idle", "daily", "both"], ANY_CASE] = "none"
    reset_idle_minutes: Length = 240
    reset_hour: Annotated[int, Field(ge=0, le=23)] = 4


def environment() -> Environment:
    """Read afresh, since a program may change a setting between calls."""
    try:
        return Environment()
    except ValidationError as error:
        fault = error.errors()[0]
        name = f"AVATAR_{fault['loc'][0]}".upper()
        raise AvatarError(
            f"{name} cannot be {fault['input']!r}. {fault['msg']}. Change it or unset it."
        ) from None
