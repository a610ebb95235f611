"""Picks the facts and earlier turns that bear on a message."""

from collections import Counter
from collections.abc import Sequence
from textwrap import shorten

from avatar.memory.redaction import redacted_turn
from avatar.schemas.user import Episode, Memory, Turn
from avatar.store.users.episodes import Episodes
from avatar.store.users.memories import Memories, Scope
from avatar.store.users.secrets import open_sentences
from avatar.store.users.terms import is_question, terms
from avatar.text.language import ENGLISH, detect_language
from avatar.text.prose import fold

MOST_PINNED, MOST_RELEVANT, MOST_RECENT, MOST_EPISODES = 12, 4, 2, 3
MOST_FOR_A_CAPABLE_MODEL = 40  # facts, so that it finds by itself what words do not match
CANDIDATES = 12
EPISODE_CHARACTERS = 240


def recall(
    memories: Memories,
    episodes: Episodes,
    scope: Scope,
    message: str,
    skip: Sequence[int],
    *,
    lately: bool,
    capable: bool,
) -> tuple[list[Memory], list[Episode]]:
    """`skip` holds the turns that are in the prompt already."""
    is_english = detect_language(message) == ENGLISH  # to the embedder, all Korean is alike
    alike = episodes.by_meaning(scope, message, skip, CANDIDATES) if is_english else []
    relevant = memories.search(scope, message, MOST_RELEVANT) + memories.from_turns(scope, alike[:2])
    newest = memories.current(scope, MOST_FOR_A_CAPABLE_MODEL if capable else MOST_RECENT)
    recent = [each for each in newest if each.turn not in skip]
    chosen = [*memories.pinned(scope)[:MOST_PINNED], *relevant[: MOST_RELEVANT + 1], *recent]
    facts = list({fold(each.text): each for each in chosen}.values())

    latest = episodes.latest(scope, skip, CANDIDATES) if lately else []
    turns = episodes.get(_fused(episodes.by_words(scope, message, skip, CANDIDATES), alike, latest))
    wanted = set(terms(message))
    seen = [fold(each.text) for each in facts]
    found: list[Episode] = []
    for turn in turns:
        told, reply = _gist(redacted_turn(turn, memories), wanted)
        still_fits = turn.id in alike + latest or wanted & set(terms(f"{told} {reply}"))
        adds_nothing = any(set(terms(told)) <= set(terms(each)) for each in seen) and not reply
        if told and still_fits and not adds_nothing and fold(told) not in (fold(message), *seen):
            seen.append(fold(told))
            emotion = episodes.reaction(turn.id).emotion
            found.append(Episode(turn=turn.id, user_text=told, reply=reply, emotion=emotion))
        if len(found) == MOST_EPISODES:
            break
    return facts, found


def _fused(*rankings: Sequence[int]) -> list[int]:
    scores: Counter[int] = Counter()
    for ranking in rankings:
        scores.update({turn: 10_000 // (5 + rank) for rank, turn in enumerate(ranking)})
    return [turn for turn, _ in scores.most_common()]


def _gist(turn: Turn, wanted: set[str]) -> tuple[str, str]:
    """The user's words, and the reply where it answers them or holds what is asked about."""
    said = open_sentences(turn.user_text)
    told = _nearest(said, wanted)
    kept_back = len(" ".join(said).split()) < len(turn.user_text.split())  # the reply may speak of a secret
    adds = (wanted - set(terms(told))) & set(terms(turn.reply))
    answers = is_question(told) and wanted & set(terms(told))
    return told, _nearest(open_sentences(turn.reply), wanted) if (adds or answers) and not kept_back else ""


def _nearest(sentences: Sequence[str], wanted: set[str]) -> str:
    """All of a short text. Of a long one, the part from its best sentence on."""
    start = 0
    if len(" ".join(sentences)) > EPISODE_CHARACTERS:
        start = max(range(len(sentences)), key=lambda each: len(wanted & set(terms(sentences[each]))))
    return clipped(" ".join(sentences[start:]), EPISODE_CHARACTERS)


def clipped(text: str, characters: int) -> str:
    short = shorten(text[: characters * 2], characters, placeholder="…")
    return text[:characters] if short == "…" else short  # some scripts have no spaces to cut at
