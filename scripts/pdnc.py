"""Reads the Project Dialogism Novel Corpus, and lines its labels up with our turns and people."""

import ast
import csv
import importlib.util
import sys
import tomllib
from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType

from avatar.extractors.dialogue.naming import unique_names
from avatar.extractors.dialogue.parsed_book import ParsedBook
from avatar.extractors.edition import read_book
from avatar.schemas.book import Book

SHARED = Path(__file__).resolve().parents[2] / "shared"
NOT_ONE_PERSON = ("_group", "_unknowable")


@dataclass(frozen=True)
class Label:
    speaker: str
    addressees: frozenset[str]
    kind: str


@cache
def scorer() -> ModuleType:
    spec = importlib.util.spec_from_file_location("score_speakers", SHARED / "tools" / "score_speakers.py")
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def folds() -> list[list[Path]]:
    listed = tomllib.loads(Path(__file__).with_name("pdnc_folds.toml").read_text(encoding="utf-8"))["folds"]
    folders = [[SHARED / "data" / "pdnc" / name for name in fold] for fold in listed]
    if missing := [folder for fold in folders for folder in fold if not folder.is_dir()]:
        sys.exit(f"{missing[0]} is missing. Put the corpus there, with a folder for each novel.")
    return folders


def read_novel(folder: Path) -> Book:
    return read_book((folder / "novel_text.txt").read_bytes(), f"{folder.name}.txt")


def label_spans(folder: Path, text: str, spans: list[tuple[int, int]]) -> list[tuple[int, Label]]:
    """Each labelled quotation, with the index of the span that the scorer would judge it by."""
    tool = scorer()
    gold_text, quotations, names = tool.read_gold(folder)
    owner = {alias: main for main, aliases in names.items() for alias in aliases} | {
        main: main for main in names
    }
    with (folder / "quotation_info.csv").open(encoding="utf-8") as file:
        heard = [row["addressees"] for row in csv.DictReader(file)]
    letters = tool.Letters(gold_text)
    moved = tool.align(
        [tool.Span(*span, index) for index, span in enumerate(spans)], tool.Letters(text), letters
    )
    starts = [span.start for span in moved]
    labels = []
    for quotation, listed in zip(quotations, heard, strict=True):
        start, end = max(quotation.parts, key=lambda part: part[1] - part[0])
        middle = (letters.at(start) + letters.at(end)) // 2
        index = bisect_right(starts, middle) - 1
        if index >= 0 and moved[index].end > middle:
            addressees = ast.literal_eval(listed) if listed.startswith("[") else []
            label = Label(
                quotation.speaker, frozenset(owner.get(one, one) for one in addressees), quotation.kind
            )
            labels.append((moved[index].speaker, label))
    return labels


def label_turns(folder: Path, story: ParsedBook) -> dict[int, Label]:
    turn_of = {quote: at for at, turn in enumerate(story.turns) for quote in turn.quotes}
    spans = [(quote.start, quote.end) for quote in story.tokens.quotes]
    return {turn_of[quote]: label for quote, label in reversed(label_spans(folder, story.text, spans))}


def identify_people(folder: Path, story: ParsedBook, labels: dict[int, Label]) -> list[set[str]]:
    """Which of the corpus's characters each of our people stands for."""
    tool = scorer()
    gold = tool.read_gold(folder)[2]
    votes: dict[int, Counter[str]] = defaultdict(Counter)
    for at, label in labels.items():
        if (tag := story.turns[at].tag) and tag.place != "loose":
            votes[tag.subject.person][label.speaker] += 1
    names = unique_names(story.text, story.tokens, story.people)
    identities: list[set[str]] = []
    for number, person in enumerate(story.people):
        forms = {frozenset(tool.words(" ".join([name.title, *name.words]))) for name in person.forms}
        same = {
            main for main, aliases in gold.items() if any(frozenset(tool.words(a)) in forms for a in aliases)
        }
        tagged = {main for main, count in votes[number].items() if count * 4 > votes[number].total()}
        identities.append((tagged or same) if person.named else set())
    _keep_main_bearers(story, identities, votes)
    named = {main for identity in identities for main in identity}
    for number, person in enumerate(story.people):
        if not identities[number] and (not person.named or person.label):
            agreeing = {main for main in gold if tool.names_agree(names[number], gold[main])}
            identities[number] = (set(votes[number]) | (agreeing if votes[number] else set())) - named
    return identities


def _keep_main_bearers(story: ParsedBook, identities: list[set[str]], votes: dict[int, Counter[str]]) -> None:
    """Where our cast splits a character, the networks should learn to prefer the part that speaks."""
    for main in {main for identity in identities for main in identity}:
        bearers = [number for number, identity in enumerate(identities) if main in identity]
        most = max((votes[n][main], len(story.people[n].mentions), n) for n in bearers)[2]
        for number in bearers:
            if number != most and votes[number][main] < 2:
                identities[number].remove(main)
