"""Failures that the user can mend."""


class AvatarError(Exception):
    """An expected failure. The message gives the cause, then the fix."""


class DownloadError(AvatarError):
    """A book could not be fetched."""


class NoMirrorError(DownloadError):
    """No mirror answered at all."""


class ModelError(AvatarError):
    """A language model could not be reached, or gave nothing usable."""


class UnusableAnswerError(ModelError):
    """The model was reached, but refused or kept breaking the schema."""
