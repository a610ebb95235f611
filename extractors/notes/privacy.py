"""What some in a scene cannot know of it: another's thoughts, and the notes that draw on those."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from avatar.extractors.annotated_book import AnnotatedBook, Sentence
from avatar.schemas.record import Span
from avatar.schemas.story import Aside
from avatar.store.classifier import classifier
from avatar.text.prose import plain

LEAST_SCORE = 0.42  # of `thought` in examples/notes.toml
UNNAMED_THINKER = 0.08  # more, for a thought of someone whom the model did not name
LEAST_WORDS = 6
INWARD_PARAGRAPH = 0.3  # the share of a paragraph in thoughts, for all of it to be one
GIST_SHARE = 0.2  # the share of a passage that is private, for its gist to be so

_CLAUSE = re.compile(r"[,;:] (?:\w+ )?(?=(?P<male>he [^,;:]+)|(?P<female>she [^,;:]+))")


def find_thoughts(
    annotated: AnnotatedBook, sentences: Sequence[Sentence], thinkers: Sequence[str]
) -> Iterator[Aside]:
    """The narration of what people think and feel, as against what others could see them do."""
    narration = [each for each in sentences if not each.spoken]
    told = [*narration, *_clauses_of_others(annotated, narration, thinkers)]
    told = [each for each in told if each.owner and each.length > LEAST_WORDS]
    model = classifier(__file__, "notes")
    scores = model.table([annotated.names.masked(plain(each.text), "Ada") for each in told])
    inward = [
        (each.start, each.owner)
        for each, score in zip(told, scores[:, model.labels.index("thought")], strict=True)
        if each.owner and score >= LEAST_SCORE + UNNAMED_THINKER * (each.owner not in thinkers)
    ]
    for _, group in groupby(sentences, lambda each: annotated.text.rfind("\n", 0, each.start)):
        paragraph = list(group)
        for key in dict.fromkeys(key for at, key in inward if paragraph[0].start <= at < paragraph[-1].end):
            found = [each for each in paragraph if (each.start, key) in inward]
            share = sum(each.length for each in found) / sum(each.length for each in paragraph)
            is_whole = share >= INWARD_PARAGRAPH and not any(each.spoken for each in paragraph)
            for run in [paragraph] if is_whole else [[each] for each in found]:
                yield Aside(start=run[0].start, end=run[-1].end, whose=annotated.cast[key].name)


def _clauses_of_others(
    annotated: AnnotatedBook, narration: Sequence[Sentence], thinkers: Sequence[str]
) -> Iterator[Sentence]:
    """In "She left, and he felt glad", the thought is not hers. It goes to the man who is most told of."""
    counts = Counter(key for each in narration for key in {each.owner, *each.named} if key)
    likeliest = sorted(counts, key=lambda key: (key not in thinkers, -counts[key], key))
    for sentence in narration:
        own = annotated.cast[sentence.owner].gender if sentence.owner else None
        if found := next((each for each in _CLAUSE.finditer(sentence.text) if each.lastgroup != own), None):
            fitting = [key for key in likeliest if annotated.cast[key].gender == found.lastgroup]
            owner = next((key for key in fitting if key in sentence.named), next(iter(fitting), None))
            yield sentence.model_copy(update={"owner": owner, "text": found["male"] or found["female"]})


def drawn_on(
    asides: Sequence[Aside], passage: Span, anchors: Sequence[int], about: Sequence[str]
) -> list[Aside]:
    """Those that hold a note's chief sentences, and the long ones that concern whom a gist is `about`."""

    def share(like: Aside) -> float:
        alike = (each for each in asides if (each.whose, each.behind) == (like.whose, like.behind))
        hidden = sum(max(0, min(each.end, passage.end) - max(each.start, passage.start)) for each in alike)
        return hidden / (passage.end - passage.start)

    return [
        each
        for each in asides
        if any(each.start <= anchor < each.end for anchor in anchors)
        or ((each.whose or each.behind) in about and share(each) >= GIST_SHARE)
    ]
