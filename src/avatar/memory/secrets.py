"""Knows a sentence that holds a password, a card number or a key."""

import re
import unicodedata

from avatar.store.users.terms import split_sentences
from avatar.text.prose import any_of

_NAMED = any_of(
    """password*, passwd, pwd, pw, passcode*, passphrase*, pass code, pass word, pin code, pin number,
    pin is, my pin, cvv, cvc, iban, ssn, social security, card number, account number, passport number,
    routing number, sort code, api key, api_key, apikey, secret key, private key, access key, access
    token, api token, token is, seed phrase, recovery phrase, recovery code, security code, door code,
    alarm code, login is, credentials"""
)
_NAMED_IN_KOREAN = re.compile(r"비밀 ?번호|비번|암호는|패스워드|(?:카드|계좌|주민|주민등록|여권|인증) ?번호")
_SHAPED = re.compile(
    r"(?:\d[ .-]?){12}\d"  # a card, account or resident number
    r"|\b\d{3}-\d\d-\d{4}\b"
    r"|\b(?:sk|pk|ghp|gho|hf|xox[a-z])[-_][\w-]{8}|\bAKIA[0-9A-Z]{12}|-----BEGIN"
    r"|://[^\s:/]{1,80}:[^\s@]{1,80}@",
    re.ASCII,
)
_LONG_WORD = re.compile(r"[A-Za-z0-9+/=_-]{24,}")
_CODE = re.compile(r"[^\W\d]\d|\d[^\W\d]|\d{4}|^\S+$|^it(?:['’]s| is) \S+$", re.IGNORECASE)


def holds_secret(text: str) -> bool:
    text = unicodedata.normalize("NFKC", text)
    is_key = any(re.search(r"\d", word) and re.search(r"[A-Za-z]", word) for word in _LONG_WORD.findall(text))
    return is_key or any(pattern.search(text) for pattern in (_NAMED, _NAMED_IN_KOREAN, _SHAPED))


def open_sentences(text: str) -> list[str]:
    """The sentences that hold no secret. One may be named in a sentence and given in the next."""
    said = split_sentences(text)
    secret = [holds_secret(each) for each in said]
    return [
        each
        for each, is_secret, follows_one in zip(said, secret, [False, *secret], strict=False)
        if not is_secret and not (follows_one and _CODE.search(each))
    ]
