"""A made-up serial of any length, whose earlier chapters stay the same as it grows."""

import itertools
import random

NAMES = [
    "".join(parts)
    for parts in itertools.product("BDGHT", "oaeu", ["rd", "lv", "nt", "sk", "mb"], ["in", "et", "or", "ax"])
]
WORDS = """carried mended hid counted dropped found sold painted weighed borrowed buried opened
old wet heavy broken green narrow cold stolen crooked dusty bright small
lamp rope ledger anchor letter kettle chart compass barrel ladder bell key coat knife basket
quay loft cellar bridge market chapel mill orchard harbour tower kitchen yard stable ferry"""
DEEDS, LOOKS, THINGS, PLACES = map(str.split, WORDS.splitlines())


def chapter(number: int, story: str = "") -> str:
    """About 85 words. Someone new comes in every tenth chapter."""
    pick = random.Random(f"{story}{number}").choice
    other = NAMES[pick(range(max(0, number // 10 - 3), number // 10 + 1)) % len(NAMES)]

    def deed() -> str:
        return f"{pick(DEEDS)} the {pick(LOOKS)} {pick(THINGS)} at the {pick(LOOKS)} {pick(PLACES)}"

    return (
        f"In the morning Mara {deed()}, and then she {deed()}. Soon {other} came, and he {deed()}.\n\n"
        f"“I have {deed()},” said Mara.\n\n"
        f"“And who {deed()}?” asked {other}.\n\n"
        f"“It was you who {deed()}.”\n\n"
        f"That night Mara {deed()}."
    )


def serial(last: int, first: int = 1, title: str = "The Salt Road", story: str = "") -> str:
    chapters = (f"Chapter {number}\n\n{chapter(number, story)}\n" for number in range(first, last + 1))
    return "\n\n".join([f"{title}\n\nby Ann Onymous\n", *chapters])
