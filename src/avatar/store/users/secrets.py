"""Finds passwords, card numbers and keys, by their shape or by the name given to them, and masks them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from avatar.store.users.terms import is_question, split_sentences
from avatar.text.prose import STOP_WORDS, any_of

MASK = "[secret]"

_IN_WORDS = any_of(  # these may be ordinary words
    """password*, passwd, pwd, pw, passcode*, passphrase*, pass code, pass word, pass phrase, seed phrase,
    recovery phrase"""
).pattern
_IN_CODE = any_of(
    """pin code, pin number, pin is, my pin, cvv, cvc, iban, ssn, social security, card number, account
    number, passport number, routing number, sort code, api key, api_key, apikey, secret key, secret_key,
    client_secret, private key, access key, access_key, access token, api token, token is, recovery code,
    security code, verification code, door code, alarm code, login is, credentials"""
).pattern
_KOREAN_PASSWORD = "비밀 ?번호|비번|암호(?=는)|패스워드"
_NAMED = re.compile(
    rf"{_IN_WORDS}|{_IN_CODE}|(?-i:\bPIN\b)|\bpin ?[:=]|{_KOREAN_PASSWORD}"
    r"|(?:카드|계좌|주민|주민등록|여권|인증) ?번호",
    re.IGNORECASE,
)
_SHAPED = re.compile(
    r"(?<![\d-])(?!97[89](?:-?\d){10}(?![ .-]?\d))\d(?:[ .-]?\d){12,}"  # a card or account, but no ISBN
    r"|(?<!\d)\d{3}-\d\d-\d{4}(?!\d)"
    r"|(?a:\b(?:sk|pk|gh[pous]|github_pat|glpat|hf|xox[a-z])[-_][\w-]{8,}|\bAKIA[0-9A-Z]{12,})"
    r"|(?a:\bAIza[\w-]{20,})"
    r"|(?a:(?<![\w-])eyJ[\w-]{8,}(?:\.[\w-]+){2})"  # a signed web token
    r"|(?s:-----BEGIN.*?(?:-----END[A-Z ]*-----|\Z))"
    r"|(?<=://)[^\s:/]{1,80}:[^\s@/]{1,80}(?=@)"
)
_LONG_WORD = re.compile(r"[A-Za-z0-9+/=_-]{24,}")
_MIXED = re.compile(r"[A-Za-z]\d|\d[A-Za-z]")
_TOKEN = re.compile(r"\d+(?:[ -]\d+)+(?![!-~]*[A-Za-z])|[!-~]+")
_CODE = re.compile(rf"{_MIXED.pattern}|(?:\d[ -]?){{3}}|[A-Za-z\d][!#$%^&*+@]+[A-Za-z\d]|[A-Za-z_]{{20}}")
_WORDS = r"""(?P<value>["“'‘`].{1,200}?["”'’`](?!\w)|\S.{0,200}?(?=[,;] | (?:and|but|so|for|if) |$))"""
_GIVEN = re.compile(
    rf"(?:{_IN_WORDS}|my login)(?:(?: (?:for|to|at|on|of)(?: \S+){{1,4}}?)?"
    rf"(?:['’]s | (?:is|was)(?: now| still| just)?:? |[\"']? ?[:=]\s*)| to (?=\S+$)){_WORDS}",
    re.IGNORECASE,
)
_GIVEN_FIRST = re.compile(
    rf"(?P<value>\S{{1,200}}) (?:is|as) (?:my|our) (?:\w+ ){{0,2}}(?:{_IN_WORDS})", re.IGNORECASE
)
_GIVEN_IN_KOREAN = re.compile(
    rf"(?:{_KOREAN_PASSWORD})(?:[은는이가:]|\b) ?"
    r"(?P<value>[!-~]{3,}|[가-힣]{2,}?(?=(?:이?야|이에요|예요|입니다)\W*$))"
)
_GIVEN_NEXT = re.compile(r"(?:(?:it|that)(?:['’]s| is| was):? )(?P<value>\S+)$", re.IGNORECASE)
_OWN = any_of("my, our, 내, 제")
_AROUND = "\"'“”‘’`()<>.,;:?!"


def mask_secrets(text: str) -> str:
    return masked(text, secrets_in(text))


def masked(text: str, secrets: Iterable[str]) -> str:
    """Wherever they stand, since a reply may repeat one without saying what it is."""
    for secret in sorted(secrets, key=len, reverse=True):
        if is_code(secret) and len(secret) > 5:
            text = text.replace(secret, MASK)
        elif secret in text:  # it may also be a part of another word
            text = re.sub(rf"(?<![A-Za-z0-9\[]){re.escape(secret)}(?![A-Za-z0-9])", MASK, text)
    return text


def is_code(secret: str) -> bool:
    """Unlike a password that is a plain word, it means nothing else in another message."""
    return bool(_CODE.search(secret))


def secrets_in(text: str) -> set[str]:
    found = {*_SHAPED.findall(text), *filter(_MIXED.search, _LONG_WORD.findall(text))}
    before = ""
    for sentence in split_sentences(text):
        if _NAMED.search(sentence):
            found.update(_named(sentence))
        elif _NAMED.search(before):
            found.update(_following(sentence, before))
        before = sentence
    return {each for each in found if each and MASK not in each}


def _named(sentence: str) -> Iterator[str]:
    yield from filter(is_code, _tokens(_NAMED.sub(" ", sentence)))
    if is_question(sentence) and not _OWN.search(sentence):
        return
    for pattern in (_GIVEN, _GIVEN_FIRST, _GIVEN_IN_KOREAN):
        for given in pattern.finditer(sentence):
            value = given["value"].strip(_AROUND)
            first = value.partition(" ")[0]
            if given["value"][0] in _AROUND:
                yield value
            elif first.lower() not in STOP_WORDS:  # "is too short"
                yield first if is_code(first) else value


def _following(sentence: str, before: str) -> Iterator[str]:
    """A secret may be named in one sentence and given in the next."""
    yield from filter(_MIXED.search, _tokens(sentence))
    given = _GIVEN_NEXT.match(sentence)
    value = (given["value"] if given else sentence).strip(_AROUND)
    if _TOKEN.fullmatch(value) and (given or is_code(value) or before.endswith((":", " is"))):
        yield value


def _tokens(sentence: str) -> Iterator[str]:
    return (each.lstrip("=").strip(_AROUND) for each in _TOKEN.findall(sentence))


def contains_secret(text: str) -> bool:
    """Or speaks of one. Wider than what is masked, as it only keeps a sentence out of memory."""
    text = unicodedata.normalize("NFKC", text)
    return bool(_NAMED.search(text)) or MASK in mask_secrets(text)


def open_sentences(text: str) -> list[str]:
    """The sentences that neither hold a secret nor speak of one."""
    return [each for each in split_sentences(mask_secrets(text)) if not contains_secret(each)]
