"""Finds what a web site prints around and within its chapters: credits, links and notices."""

import re
from collections import Counter
from collections.abc import Sequence

from avatar.extractors.edition.headings import QUOTES, parse_heading

LONGEST = 300
_LINK = (
    r"(?:(?:prev(?:ious)?|next|last|first|older|newer)(?: (?:chapter|episode|page|part|post))?"
    r"|(?:back to (?:the )?)?(?:index|toc|(?:table of )?contents|top|home|(?:main|project) page|chapter list)"
    r"|(?:이전|다음) ?[화편글]|목록|목차|[上下]一[章页頁]|(?:返回)?目[录錄次]|[前次](?:へ|の話))"
)
LINKS = re.compile(rf"(?i)[\W_]*(?:{_LINK}(?:[\W_]+|$)){{1,6}}")
SURE_LINK = re.compile(r"(?i)(?:prev\w*|next|older)[\W_]+\w|back to|이전|다음|[上下]一|[前次][への]")
_ROLE = (
    r"(?:translat(?:ors?|ion|ed by)|edit(?:ors?|ed by)|proofread(?:ers?| by)|raws?(?: provider)?"
    r"|sponsored by|t/?lc?|e/?d|p/?r|qc)"
)
CREDIT = re.compile(
    rf"(?i)[\W_]*{_ROLE}(?: ?(?:[/&,]|and) ?{_ROLE})*[_*]*(?: ?[:：]| [–—-]|(?<=by) )(.{{1,100}})"
)
ADDRESS = re.compile(
    r"(?i:https?://|www\.)[\w.-]+|\b[A-Za-z][\w-]{2,60}(?:\.|\[\.\]|\(\.\))(?:[a-z]{2,10}|COM)\b"
)
SITE_WORDS = re.compile(
    r"(?i)\b(?:chapters?|(?:web)?novels?|(?:web)?site|translat\w+|patreon|discord|ko-fi|updates?|pirated"
    r"|support the author|official release"
    r"|this (?:content|story|serial)|read (?:\w+ ){0,4}(?:at|on))\b"
)
BUTTON = re.compile(
    r"(?i)\W*(?:advertisements?|sponsored(?: content)?"
    r"|report (?:this )?chapter|share this:.*|like loading)\W*"
)
SENTENCE_END = re.compile(r"(?<=[.!?”\"]) (?=[^a-z])")


def without_site_notices(texts: Sequence[str]) -> dict[int, tuple[str, str]]:
    """For each paragraph that holds a notice, what is left of it and what goes.

    Nothing counts that is printed only once, or that somebody says.
    """
    short = {index: text for index, text in enumerate(texts) if len(text) <= LONGEST and not _is_said(text)}
    kinds = {index: kind for index, text in short.items() if (kind := _kind(text))}
    counts, repeats = Counter(kinds.values()), Counter(map(_wording, short.values()))
    found = {
        index: ("", text)
        for index, text in short.items()
        if (index in kinds and counts[kinds[index]] > 1)
        or (repeats[_wording(text)] > 2 and _may_be_notice(text))
    }
    return _within_paragraphs(texts) | found


def _kind(text: str) -> str | None:
    """What comes again in other words: links, credits, and notices that name one site."""
    if LINKS.fullmatch(text) and SURE_LINK.search(text):
        return "links"
    if (credit := CREDIT.fullmatch(text.replace("\n", " "))) and _is_names(credit[1]):
        return "credits"
    address = ADDRESS.search(text)
    return address[0].lower() if address and SITE_WORDS.search(text) else None


def _is_names(words: str) -> bool:
    """Unlike the line of an editor in a script."""
    return not words.rstrip("_*)] ").endswith((".", "?", "!", "—", "…", *QUOTES)) and len(words.split()) < 12


def _may_be_notice(text: str) -> bool:
    is_worded_so = len(text.split()) > 4 and SITE_WORDS.search(text) and not parse_heading(text)
    return bool(is_worded_so or BUTTON.fullmatch(text) or ("@" not in text and ADDRESS.search(text)))


def _within_paragraphs(texts: Sequence[str]) -> dict[int, tuple[str, str]]:
    """A sentence with the site's address, which it slips into the story's own paragraphs."""
    split = {index: SENTENCE_END.split(text) for index, text in enumerate(texts) if ADDRESS.search(text)}
    counts = Counter(each for sentences in split.values() for each in sentences if ADDRESS.search(each))
    notices = {each for each, n in counts.items() if n > 2 and SITE_WORDS.search(each) and not _is_said(each)}
    return {
        index: (" ".join(each for each in sentences if each not in notices), " ".join(sorted(gone)))
        for index, sentences in split.items()
        if (gone := notices.intersection(sentences))
    }


def _is_said(text: str) -> bool:
    return bool(re.search(r"[\"“”「」]|(?:^|\s)[‘'«„]\w|^—", text))


def _wording(text: str) -> str:
    return re.sub(r"\d+", "0", text)
