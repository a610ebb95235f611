"""Theory of mind: who knows of a scene, and who thinks that another does."""

from collections.abc import Iterator
from itertools import permutations

from avatar.console import track
from avatar.evaluation.bench import Bench
from avatar.evaluation.cues import verdict
from avatar.evaluation.knowledge import telling_sentence
from avatar.evaluation.trials import Trial
from avatar.extractors.wording import wording
from avatar.runtime.beliefs import believed_to_know
from avatar.runtime.recall import knows
from avatar.schemas.story import Scene
from avatar.text.prose import plain

PEOPLE = 8
ANSWER_WORDS = 16


def run(bench: Bench, size: int) -> Iterator[Trial]:
    """`size` questions of each order, half of them with the answer yes."""
    scenes = [each for each in bench.view.scenes if knows(each, bench.me.name) == "saw"]
    found: dict[tuple[str, bool], list[tuple[str, Scene]]] = {}
    for scene in bench.sample(scenes, len(scenes)):
        for kind, question in _questions(bench, scene).items():
            found.setdefault(kind, []).append((question, scene))
    cases = [(*kind, *case) for kind, listed in sorted(found.items()) for case in listed[: (size + 1) // 2]]
    for arm, ask in bench.arms.items():
        for order, right, question, scene in track(cases, f"Theory of mind, {arm}"):
            reply = ask(question, ANSWER_WORDS)
            source = f"{'yes' if right else 'no'}: chapter {scene.chapter}, {scene.start}-{scene.end}"
            score = verdict(reply) is right
            yield Trial(
                measure=order,
                arm=arm,
                item=question,
                score=score,
                asked=question,
                answer=reply,
                source=source,
            )


def _questions(bench: Bench, scene: Scene) -> dict[tuple[str, bool], str]:
    """One of each order and answer, about people whom the event's own words do not name."""
    view, event = bench.view, telling_sentence(bench, scene)
    if event is None:
        return {}
    met = [
        each.name
        for each in view.story.cast
        if each.first_chapter <= scene.chapter
        and each.character_id not in (bench.me.character_id, *event.named)
        and each.name[0].isupper()
    ][:PEOPLE]
    met = met[scene.scene % PEOPLE :] + met[: scene.scene % PEOPLE]
    shown, told, questions = view.shown_names, plain(event.text), {}
    for other in met:
        right = believed_to_know(view.scenes, scene, bench.me.name, other) != "unaware"
        questions["first order", right] = wording(
            __file__, "first_order", other=shown[other], event=told
        ).question
    for other, third in permutations(met, 2):
        if knows(scene, other) == "saw":
            right = believed_to_know(view.scenes, scene, other, third) != "unaware"
            asked = wording(__file__, "second_order", other=shown[other], third=shown[third], event=told)
            questions["second order", right] = asked.question
    return questions
