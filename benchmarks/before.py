"""Prints all that a model wrote which a reader can see at a position, for a judge to search for a twist.

python benchmarks/before.py BOOK POSITION > before.txt
"""

import sys

from avatar.store.workspace import Workspace
from avatar.story.view import Story, View

WORDS = ("name", "description", "trigger", "action", "summary", "feeling", "attitude", "phrase", "reason")


def words_in(node):
    if isinstance(node, dict):
        if said := [node[key] for key in WORDS if isinstance(node.get(key), str)]:
            yield " | ".join(said)
        node = [value for key, value in node.items() if key != "evidence"]
    if isinstance(node, list):
        for each in node:
            yield from words_in(each)


def main(book, position):
    files = Workspace.at().find_book(book)
    story = Story(files)
    lines = []
    for view in (View(story, each) for each in range(1, int(position) + 1)):
        met = {each.character_id for each in view.cast}
        told = [f"name: {each.name} = {alias.text}" for each in view.cast for alias in each.aliases]
        for fact in (each for each in view.facts if each.kind != "event"):
            one, other = (view.shown_names.get(each, each) for each in (fact.subject, fact.object))
            told.append(f"{one} {fact.relation} {other}")
        told += [f"note: {note.text}" for _, note in view.notes_known_to(None)]
        told += [f"summary: {s.summary} {s.gist}" for s in story.summaries if s.chapter == view.position]
        for key in met.intersection(files.profiled()):
            profile = view.profile(files.profile(key)).model_dump()
            told += [f"profile of {profile['name']}: {each}" for each in words_in(profile)]
        lines += [(each, view.position) for each in told]
    first = dict(reversed(lines))
    for line in dict(lines):
        print(first[line], line)


if __name__ == "__main__":
    main(*sys.argv[1:])
