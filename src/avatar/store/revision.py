"""A change to a book's files, which reaches the disk whole or not at all."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from avatar.files import replace_files
from avatar.schemas.manifest import FORMAT_VERSION, Manifest, Step
from avatar.schemas.profile import Profile
from avatar.schemas.tables import RuleRow, SnapshotRow, as_parquet
from avatar.store.book import BookFiles, digest


class Revision:
    def __init__(self, files: BookFiles, manifest: Manifest) -> None:
        self.files, self.manifest = files, manifest
        self.steps = dict(manifest.steps)
        self.contents: dict[Path, bytes] = {}

    def put_text(self, text: str) -> None:
        self.contents[self.files.folder / "text.txt"] = text.encode()

    def put_table(self, record: type[BaseModel], rows: Sequence[BaseModel]) -> None:
        self.contents[self.files.table_path(record)] = as_parquet(record, rows)

    def put_profile(self, profile: Profile) -> None:
        path = self.files.profile_path(profile.character_id)
        self.contents[path] = (profile.model_dump_json(indent=2) + "\n").encode()

    def put_arc_tables(self, profiles: Sequence[Profile]) -> dict[str, int]:
        """Everyone's snapshots and rules. Returns how many there are."""
        snapshots = [
            SnapshotRow(character_id=p.character_id, **dict(s)) for p in profiles for s in p.snapshots
        ]
        rules = [RuleRow(character_id=p.character_id, **dict(rule)) for p in profiles for rule in p.rules]
        self.put_table(SnapshotRow, snapshots)
        self.put_table(RuleRow, rules)
        return {"snapshots": len(snapshots), "rules": len(rules)}

    def forget(self, *steps: str) -> None:
        self.steps = {name: step for name, step in self.steps.items() if name not in steps}

    def finish(
        self, step: str, fingerprint: str, inputs: Sequence[str], outputs: Sequence[str], **facts: object
    ) -> None:
        """Mark a step done. Its outputs must have been put."""
        put = {
            path.name: content for path, content in self.contents.items() if path.parent == self.files.folder
        }
        read = self.files.hashes(inputs) | {name: digest(put[name]) for name in inputs if name in put}
        hashes = {"inputs": read, "outputs": {name: digest(put[name]) for name in outputs}}
        self.steps[step] = Step.model_validate({"fingerprint": fingerprint, **hashes, **facts})

    def save(self) -> None:
        """The manifest goes last, so a run that is killed on the way does the step again."""
        changes = {"steps": self.steps, "format_version": FORMAT_VERSION}
        manifest = self.manifest.model_copy(update=changes).model_dump_json(indent=2) + "\n"
        replace_files({**self.contents, self.files.folder / "manifest.json": manifest})
