"""Compares workspaces, and makes variations of the sample story."""

from pathlib import Path

from avatar.store.revision import Revision

SAMPLE = Path(__file__).resolve().parents[2] / "data" / "sample" / "sample.txt"


def tables_of(home: Path) -> dict[str, bytes]:
    """Every file of every book but the manifests, which count the calls that each run made."""
    paths = [*home.glob("data/processed/*/*"), *home.glob("profiles/*/*")]
    return {str(path.relative_to(home)): path.read_bytes() for path in paths if path.name != "manifest.json"}


def another_story(word: str) -> bytes:
    """The sample under another title."""
    return (
        SAMPLE.read_bytes()
        .replace(b"Tongue", word.title().encode())
        .replace(b"TONGUE", word.upper().encode())
    )


def save_profile(files, profile):
    revision = Revision(files, files.manifest)
    revision.put_profile(profile)
    revision.save()


def save_table(files, record, rows):
    """Behind the manifest's back, as a user's own script would."""
    revision = Revision(files, files.manifest)
    revision.put_table(record, rows)
    revision.save()


def forget_step(files, step):
    revision = Revision(files, files.manifest)
    revision.forget(step)
    revision.save()
