"""If-then rules, found in pairs of what was said to a character and how they answered."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from avatar.extractors.annotated_book import AnnotatedBook, Sentence
from avatar.extractors.judge import Judge
from avatar.extractors.profile.subject import Embed
from avatar.extractors.questions import question_template
from avatar.schemas.model import Question
from avatar.schemas.profile import Rule
from avatar.schemas.story import Evidence
from avatar.text.prose import plain
from avatar.text.triggers import ACTIONS, TRIGGERS, Trigger

LEAST_SCENES = 2
LEAST_LIKENESS = 0.25
CUE_WEIGHT = 4
LEAST_WORDS = 6  # in an answer; a bare assent shows nothing
MOST_WORDS = 40  # of each side of a pair


@dataclass(frozen=True)
class Exchange:
    heard: list[Sentence]
    answer: list[Sentence]
    with_tag: str  # the answer and the narration around it


def exchanges(annotated: AnnotatedBook, me: str) -> list[Exchange]:
    """The end of each speech made to the character, with the start of their answer."""
    return [
        Exchange(
            _opening(heard[::-1])[::-1],
            _opening(answer),
            annotated.text[heard[-1].end + 1 : _opening(answer)[-1].end + 60],
        )
        for heard, answer in pairwise(annotated.turns)
        if answer[0].owner == me
        and heard[-1].owner != me
        and heard[-1].scene == answer[0].scene
        and sum(each.length for each in answer) >= LEAST_WORDS
        and answer[0].start - heard[-1].end < 400
        and (me in heard[-1].listeners or not heard[-1].listeners)
    ]


def find_rules(pairs: Sequence[Exchange], judge: Judge | None, embed: Embed) -> list[Rule]:
    rules = []
    for key, trigger in TRIGGERS.items():
        examples = _examples(pairs, trigger, embed, 6 if judge else 15)
        if len(examples) < LEAST_SCENES:
            continue
        by_action: dict[str, list[Exchange]] = defaultdict(list)
        for example, action in zip(examples, _actions(judge, trigger, examples), strict=True):
            if action:
                by_action[action].append(example)
        usual = max(by_action, key=lambda action: len(by_action[action]), default="")
        if len(by_action[usual]) >= LEAST_SCENES:
            rules.append(_rule(key, usual, by_action[usual]))
    return sorted(rules, key=lambda rule: -rule.priority)


def _opening(sentences: Sequence[Sentence]) -> list[Sentence]:
    totals = np.cumsum([sentence.length for sentence in sentences])
    return list(sentences[: max(1, int(np.searchsorted(totals, MOST_WORDS, "right")))])


def _text(sentences: Sequence[Sentence]) -> str:
    return " ".join(plain(" ".join(each.text for each in sentences)).split()[: 2 * MOST_WORDS])


def _examples(pairs: Sequence[Exchange], trigger: Trigger, embed: Embed, most: int) -> list[Exchange]:
    """The clearest case of the trigger in each of up to `most` scenes."""
    cued = [pair for pair in pairs if trigger.cues.search(_text(pair.heard))]
    if not cued:
        return []
    vectors = embed([trigger.like, *(_text(pair.heard) for pair in cued)])
    likeness = vectors[1:] @ vectors[0]
    by_scene: dict[int, Exchange] = {}
    for index in np.argsort(-likeness, kind="stable"):
        if likeness[index] >= LEAST_LIKENESS:
            by_scene.setdefault(cued[index].answer[0].scene, cued[index])
    return list(by_scene.values())[:most]


def _actions(judge: Judge | None, trigger: Trigger, examples: Sequence[Exchange]) -> list[str | None]:
    """What the character does in each example, by the cues in their words and the model's reading."""
    actions = [ACTIONS[key] for key in trigger.actions]
    cued = np.array([[bool(action.cues.search(each.with_tag)) for action in actions] for each in examples])
    scores = cued.astype(float)
    if judge:
        options = tuple(action.described for action in actions)
        sides = [("...", "..."), *((_text(each.heard), _text(each.answer)) for each in examples)]
        asked = [
            question_template(__file__, "response", heard=heard, answer=answer) for heard, answer in sides
        ]
        blank, *odds = judge.odds([Question(each.question, options, each.opening) for each in asked])
        # The empty pair shows which option the model favours whatever is said.
        scores = (np.array(odds) + 0.05) / (np.array(blank) + 0.25)
        scores *= np.where(cued, CUE_WEIGHT, [not action.needs_cue for action in actions])
    return [trigger.actions[int(row.argmax())] if row.any() else None for row in scores]


def _rule(trigger_id: str, action_id: str, support: list[Exchange]) -> Rule:
    trigger = TRIGGERS[trigger_id]
    support = sorted(support, key=lambda each: each.answer[0].start)
    evidence = []
    for each in support[:4]:
        cue = next((one for one in each.heard if trigger.cues.search(one.text)), each.heard[-1])
        evidence += [cue.evidence, _gist(each.answer)]
    return Rule(
        trigger=trigger.when,
        action=ACTIONS[action_id].do,
        trigger_id=trigger_id,
        action_id=action_id,
        priority=min(10, trigger.urgency + len(support) // 3),
        from_chapter=support[LEAST_SCENES - 1].answer[0].chapter,
        support=len(support),
        support_chapters=[each.answer[0].chapter for each in support],
        evidence=evidence,
    )


def _gist(answer: Sequence[Sentence]) -> Evidence:
    """The longest sentence, since an answer often opens with a mere "Certainly"."""
    return max(answer, key=lambda each: each.length).evidence
