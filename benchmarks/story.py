"""Scores the two baselines of `avatar eval` on the story questions, by the same rule as Avatar.

    python benchmarks/story.py HOME ARM GUTENBERG_ID...

HOME is a workspace that score_story.py has filled. ARM is "plain retrieval" or "name only".
The replies are saved in HOME, for judge_story.py.
"""

import json
import sys
from dataclasses import asdict
from pathlib import Path

from avatar.evaluation.harness import Harness
from avatar.llm.select import select_model
from avatar.store.workspace import Workspace
from avatar.story.lookup import find_profiled
from avatar.story.view import Story, View

SHARED = Path(__file__).resolve().parents[2] / "shared"


def main() -> None:
    sys.path.insert(0, str(SHARED / "tools"))
    import score_story

    home, arm, *wanted = sys.argv[1:]
    trials, model = [], select_model()
    for book in json.loads((SHARED / "data/literaryqa/books.json").read_bytes()):
        if str(book["gutenberg_id"]) in wanted:
            files, found = find_profiled(
                Workspace.at(home), book["character"], f"book-{book['gutenberg_id']}"
            )
            story = Story(files)
            harness = Harness(View(story, story.end), files.profile(found.character_id), model)
            harness.most_words = score_story.WORDS
            scored = [
                score_story.judge(book, qa, harness.ask(arm, qa["question"])[0])
                for qa in score_story.questions(book)
            ]
            print(book["title"], score_story.summary(scored), flush=True)
            trials += scored
    saved = Path(home) / f"{arm.replace(' ', '-')}.jsonl"
    saved.write_text("".join(json.dumps(asdict(each)) + "\n" for each in trials), "utf-8")
    print("all", score_story.summary(trials))


if __name__ == "__main__":
    main()
