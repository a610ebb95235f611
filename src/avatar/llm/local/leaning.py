"""How much likelier a token is from one speaker than from the cast as a whole."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

WEIGHT = 2.5
DOUBT = 3.0  # sightings that a habit must outweigh, so that a word said once counts for little


class Leaning:
    def __init__(self, own: Sequence[int], others: Sequence[int]) -> None:
        self.own, self.others = _tally(own), _tally(others)
        self.share = len(own) / max(len(own) + len(others), 1)

    def toward(self, token: int, after: int) -> float:
        """A change to the token's logit: by the pair where it has been seen, and else by the token alone."""
        ratio = 1.0
        for key in (token,), (after, token):
            expected = self.share * (self.own[key] + self.others[key])
            ratio = (self.own[key] + DOUBT * ratio) / (expected + DOUBT)
        return WEIGHT * math.log(ratio)


def _tally(tokens: Sequence[int]) -> Counter[tuple[int, ...]]:
    return Counter([*zip(tokens), *pairwise(tokens)])
