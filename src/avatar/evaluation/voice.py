"""How often a classifier fitted on the cast's real lines credits a reply to the right character.

It is fitted on lines after the position, which no prompt holds. The catchphrases in the prompt are
counted on the whole book, so they are masked in both the lines and the replies.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from avatar.console import track, warn
from avatar.evaluation.harness import REPLY_WORDS, SCRIPTS, Harness
from avatar.evaluation.trials import Trial
from avatar.text.prose import any_of, plain

SPEAKERS = 6
LEAST_SPEECHES = 5
LEAST_WORDS = 10
HELD_OUT = 5  # one scene in so many


def messages(size: int) -> list[str]:
    return list(SCRIPTS["voice"][:size])


def run(harness: Harness, size: int) -> Iterator[Trial]:
    me, speeches = harness.me.character_id, _speeches(harness)
    counts = Counter(speaker for speaker, scene, _ in speeches if scene % HELD_OUT)
    others = [key for key, count in counts.most_common() if key != me and count >= LEAST_SPEECHES][
        : SPEAKERS - 1
    ]
    if not others or counts[me] < LEAST_SPEECHES:
        warn(f"Voice is left out: it needs {LEAST_SPEECHES} later speeches each from them and from another.")
        return
    fitted = [
        (text, speaker) for speaker, scene, text in speeches if scene % HELD_OUT and speaker in (me, *others)
    ]
    classifier = _classifier().fit([_bare(harness, text) for text, _ in fitted], [who for _, who in fitted])
    measure = f"credited to the character, among {len(others) + 1}"

    def trial(arm: str, item: str, asked: str, said: str) -> Trial:
        [credited] = classifier.predict([_bare(harness, said)])
        name = harness.annotated.cast[credited].name
        return Trial(
            measure=measure, arm=arm, item=item, score=credited == me, asked=asked, answer=said, source=name
        )

    held_out = [(speaker, text) for speaker, scene, text in speeches if not scene % HELD_OUT]
    for number, (speaker, text) in enumerate(held_out):
        if speaker in (me, *others):
            yield trial("real lines" if speaker == me else "others' real lines", str(number), "", text)
    for arm, ask in harness.arms.items():
        for message in track(messages(size), f"Voice, {arm}"):
            yield trial(arm, message, message, ask(message))


def _speeches(harness: Harness) -> list[tuple[str, int, str]]:
    """The speaker, scene and words of each, in pieces as long as a reply."""
    found = []
    for turn in harness.annotated.turns:
        said = plain(" ".join(each.text for each in turn)).split()
        pieces = [said[start : start + REPLY_WORDS] for start in range(0, len(said), REPLY_WORDS)]
        if (speaker := turn[0].owner) and turn[0].chapter > harness.view.position:
            found += [(speaker, turn[0].scene, " ".join(each)) for each in pieces if len(each) >= LEAST_WORDS]
    return found


def _bare(harness: Harness, text: str) -> str:
    """Without names, catchphrases and typography, which would tell the speaker for the wrong reasons."""
    text = harness.annotated.names.masked(text, "").replace("’", "'").replace("--", "—")
    phrases = sorted((each.phrase for each in harness.profile.speech_patterns), key=len, reverse=True)
    return any_of(", ".join(each.replace(",", "") for each in phrases)).sub("", text) if phrases else text


def _classifier() -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    terms = TfidfVectorizer(token_pattern=r"\w[\w']*|[!?;—]", ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    return make_pipeline(terms, LogisticRegression(class_weight="balanced", max_iter=1000))
