"""Failures that the user can mend."""

from pathlib import Path


class AvatarError(Exception):
    """An expected failure. The message gives the cause, then any fix that can be made without a terminal.

    `hint` is a fix that names a command, a flag or a setting. `path` is one that the message spells out.
    """

    def __init__(self, message: str = "", *, hint: str = "", path: Path | None = None) -> None:
        super().__init__(message)
        self.message, self.hint, self.path = message, hint, path

    def __str__(self) -> str:
        return f"{self.message} {self.hint}" if self.hint else self.message

    @property
    def plain(self) -> str:
        """For a page: no hint, and only the name of a file."""
        return self.message.replace(str(self.path), self.path.name) if self.path else self.message


class DownloadError(AvatarError):
    """A book could not be fetched."""


class NoMirrorError(DownloadError):
    """No mirror answered at all."""


class ModelError(AvatarError):
    """A language model could not be reached, or gave nothing usable."""


class UnusableAnswerError(ModelError):
    """The model was reached, but refused or kept breaking the schema."""


def plain_cause(error: AvatarError | OSError) -> str:
    if isinstance(error, AvatarError):
        return error.plain
    return f"A file could not be used ({error.strerror or 'no reason given'}). Check the free space."
