"""How often a classifier fitted on the cast's real lines credits a reply to the right character."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from avatar.console import track, warn
from avatar.evaluation.bench import REPLY_WORDS, SCRIPTS, Bench
from avatar.evaluation.trials import Trial
from avatar.text.prose import plain

SPEAKERS = 6
LEAST_SPEECHES = 5
LEAST_WORDS = 10
HELD_OUT = 5  # one scene in so many


def messages(size: int) -> list[str]:
    return list(SCRIPTS["voice"][:size])


def run(bench: Bench, size: int) -> Iterator[Trial]:
    me, speeches = bench.me.character_id, _speeches(bench)
    counts = Counter(speaker for speaker, scene, _ in speeches if scene % HELD_OUT)
    rivals = [key for key, count in counts.most_common() if key != me and count >= LEAST_SPEECHES][
        : SPEAKERS - 1
    ]
    if not rivals or counts[me] < LEAST_SPEECHES:
        warn(f"Voice is left out: it needs {LEAST_SPEECHES} speeches from the character, and from another.")
        return
    fitted = [
        (text, speaker) for speaker, scene, text in speeches if scene % HELD_OUT and speaker in (me, *rivals)
    ]
    classifier = _classifier().fit([_bare(bench, text) for text, _ in fitted], [who for _, who in fitted])
    measure = f"credited to the character, among {len(rivals) + 1}"

    def trial(arm: str, item: str, asked: str, said: str) -> Trial:
        [credited] = classifier.predict([_bare(bench, said)])
        name = bench.reading.cast[credited].name
        return Trial(
            measure=measure, arm=arm, item=item, score=credited == me, asked=asked, answer=said, source=name
        )

    held_out = [(speaker, text) for speaker, scene, text in speeches if not scene % HELD_OUT]
    for number, (speaker, text) in enumerate(held_out):
        if speaker in (me, *rivals):
            yield trial("real lines" if speaker == me else "others' real lines", str(number), "", text)
    for arm, ask in bench.arms.items():
        for message in track(messages(size), f"Voice, {arm}"):
            yield trial(arm, message, message, ask(message))


def _speeches(bench: Bench) -> list[tuple[str, int, str]]:
    """The speaker, scene and words of each, in pieces as long as a reply."""
    found = []
    for turn in bench.reading.turns:
        said = plain(" ".join(each.text for each in turn)).split()
        pieces = [said[start : start + REPLY_WORDS] for start in range(0, len(said), REPLY_WORDS)]
        if speaker := turn[0].owner:
            found += [(speaker, turn[0].scene, " ".join(each)) for each in pieces if len(each) >= LEAST_WORDS]
    return found


def _bare(bench: Bench, text: str) -> str:
    """Without names and typography, which would tell the speaker for the wrong reasons."""
    return bench.reading.names.masked(text, "").replace("’", "'").replace("--", "—")


def _classifier() -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    terms = TfidfVectorizer(token_pattern=r"\w[\w']*|[!?;—]", ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    return make_pipeline(terms, LogisticRegression(class_weight="balanced", max_iter=1000))
