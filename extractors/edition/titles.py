"""Find headings that carry no number, by their spacing, the contents list or their style."""

from collections import Counter

from avatar.extractors.edition.contents import Contents
from avatar.extractors.edition.headings import BYLINE, QUOTES, is_title_case, is_wide, words_of
from avatar.extractors.edition.layout import Layout
from avatar.extractors.edition.matter import THE_END, is_matter, is_named

LEAST_SPREAD = 1.5


def find_titles(layout: Layout, contents: Contents) -> list[int]:
    candidates = [
        index
        for index in range(contents.span.stop, len(layout) - 1)
        if (layout.is_title[index] or _is_listed_sentence(layout, contents, index))
        and _heads_prose(layout, index)
        and not is_named(layout, index, THE_END)
        and not (layout.is_number(index) or layout.is_part(index))
    ]
    listed = _listed(layout, contents, candidates)
    spaced = _by_spacing(layout, candidates)
    if len(listed) > 1:
        rank = layout.rank(listed)
        titles = sorted({*listed, *(i for i in spaced if layout.gaps[i] >= rank > layout.usual_gap)})
    else:
        titles = spaced or _by_style(layout, candidates)
        if 0 < len(spaced) < 4 and is_wide(layout.texts[spaced[0]]):  # with no capitals, a few may be chance
            titles = max(spaced, _by_style(layout, candidates), key=layout.spread)
    return _one_per_text(layout, titles)


def _is_listed_sentence(layout: Layout, contents: Contents, index: int) -> bool:
    text = layout.texts[index]
    return len(text) < 100 and layout.stands_out(index) and contents.lists(text)


def _heads_prose(layout: Layout, index: int) -> bool:
    return layout.prose(index + 1, index + 7) > 0


def _listed(layout: Layout, contents: Contents, candidates: list[int]) -> list[int]:
    """The most prominent place of each title in the contents; a signature may repeat the words."""
    places: dict[tuple[str, ...], int] = {}
    for index in candidates:
        if contents.lists(layout.texts[index]) and not _is_spoken(layout, index):
            key = tuple(words_of(layout.texts[index]))
            earlier = places.get(key)
            is_wider = earlier is not None and layout.gaps[index] > layout.gaps[earlier]
            if earlier is None or is_wider or not layout.prose(earlier, index):
                places[key] = index
    if not places:
        return []
    is_spaced = layout.rank(list(places.values())) > layout.usual_gap
    return sorted(
        i for i in places.values() if not is_spaced or layout.stands_out(i) or i == contents.span.stop
    )


def _by_spacing(layout: Layout, candidates: list[int]) -> list[int]:
    """The highest rank of titles that divides the book."""
    spaced = [index for index in candidates if layout.stands_out(index)]
    gaps = sorted({layout.gaps[index] for index in spaced if layout.gaps[index] > layout.usual_gap})
    for gap in reversed(gaps[:20]):
        rank = [index for index in spaced if layout.ranks_with(index, gap)]
        if _divides(layout, rank):
            return rank
    return []


def _by_style(layout: Layout, candidates: list[int]) -> list[int]:
    """With even spacing and no contents: titles set alike, the first of which opens the book."""
    candidates = [
        index
        for index in candidates
        if (layout.is_prose[index + 1] or index + 1 in layout.headings) and not _is_spoken(layout, index)
        if not BYLINE.match(layout.texts[index + 1])
        if index == 0 or layout.texts[index - 1][-1] not in ",:"  # as above a signature or a notice
    ]
    counts = Counter(layout.texts[index] for index in candidates)
    styles: dict[tuple[bool, bool], list[int]] = {}
    for index in candidates:
        text = layout.texts[index]
        is_capitals, is_closed = text.isupper(), text.endswith(".")
        if counts[text] == 1 and (is_capitals or (is_title_case(text) and not is_closed and text[-1] != "!")):
            styles.setdefault((is_capitals, is_closed), []).append(index)
    opening = (rank for rank in styles.values() if layout.prose(0, rank[0]) <= layout.total / 10)
    return max((rank for rank in opening if _divides(layout, rank)), key=layout.spread, default=[])


def _is_spoken(layout: Layout, index: int) -> bool:
    text = layout.texts[index]
    return (text[0] in QUOTES or text[-1] in QUOTES) and not layout.stands_out(index)


def _divides(layout: Layout, titles: list[int]) -> bool:
    titles = _one_per_text(layout, titles)
    stories = [i for i in titles if not is_matter(layout, i)]
    return len(stories) > 1 and layout.spread(stories) >= LEAST_SPREAD


def _one_per_text(layout: Layout, titles: list[int]) -> list[int]:
    """Of titles with no prose between them, keep the last, unless it is a mere subtitle."""
    kept, gaps = list[int](), layout.gaps
    for index in titles:
        if not kept or layout.prose(kept[-1] + 1, index):
            kept.append(index)
        elif index > kept[-1] + 1 or gaps[index] >= gaps[kept[-1]] or layout.is_book_title(kept[-1]):
            kept[-1] = index
    return kept
