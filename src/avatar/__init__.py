"""Turn a novel into characters you can talk to."""

from avatar import quiet

quiet.apply()
