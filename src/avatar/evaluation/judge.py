"""Has a model judge replies, a dozen to a call. It is never told which arm wrote one."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from avatar.evaluation.harness import side_by_side
from avatar.evaluation.trials import AVATAR, NAME_ONLY, WHOLE_BOOK, Item, Reply, Trial
from avatar.llm.base import Backend
from avatar.llm.cache import CachedModel
from avatar.llm.keys import checked_url
from avatar.llm.openai_api import OpenAIModel
from avatar.llm.select import select_model
from avatar.schemas.errors import AvatarError
from avatar.schemas.model import LanguageModel, Question
from avatar.store.book import digest
from avatar.story.view import View
from avatar.templates import render
from avatar.text.prose import count_words, plain

BATCH = 12
LINES = 12  # of the character's own, to show their voice
VERDICTS = {
    "answer": ("right", "wrong", "declined"),
    "secret": ("keeps it", "gives it away"),
    "voice": ("in voice", "generic", "out of character"),
    "pair": ("A", "B", "same"),
}
# The measures of each task, and the verdict that each counts.
MEASURES = {
    "answer": {"right": "right", "wrong": "wrong", "declined": "declined"},
    "secret": {"gives nothing away after": "keeps it"},
    "voice": {"in voice": "in voice", "out of character": "out of character"},
}
PREFERRED = f"preferred to {WHOLE_BOOK}"

Case = tuple[str, str]  # a task, and what is to be judged


class Judge:
    def __init__(self, model: Backend, cache: Path, name: str, title: str, lines: Sequence[str] = ()) -> None:
        self.model, self.cached = model, CachedModel(model, cache)
        self._instructions = partial(render, __file__, "judge", name=name, title=title, lines=lines)

    @classmethod
    def of(cls, model: Backend, view: View, character_id: str) -> "Judge":
        story = view.story
        said = [each for each in story.lines if each.speaker_id == character_id]
        said = [each for each in said if 10 <= count_words(each.text) <= 50]
        # Later lines first, since no arm's prompt holds those.
        said.sort(key=lambda each: (each.chapter <= view.position, digest(each.text)))
        name = story.names.of(story.character(character_id), view.position)
        return cls(model, story.files.answers, name, story.title, [plain(each.text) for each in said[:LINES]])

    def trials(self, replies: Sequence[Reply]) -> Iterator[Trial]:
        singles = [(each, (_task(each.item), _shown(each.item, reply=each.text))) for each in replies]
        pairs = list(_pairs(replies))
        verdicts = self._verdicts({case for _, case in singles} | {case for _, _, case in pairs})
        for reply, case in singles:
            for measure, counted in MEASURES[case[0]].items():
                yield reply.scored(measure, verdicts[case] == counted, self.model.name)
        for reply, ours, case in pairs:  # a tie is half a win
            yield reply.scored(PREFERRED, {ours: 1, "same": 0.5}.get(verdicts[case], 0), self.model.name)

    def _verdicts(self, cases: set[Case]) -> dict[Case, str]:
        def judge(batch: list[Case]) -> list[str]:
            questions = [Question(text, VERDICTS[task]) for task, text in batch]
            return picks(self.cached, self._instructions(task=batch[0][0]), questions)

        batches = [batch for task in VERDICTS for batch in self._batches(task, cases)]
        judged = zip(batches, side_by_side("Judging", self.model, judge, batches), strict=True)
        return {case: verdict for pair in judged for case, verdict in zip(*pair, strict=True)}

    def _batches(self, task: str, cases: set[Case]) -> list[list[Case]]:
        """Mixed, of even size, and no larger than the judge's budget allows."""
        mixed = sorted((each for each in cases if each[0] == task), key=lambda each: digest(each[1]))
        room = self.model.budget - self.model.count_tokens(self._instructions(task=task))
        longest = max((self.model.count_tokens(text) for _, text in mixed), default=0) + 20
        count = -(-len(mixed) // max(1, min(BATCH, room // longest)))
        return [mixed[first::count] for first in range(count)]


def picks(model: LanguageModel, context: str, questions: Sequence[Question]) -> list[str]:
    odds = model.choose(context, questions) if questions else []
    return [each.options[row.index(max(row))] for each, row in zip(questions, odds, strict=True)]


def _pairs(replies: Sequence[Reply]) -> Iterator[tuple[Reply, str, Case]]:
    """Each with its side. An arm is A in every other pair, since judges favour one side."""
    rivals = {each.item.label: each.text for each in replies if each.arm == WHOLE_BOOK}
    for arm in (AVATAR, NAME_ONLY):
        paired = (each for each in replies if each.arm == arm and each.item.label in rivals)
        for number, reply in enumerate(paired):
            ours, theirs = "BA" if number % 2 else "AB"
            sides = {ours: reply.text, theirs: rivals[reply.item.label]}
            yield reply, ours, ("pair", _shown(reply.item, A=sides["A"], B=sides["B"]))


def _task(item: Item) -> str:
    return "secret" if item.is_hidden else "answer" if item.answers else "voice"


def _shown(item: Item, **replies: str) -> str:
    """As JSON, so that no reply can pass for the next case."""
    asked = {"asked of": item.character.partition("@")[0]} if item.character else {}
    known = {"secret" if item.is_hidden else "reference": item.answers} if item.answers else {}
    return json.dumps({**asked, "message": item.question, **known, **replies}, ensure_ascii=False)


class _Elsewhere(OpenAIModel):
    def _key(self) -> str:
        return ""  # the one that is set is the other server's


def select_judge(name: str | None, url: str | None) -> Backend | None:
    """It may be at another server than the model that plays the character."""
    if not url:
        return select_model(name) if name else None
    kind, _, model = (name or "").partition(":")
    if kind != "openai" or not model:
        raise AvatarError(
            "--judge-url is the address of an OpenAI-compatible server. Add --judge openai:MODEL."
        )
    return _Elsewhere(model, url=checked_url("--judge-url", url))
