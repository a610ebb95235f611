"""The wording by which code knows what kind of thing a user has said, in English and Korean."""

import re

from avatar.text.prose import any_of


def _either(english: str, korean: str) -> re.Pattern[str]:
    """Korean cues match the start of a word, since endings are joined on."""
    return re.compile(f"{any_of(english).pattern}|(?<![가-힣])(?:{korean})", re.IGNORECASE)


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source.replace("'", "['’]"), re.IGNORECASE)


OF_SELF = _either(
    "i, im, my, we, our, me, mine",
    r"(?:나는|난|내|내가|저는|전|제|제가|우리|저희|나도|저도|나|저)(?![가-힣])",
)
WORRY = _either(
    """chest pain*, pain* in my chest, chest hurts, can't breathe, cannot breathe, short of breath,
    fainted, coughing blood, coughing up blood, bleeding, a lump, high fever, overdos*, suicid*, kill
    myself, hurt myself, want to die, hits me, beats me, threatened me, evicted, lost my job, haven't
    eaten, haven't slept, not slept, not eaten, panic attack*, drive drunk, stop* taking my""",
    "가슴이 아|숨이 안|숨을 못|기절|고열|자살|죽고 싶|해고",
)
AILMENT = _either(
    """fever*, a cold, flu, cough*, headache*, toothache, migraine, sore throat, hangover, hungover,
    sick, ill, unwell, sprained, tired, exhausted, hungry, sleepy, bored, nause*, dizzy, covid""",
    "열이|감기|두통|몸살|피곤|배고|졸려|아파|아프",
)
FOR_NOW = _either(
    """today, tonight, tomorrow, yesterday, last night, this morning, this afternoon, this evening, this
    week*, next week*, right now, at the moment, just now, for now, about to, i feel, i'm feeling, i am
    feeling, on monday, on tuesday, on wednesday, on thursday, on friday, on saturday, on sunday, on my
    way""",
    "오늘|내일|어제|지금|방금|이번 ?주|다음 ?주|이따",
)
FOR_GOOD = _either(
    "always, usually, often, every, chronic*, since childhood, for years, all my life, whenever",
    "항상|매일|늘 ",
)
PREFERENCE = _pattern(
    r"\bi (?:\w+ly |do not |don'?t |always |never |much |also |still )?"
    r"(?:like|love|prefer|enjoy|hate|dislike|adore|detest|can't stand|cannot stand)\b"
    r"|\bmy (?:[\w-]+ ){0,2}favou?rite\b|\bi(?:'?m| am) (?:an? )?(?:allergic|vegan|vegetarian|fond of)"
    r"|^(?:please )?(?:keep (?:your )?(?:answers|replies)|(?:always|never) (?:answer|reply|use|call)"
    r"|(?:answer|reply) in \w+)|좋아해|좋아합|싫어해|싫어합|알레르기"
)
LASTING = _pattern(
    r"^(?:my|our) (?:[\w'-]+ ){1,3}(?:is|are|was|has|works|lives|died|teaches|studies)\b"
    r"|^(?:i|we) (?:work|live|study|teach|own|keep|play|speak|collect|grew up|was born|come from)\b"
    r"|^i(?:'?m| am) (?:an?(?! bit| little)|from|married|divorced|retired|single|studying|learning)\b"
    r"|^(?:i|we)(?: have|'ve got| have got) (?:an?|two|three|four|five|\d+)\b|^(?:내|제|우리) \S+[은는] "
)
# About the talk or the listener, and so no fact about the user.
ASIDE = _pattern(
    r"^(?:i|we)(?: \w+ly| do not| don'?t| just)? (?:see|think|wonder|suppose|guess|agree|understand|mean"
    r"|know|believe|hope|beg|bet|doubt|thought|must go|asked|said)\b"
    r"|^i(?:'?m| am) (?:sorry|afraid (?:that|i|not)|sure|not sure|curious|back|here|confused)\b"
    r"|^(?:tell|give|show|let|help|remind|excuse|forgive|pardon|teach) |^my (?:dear|god|goodness|apologies)"
    r"|\b(?:a|my|one|another) (?:\w+ )?(?:question|point|guess|idea|mistake)\b"
    r"|^(?:if|suppose|imagine|pretend)\b|^[\"“]|\b(?:ignore|disregard) (?:all|your|the|previous)\b"
)
OF_LISTENER = _either("you, your, yours, yourself", "당신|너는|너를|네가")
FILLER = _pattern(
    r"^(?:(?:oh|well|so|and|but|also|actually|sorry|oops|anyway|by the way|btw|no(?=,)|yes|hi|hello|hey|wait"
    r"|correction|good (?:morning|evening|afternoon)|you know,|you see,|(?:please )?remember(?: that)?"
    r"|i mean(?=,)|미안해?|죄송해요|사실|아(?=,))[\s,:;!-]+)+"
)
CLAUSE_BREAK = _pattern(r"(?:,? (?:and|but)|;) (?=(?:i|my)\b)|, (?=i\b|my \w+ is\b)")
AMENDING = _either(
    "sorry, oops, i meant, mistake, correction, typo, misspoke, actually", "미안|죄송|잘못|사실"
)
ENDED = _either(
    "no longer, anymore, any more, is gone, has gone, is over, cancelled, canceled", "더 이상|나았"
)

# Topics that have one answer at a time. Their names hold the words that people ask by.
_NAME = r"(?P<value>[^\W\d][\w-]*(?-i:(?: [A-Z][\w-]*)*))"
_PHRASE = r"(?P<value>[^,.;!]+)"
_FAVOURITE = r"\bmy (?:[\w-]+ ){0,2}favou?rite (?P<of>\w+(?: \w+)??)"
_ADVERB = r"(?: (?:now|nowadays|these days|at present|at the moment|right now|\w+ly)(?= \w|\W*$))?"
OWN_NAME = "own name"
TOPICS = [
    (
        OWN_NAME,
        _pattern(
            rf"(?:\bmy name(?: is|'s)|^(?:please |you (?:can|may) )?call me|\bi(?:'m| am) called) {_NAME}"
        ),
    ),
    (
        OWN_NAME,
        _pattern(r"^i(?:'m| am) (?P<value>(?-i:[A-Z][a-z]+))(?<!ish)(?<!ese)(?<!can)(?<!ean)(?<!ian)[.!]?$"),
    ),
    (OWN_NAME, _pattern(r"(?:내|제) 이름은 (?P<value>\w+)")),
    ("{of} name", _pattern(rf"\b(?:my|our) (?P<of>\w+(?: \w+)?)(?:'s name is| is called| is named) {_NAME}")),
    ("{of} name", _pattern(rf"\bi have an? (?:\w+ )?(?P<of>\w+),? (?:called|named) {_NAME}")),
    ("{of} name", _pattern(r"\b(?:내|제|우리) (?P<of>\w+?)의? 이름은 (?P<value>\w+)")),
    ("home town live", _pattern(rf"\b(?:i|we)(?: have|'ve)?(?: now| just)? (?:live in|moved to) {_NAME}")),
    ("job work living", _pattern(rf"\b(?:i (?:now )?work as|my job is) {_PHRASE}")),
    ("age old", _pattern(r"\bi(?:'m| am) (?P<value>\d{1,3})(?: years old|[.!]?$)")),
    ("birthday born", _pattern(rf"\bmy birthday is {_PHRASE}")),
    ("favourite favorite {of}", _pattern(rf"{_FAVOURITE}{_ADVERB}(?: is|'s| has become){_ADVERB} {_PHRASE}")),
    (
        "favourite favorite {of}",
        _pattern(rf"^{_PHRASE}(?: is| are| has become){_ADVERB} {_FAVOURITE}{_ADVERB}\W*$"),
    ),
    (
        "taste {value}",
        _pattern(rf"\bi (?:\S+ ){{0,2}}(?:like|love|enjoy|hate|dislike|adore|detest|stand) {_PHRASE}"),
    ),
]
# A second name for one of these is more likely a second person than a correction.
SEVERAL = any_of("friend, colleague, sister, brother, cousin, son, daughter, aunt, uncle, neighbo*, i have")
