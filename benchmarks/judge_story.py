"""Has a model judge the replies that score_story.py or story.py saved, as `avatar eval --judge` would.

    python benchmarks/judge_story.py MODEL REPLIES.jsonl...

Each file is an arm, and is named by its stem. Verdicts are cached beside the first.
"""

import json
import sys
from pathlib import Path

from avatar.evaluation.judge import Judge
from avatar.evaluation.trials import Item, Reply, figures
from avatar.llm.select import select_model


def main() -> None:
    model, paths = select_model(sys.argv[1]), [Path(each) for each in sys.argv[2:]]
    replies = [
        Reply(
            axis="story",
            arm=path.stem.replace("-", " "),
            item=Item(question=row["question"], answers=row["answers"]),
            text=row["reply"],
            prompt_tokens=0,
        )
        for path in paths
        for row in map(json.loads, path.read_text("utf-8").splitlines())
    ]
    judge = Judge(model, paths[0].parent / "verdicts", "the chief character", "a novel")
    # Two books may ask the same question.
    trials = [each.model_copy(update={"item": each.item + each.source}) for each in judge.trials(replies)]
    for figure in figures(trials, model.name):
        print(figure.measure, figure.arm, *figure.shown, f"n={figure.n}", sep="\t")


if __name__ == "__main__":
    main()
