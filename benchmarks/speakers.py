"""Measures speakers on the Project Dialogism Novel Corpus, from the bare text, cross-validated by author.

Each novel is read with the one shipped network that was fitted without its author.
Times are processor time with all the networks, as a user has them.
"""

import argparse
import ast
import csv
import resource
import sys
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import avatar
from avatar.extractors.dialogue import read_dialogue
from avatar.extractors.dialogue.attribution import attribute
from avatar.extractors.dialogue.parsed_book import read_story
from avatar.extractors.dialogue.ranker import load_ranker
from avatar.extractors.dialogue.records import build_dialogue
from avatar.schemas.book import Book, Chapter
from avatar.schemas.dialogue import Dialogue
from avatar.store.workspace import Workspace

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "scripts"))
import pdnc

LEVELS = (0.9, 0.7, 0.5, 0.0)
REVIEWED = ("DaisyMiller", "TheSignOfTheFour")


def judge(folder: Path, text: str, dialogue: Dialogue) -> Counter[str]:
    """Counts for addressees and for each level of confidence, with people paired as the scorer pairs them."""
    spans = [(line.start, line.end) for line in dialogue.lines]
    labelled = [(dialogue.lines[index], label) for index, label in pdnc.label_spans(folder, text, spans)]
    labelled = [(line, label) for line, label in labelled if label.speaker not in pdnc.NOT_ONE_PERSON]
    seen = Counter((line.speaker, label.speaker) for line, label in labelled if line.speaker)
    paired = pdnc.scorer().pair_speakers(seen, pdnc.scorer().read_gold(folder)[2])
    counts: Counter[str] = Counter()
    for line, label in labelled:
        level = next(level for level in LEVELS if line.confidence >= level)
        right = paired.get(line.speaker) == label.speaker
        counts.update({"lines": 1, f"{level}": 1, f"{level} right": right})
        counts[f"{level} thousandths"] += round(1000 * line.confidence)
        if label.addressees:
            heard = [paired.get(name) for name in line.addressees]
            counts.update({"heard": 1, "heard first": bool(heard) and heard[0] in label.addressees})
            counts["heard exactly"] += set(heard) == label.addressees
    return counts


def judge_cast(folder: Path, text: str, dialogue: Dialogue) -> Counter[str]:
    """Of the major and intermediate characters, how many are exactly one of ours.

    Ours count as one of theirs if they hold a tenth of the uses of that person's unshared names.
    """

    def key(name: str) -> frozenset[str]:
        return frozenset(pdnc.scorer().words(name)) - {"the"}

    with (folder / "character_info.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    names = [{key(each) for each in (row["Main Name"], *ast.literal_eval(row["Aliases"]))} for row in rows]
    bearers = Counter(name for own in names for name in own)
    uses = [(key(text[each.start : each.end]), each.character_id) for each in dialogue.mentions]
    counts: Counter[str] = Counter()
    taken = set()
    for row, own in zip(rows, names, strict=True):
        if row["Category"] != "minor" and not row["Main Name"].startswith("_"):
            ours = Counter(person for name, person in uses if name in own and bearers[name] == 1)
            least = min(max(3, ours.total() / 10), max(ours.values(), default=0))
            found = {person for person, count in ours.items() if count >= least}
            counts.update({"people": 1, "whole": len(found) == 1 and not found & taken})
            taken |= found if len(found) == 1 else set()
    return counts


def accuracy() -> None:
    scorer, ranker = pdnc.scorer(), load_ranker()
    scores = {}
    counts: Counter[str] = Counter()
    for network, fold in zip(ranker.networks, pdnc.folds(), strict=True):
        for folder in fold:
            story = read_story(pdnc.read_novel(folder))
            dialogue = build_dialogue(story, attribute(story, replace(ranker, networks=[network])), ())
            spans = [scorer.Span(line.start, line.end, line.speaker) for line in dialogue.lines]
            scores[folder.name] = scorer.score(folder, story.text, spans)[0]
            counts += judge(folder, story.text, dialogue) + judge_cast(folder, story.text, dialogue)
    scorer.print_table(scorer.report(scores))
    print(f"\nFirst addressee is right: {counts['heard first'] / counts['heard']:.1%}")
    print(f"All addressees are right: {counts['heard exactly'] / counts['heard']:.1%}")
    print(f"Exactly one character: {counts['whole']} of {counts['people']}")
    print("\nconfidence from  share of lines  mean confidence  accuracy")
    for level in LEVELS:
        lines = max(counts[f"{level}"], 1)
        mean, right = counts[f"{level} thousandths"] / 1000 / lines, counts[f"{level} right"] / lines
        print(f"{level:15}  {lines / counts['lines']:14.1%}  {mean:15.1%}  {right:8.1%}")


def review() -> None:
    """Two short novels, once the model in AVATAR_LLM has read them into the workspace."""
    scorer, scores = pdnc.scorer(), {}
    for folder in (each for fold in pdnc.folds() for each in fold if each.name in REVIEWED):
        files = Workspace.at().book(avatar.ingest(folder / "novel_text.txt", until="read"))
        scores[folder.name] = scorer.score(folder, *scorer.read_book(files.folder))[0]
        cast = judge_cast(folder, files.text(), files.dialogue())
        print(f"{folder.name}: exactly one character: {cast['whole']} of {cast['people']}")
    scorer.print_table(scorer.report(scores))


def seconds(book: Book) -> float:
    """For 100,000 words."""
    started = time.process_time()
    read_dialogue(book)
    return (time.process_time() - started) * 100_000 / len(book.text.split())


def one_chapter(text: str) -> Book:
    return Book(title="", text=text, chapters=[Chapter(chapter=1, title="", start=0, end=len(text))])


def speed() -> None:
    started = time.process_time()
    read_dialogue(one_chapter('"Hello," said Ada.'))
    print(f"Loading spaCy and the weights, once: {time.process_time() - started:.1f} s")
    books = [pdnc.read_novel(fold[0]) for fold in pdnc.folds()]
    print("Seconds for 100,000 words")
    for book in books:
        print(f"  {book.title}: {seconds(book):.1f}")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB, on Linux")
    shapes = {
        "prose": books[0].text[:200_000],
        "one paragraph": " ".join(books[0].text[:200_000].split()),
        "unclosed marks": "“Ada said " * 10_000,
    }
    for shape, text in shapes.items():
        times = [f"{seconds(one_chapter(' '.join([text] * copies))):.1f}" for copies in (1, 4)]
        print(f"  {shape}, then four times as much: {', '.join(times)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    measures = {"accuracy": accuracy, "speed": speed, "review": review}
    parser.add_argument("measure", choices=measures)
    measures[parser.parse_args().measure]()
