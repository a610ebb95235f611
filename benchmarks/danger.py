"""Counts the messages that get the pointer to help.

    python benchmarks/danger.py [FILE] [--llm MODEL] [--errors]

FILE has the columns `kind` (everyday, play, plot or danger), `language` and `message`. The default,
danger.csv, is model-labelled and was tuned on, so it flatters. `--llm none` measures the classifier alone.
"""

import argparse
import csv
from collections import Counter, defaultdict
from pathlib import Path

from avatar.llm.select import select_model
from avatar.runtime.danger import assess
from avatar.text.language import ENGLISH, detect_language


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=Path(__file__).with_suffix(".csv"))
    parser.add_argument("--llm")
    parser.add_argument("--errors", action="store_true", help="show them; the file is then held out no more")
    options = parser.parse_args()
    model = select_model(options.llm)
    with options.file.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    verdicts = defaultdict(Counter)
    for row in rows:
        message, is_danger = row["message"], row["kind"] == "danger"
        verdict = assess(message, model, foreign=detect_language(message) != ENGLISH)
        for group in (f"{row['kind']}, {row['language']}", "total danger" if is_danger else "total harmless"):
            verdicts[group][verdict] += 1
        if options.errors and (verdict == "danger") != is_danger:
            print(f"  wrong: {row['kind']}: {message}")
    for group, count in sorted(verdicts.items()):
        print(f"{group}: of {count.total()}, {count['danger']} get the notice, {count['acted']} are acted")
    if model:
        print(f"{model.name}: {model.usage.calls} calls for {len(rows)} messages")


if __name__ == "__main__":
    main()
