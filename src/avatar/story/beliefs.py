"""Who knows of a scene, and what each takes the others to know."""

from collections.abc import Sequence
from typing import Literal

from avatar.schemas.story import Scene

Knowing = Literal["saw", "told", "unaware"]


def knows(scene: Scene, name: str) -> Knowing:
    if name in scene.present:
        return "saw"
    return "told" if any(telling.listener == name for telling in scene.told) else "unaware"


def believed_to_know(scenes: Sequence[Scene], scene: Scene, thinker: str, other: str) -> Knowing:
    """What `thinker` takes `other` to know of a scene. What was told behind their back does not count."""
    if knows(scene, thinker) == "unaware":
        return "unaware"
    if other in scene.present:
        return "saw"
    for telling in scene.told:
        witnesses = {telling.teller, telling.listener, *scenes[telling.scene].present}
        if other in (telling.listener, telling.teller) and thinker in witnesses:
            return "told"
    return "unaware"
