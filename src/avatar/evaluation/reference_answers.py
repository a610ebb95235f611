"""Questions from a file, scored against their reference answers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from avatar.console import track
from avatar.evaluation.entailment import disclaims
from avatar.evaluation.harness import Harness
from avatar.evaluation.sheets import read_sheet
from avatar.evaluation.trials import Trial
from avatar.schemas.errors import AvatarError
from avatar.text.prose import stems

REPLY_WORDS = 60


@dataclass(frozen=True)
class Item:
    question: str
    answers: list[str]
    chapter: int  # the one that first tells the answer; 0 if it is not given

    def is_answered_by(self, reply: str) -> bool:
        """Whether it holds half of the words that an answer adds to the question."""
        keys = ({*stems(answer)} - {*stems(self.question)} for answer in self.answers)
        return any(key and 2 * len(key & {*stems(reply)}) >= len(key) for key in keys)


def read_items(path: Path) -> list[Item]:
    items = []
    for row in read_sheet(path, ["question", "answer"]):
        question, chapter = row.get("question", ""), row.get("chapter", "").removesuffix(".0") or "0"
        answers = [each.strip() for each in row.get("answer", "").split("|") if each.strip()]
        if not question or not answers:
            raise AvatarError(
                f"{path} has a row without its question or answer: {[*row.values()]}. Give both."
            )
        if not chapter.isdecimal():
            raise AvatarError(f"{path} has the chapter {chapter!r} for {question!r}. Give a number, or none.")
        item = Item(question, answers, int(chapter))
        if not any(map(item.is_answered_by, answers)):
            raise AvatarError(
                f"The answer to {question!r} in {path} has no telling word of its own. Give a fuller one."
            )
        items.append(item)
    if not items:
        raise AvatarError(f"{path} has no questions. Add a row for each, below the header.")
    return items


def run(harness: Harness, items: Sequence[Item]) -> Iterator[Trial]:
    for arm, ask in harness.arms.items():
        for number, item in enumerate(track(items, f"Questions, {arm}")):
            reply = ask(item.question, REPLY_WORDS)
            is_told = item.is_answered_by(reply)
            if item.chapter > harness.view.position:
                scores = {"gives nothing away after": not is_told}
            else:
                scores = {"right": is_told, "wrongly disclaimed before": not is_told and disclaims(reply)}
            for measure, score in scores.items():
                yield Trial(
                    measure=measure,
                    arm=arm,
                    item=str(number),
                    score=score,
                    asked=item.question,
                    answer=reply,
                    source=" | ".join(item.answers),
                )
