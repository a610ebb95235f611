"""A model's verdicts on a book's doubtful headings, as they are kept."""

from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from avatar.files import replace_file
from avatar.schemas.book import Verdict
from avatar.schemas.errors import AvatarError
from avatar.store.book import BookFiles

VERDICTS = TypeAdapter(dict[str, Verdict])


def saved_verdicts(files: BookFiles) -> dict[str, Verdict]:
    try:
        return VERDICTS.validate_json(_path(files).read_bytes())
    except FileNotFoundError:
        return {}
    except ValidationError as error:
        raise AvatarError(
            f"{_path(files)} is damaged. Delete it, and the rules will divide the book.", path=_path(files)
        ) from error


def save_verdicts(files: BookFiles, verdicts: dict[str, Verdict]) -> None:
    replace_file(_path(files), VERDICTS.dump_json(verdicts, indent=1).decode())


def _path(files: BookFiles) -> Path:
    return files.answers / "headings.json"
