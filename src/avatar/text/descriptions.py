"""Words that describe a person without telling who it is."""

_EPITHETS = (
    "messrs mesdames misses old young little poor dear good dearest great honourable hon esq jr junior senior"
)
_GENERAL = "man woman gentleman lady girl boy child fellow lad youth"
_VAGUE = """voice voices other latter former speaker one someone somebody another
first second third figure person creature"""

EPITHETS = frozenset(_EPITHETS.split())
GENERAL_NOUNS = frozenset(_GENERAL.split())
VAGUE_NOUNS = frozenset(_VAGUE.split())
