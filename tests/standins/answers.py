"""A reader's answers, for scripts to fill in, and some of the usual size that are made from the prompt."""

import re

TRAITS = ("openness", "conscientiousness", "extraversion", "agreeableness", "neuroticism")


def chapter(**fields):
    lists = (
        "cast",
        "unmaskings",
        "scenes",
        "private",
        "speakers",
        "notes",
        "learning",
        "closed",
        "ties",
        "states",
    )
    return {key: [] for key in lists} | {"summary": "Something happens.", "gist": "It happens."} | fields


def person(key, name, *names, about="", quote="", kind="person"):
    return {
        "id": key,
        "kind": kind,
        "name": name,
        "names": [*names] or [name],
        "about": about,
        "quote": quote or name,
    }


def scene(quote, *present, narrator="", overhear=()):
    return {"quote": quote, "narrator": narrator, "present": [*present], "overhear": [*overhear]}


def note(text, quote, *known_by, **more):
    usual = {"kind": "event", "about": [*known_by[:1]], "is_open": False, "replaces": ""}
    return usual | {"text": text, "quote": quote, "known_by": [*known_by]} | more


def tie(one, are, other, who_are, quote, **more):
    usual = {"known_only_to": [], "ends": False}
    return usual | {"people": [one], "are": are, "of": [other], "who_are": who_are, "quote": quote} | more


def state(key, quote, **more):
    usual = {"story": "", "feels": "", "emotions": [], "wants": "", "opinions": []}
    return usual | {"id": key, "quote": quote} | more


def portrait(**fields):
    lists = ("biography", "big_five", "speech", "values", "habits", "reasoning", "rules")
    return {key: [] for key in lists} | fields


def plausible_chapter(prompt):
    """A note for about every 220 words, a quarter of them open, and everyone named as present."""
    before, _, text = prompt.rpartition("# Chapter ")
    text = re.sub(r"\{\d+\}", "", text.partition("\n")[2])
    names = "".join(re.findall(r"# Names to place\n(.*)", before)).split("; ")
    cast = [
        person(re.sub(r"\W", "", name.lower()), name, about="One of the people of this story.")
        for name in names
        if name
    ]
    keys = [*(each["id"] for each in cast), *re.findall(r"(?m)^(\w+): .*\(", before)][:6]
    words = text.split()
    runs = [" ".join(words[at : at + 28]) for at in range(0, len(words), 220)]
    return chapter(
        cast=cast,
        scenes=[scene(run, *keys) for run in runs[::4]],
        notes=[note(run, run, *keys, is_open=not number % 4) for number, run in enumerate(runs)],
        states=[state(key, runs[0], story=runs[0], wants="To go on.", emotions=["joy"]) for key in keys[:3]],
        summary=" ".join(words[:110]),
        gist=" ".join(words[:26]),
    )


def plausible_portrait(prompt):
    last = len(re.findall(r"(?m)^\[\d+\] ", prompt))
    found = [{"name": "exactness", "text": "They weigh the evidence before speaking.", "passages": [last]}]
    rule = {
        "when": "praised",
        "then": "deflect",
        "cues": ["clever"],
        "example": "Well done!",
        "passages": [1],
    }
    return portrait(
        big_five=[found[0] | {"name": name, "score": 70} for name in TRAITS],
        values=found,
        habits=found,
        reasoning=found,
        rules=[rule],
    )
