import numpy as np
import pytest

from avatar.schemas.dialogue import Alias, Character
from avatar.schemas.errors import AvatarError
from avatar.schemas.record import Span
from avatar.store import chroma
from avatar.store.cast import find_character
from avatar.store.index import VectorIndex
from avatar.store.workspace import Workspace

ROWS = 6000  # more than Chroma takes at once
VECTORS = np.random.default_rng(0).normal(size=(ROWS, 24)).astype(np.float32)
VECTORS /= np.linalg.norm(VECTORS, axis=1, keepdims=True)


class Lookup:
    name = "lookup"

    def __call__(self, texts, role="query"):
        return VECTORS[[int(text) for text in texts]]

    def pieces(self, text):
        return [text]


def test_every_row_is_indexed_and_the_true_neighbours_are_found():
    windows = [Span(chapter=1 + row // 1000, start=5 * row, end=5 * row + 4) for row in range(ROWS)]
    index = VectorIndex(
        Workspace.at().book("11"), Lookup(), "".join(f"{row:04} " for row in range(ROWS)), windows
    )
    index.build()
    with chroma.opened(index.book.vectordb) as client:
        assert client.get_collection(index.name).count() == ROWS
    assert index.nearest(str(ROWS - 1), 6, 1) == {ROWS - 1: pytest.approx(1, abs=1e-4)}
    for row in range(ROWS - 10, ROWS):  # the chapter filter, against exact search
        assert set(index.nearest(str(row), 3, 10)) == set(np.argsort(-VECTORS[:3000] @ VECTORS[row])[:10])


def test_a_shared_surname_is_ambiguous():
    cast = [
        Character(
            character_id=name,
            name=name,
            aliases=[Alias(text=name, first_chapter=1)],
            gender="unknown",
            first_chapter=1,
            lines=9,
            is_narrator=False,
        )
        for name in ("Mr. Hale", "Mrs. Hale")
    ]
    assert find_character("mrs hale", cast).name == "Mrs. Hale"
    with pytest.raises(AvatarError, match=r"Mr\. Hale, Mrs\. Hale"):
        find_character("Hale", cast)
