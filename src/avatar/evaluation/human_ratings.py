"""Blind pairs for human raters, and their sheets read back."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from avatar.console import track
from avatar.evaluation.harness import SCRIPTS, Harness
from avatar.evaluation.reference_answers import read_sheet
from avatar.evaluation.trials import AVATAR, NAME_ONLY, Trial
from avatar.files import replace_file
from avatar.inspection.spreadsheet import to_csv
from avatar.schemas.errors import AvatarError
from avatar.store.book import digest

CHOICE = "better (A, B or same)"
COLUMNS = ["pair", "character", "message", "A", "B", CHOICE]
MEASURE = "preferred by people"
POINTS = {"a": (1, 0), "b": (0, 1), "same": (0.5, 0.5)}


def write_sheet(harness: Harness, size: int, folder: Path) -> Path:
    """The key to each pair stays in the workspace, so the sheet can be handed on as it is."""
    messages, rows = SCRIPTS["voice"][:size], []
    avatar_first = harness.sample(messages, len(messages) // 2)
    for message in track(messages, "Pairs"):
        arms = [AVATAR, NAME_ONLY] if message in avatar_first else [NAME_ONLY, AVATAR]
        replies = [harness.ask(arm, message)[0] for arm in arms]
        pair = f"pair-{digest(repr((harness.subject, message)))[:12]}"
        replace_file(_key(harness, pair), " ".join(arm if arm == AVATAR else "baseline" for arm in arms))
        rows.append(dict(zip(COLUMNS, [pair, harness.profile.name, message, *replies, ""], strict=True)))
    path = folder / "pairs.csv"
    if path.is_file() and any(choice for _, choice in _rows(path)):
        raise AvatarError(f"{path} holds ratings. Move it away before making a new sheet.")
    replace_file(path, "\ufeff" + to_csv(COLUMNS, rows))  # without the mark, Excel misreads UTF-8
    return path


def read_sheets(harness: Harness, sheets: Sequence[Path]) -> Iterator[Trial]:
    """A row that is left empty counts for nothing."""
    for sheet in dict.fromkeys(each.resolve() for each in sheets):
        rated = [(pair, choice) for pair, choice in _rows(sheet) if choice]
        if not rated:
            raise AvatarError(f"Nothing is rated in {sheet}. Fill in its last column with A, B or same.")
        for pair, choice in rated:
            if choice not in POINTS:
                raise AvatarError(f"{sheet} has {choice!r} for {pair}. Write A, B or same.")
            if not _key(harness, pair).is_file():
                raise AvatarError(
                    f"{pair} in {sheet} is not from this character and model. "
                    "Use the options that the sheet was made with."
                )
            arms = _key(harness, pair).read_text("utf-8").split()
            for arm, score in zip(arms, POINTS[choice], strict=True):
                yield Trial(
                    measure=MEASURE,
                    arm=arm if arm == AVATAR else NAME_ONLY,
                    item=f"{digest(str(sheet))[:8]} {pair}",
                    score=score,
                    answer=choice,
                    source=sheet.name,
                )


def _key(harness: Harness, pair: str) -> Path:
    name = digest(repr((harness.me.character_id, harness.model.name, pair)))
    return harness.files.evaluations / "keys" / name


def _rows(sheet: Path) -> list[tuple[str, str]]:
    """Only the pair and the choice are read, and both are ASCII, so any spreadsheet's encoding will do."""
    rows = read_sheet(sheet, ["pair", CHOICE])
    return [(row.get("pair", "").lower(), row.get(CHOICE.lower(), "").lower()) for row in rows]
