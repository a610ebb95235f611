"""Draws claims at random from all that a book shows, each with its passages, for a model to judge.

    python benchmarks/claims.py BOOK [COUNT] > claims.txt

A claim is borne out if its passages show all of it. Two in five are notes, and the rest are in turn
from portraits, snapshots and summaries.
"""

import random
import sys
from itertools import chain, zip_longest

from avatar.store.workspace import Workspace
from avatar.story.view import Story
from avatar.text.prose import plain


def claims_by_kind(story):
    profiles = [story.files.profile(key) for key in story.files.profiled()]
    snapshots = [each for profile in profiles for each in profile.snapshots]
    portrayed = [
        (f"{profile.name} ({label}): {each.description}", each.evidence)
        for profile in profiles
        for label, each in [
            *((each.name, each) for each in (*profile.biography, *profile.values, *profile.reasoning_style)),
            *((f"often {each.name}", each) for each in profile.habits),
            *(("speech", each) for each in profile.speech_patterns if each.description),
        ]
    ]
    portrayed += [(f"{p.name}: when {r.trigger}, {r.action}.", r.evidence) for p in profiles for r in p.rules]
    return [
        [(note.text, [note.evidence]) for row in story.notes for note in row.notes],
        portrayed,
        [(each.description, each.evidence) for s in snapshots for each in (*s.goals, *s.changes)],
        [(each.gist, each.evidence) for each in story.summaries],
    ]


def main(book, count="50"):
    story, chance = Story(Workspace.at().find_book(book)), random.Random(0)
    kinds = [chance.sample(list(dict(kind).items()), len(dict(kind))) for kind in claims_by_kind(story)]
    drawn = list(filter(None, chain.from_iterable(zip_longest(kinds[0][::2], kinds[0][1::2], *kinds[1:]))))
    for number, (claim, evidence) in enumerate(drawn[: int(count)], 1):
        print(f"\n## {number}. {claim}")
        for each in evidence:
            speakers = dict.fromkeys(
                line.speaker for line in story.lines_in(each.start, each.end) if line.speaker
            )
            print(f"- {plain(each.text)}" + f" [speaking: {', '.join(speakers)}]" * bool(speakers))


if __name__ == "__main__":
    main(*sys.argv[1:])
