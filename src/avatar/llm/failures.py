"""Turns what a model service says into one error with a cause and a fix, and never a key."""

import os
import re
from dataclasses import dataclass

from avatar.schemas.errors import ModelError, UnusableAnswerError

KEY_SETTINGS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY")

_OVERFLOW = re.compile(
    r"(prompt|input) is too long|context[ _](length|size|window)|request_too_large", re.IGNORECASE
)
_SPEND_CAP = re.compile(
    r"insufficient_quota|credit balance|spend(ing)?[ _](cap|limit)|usage limit|hit your .*limit|max_budget",
    re.IGNORECASE,
)
_REFUSAL = re.compile(r"usage polic|content_(filter|policy)", re.IGNORECASE)
_BAD_KEY = re.compile(
    r"/login|not logged in|valid api key|api.key.(not valid|invalid|expired)", re.IGNORECASE
)


@dataclass(frozen=True)
class Advice:
    """One service's fixes."""

    key: str
    model: str
    connection: str
    overflow: str = "Set AVATAR_CONTEXT_TOKENS lower, or send a shorter message."


class RejectedError(ModelError):
    """The service would not take the request as it was written."""


class OverflowedError(ModelError):
    """The service's context was too small."""


class PassingError(ModelError):
    """The same call may well succeed a little later."""


def explain(name: str, advice: Advice, status: int | None, body: object) -> ModelError:
    """`body` is the service's own account of the error, as JSON or as text."""
    said = quote(body)
    status = status or _status_in(body)
    if status == 413 or _OVERFLOW.search(str(body)):
        return overflowed(name, advice, said)
    if status == 402 or _SPEND_CAP.search(str(body)):
        return ModelError(
            f"{name} has reached a spending or usage cap{said}. Raise the cap or wait for it to reset."
        )
    if _REFUSAL.search(str(body)):
        return refused(name, said)
    if status == 401 or _BAD_KEY.search(str(body)):
        return ModelError(f"{name} did not accept the key or login{said}.", hint=advice.key)
    if status == 403:
        return RejectedError(f"{name} denied access{said}.", hint=advice.key)
    if status == 404:
        return ModelError(f"{name} was not found{said}.", hint=advice.model)
    if status == 429:
        return PassingError(
            f"{name} is rate limited{said}. Wait a minute and try again; if it lasts, check the spending cap."
        )
    if status is not None and 400 <= status < 500:
        return RejectedError(f"{name} rejected the request{said}.", hint="Pick another model with --llm.")
    return PassingError(
        f"{name} failed while answering{said}. Try again.", hint="Or pick another model with --llm."
    )


def _status_in(body: object) -> int | None:
    """An error in mid-stream has no HTTP status, but gateways put one in its code."""
    code = str(body.get("code")) if isinstance(body, dict) else ""
    return int(code) if re.fullmatch(r"[45][0-9]{2}", code) else None


def unreachable(name: str, advice: Advice) -> ModelError:
    return ModelError(f"{name} could not be reached, or stopped answering.", hint=advice.connection)


def silent(name: str, advice: Advice, seconds: float) -> ModelError:
    return ModelError(
        f"{name} sent nothing for {seconds:,.0f} s, so Avatar hung up.",
        hint=f"{advice.connection} If it is only slow, set AVATAR_SILENCE_SECONDS higher.",
    )


def broke_off(name: str, advice: Advice) -> ModelError:
    return PassingError(f"{name} broke off before the end of its answer.", hint=advice.connection)


def overflowed(name: str, advice: Advice, said: str = "") -> ModelError:
    return OverflowedError(f"The prompt does not fit the context of {name}{said}.", hint=advice.overflow)


def refused(name: str, said: str = "") -> UnusableAnswerError:
    return UnusableAnswerError(
        f"{name} refused to answer{said}. Reword the request.", hint="Or pick another model with --llm."
    )


def quote(body: object) -> str:
    """The service's own words, in brackets, on one short line."""
    if isinstance(body, list) and body:  # Gemini
        body = body[0]
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    text = str(body or "")
    for setting in KEY_SETTINGS:
        if key := os.environ.get(setting, "").strip():
            text = re.sub(rf"(?<![A-Za-z]){re.escape(key)}(?![A-Za-z])", "[key]", text)
    text = re.sub(r"\bsk-[\w*.-]+", "[key]", text)  # services also quote a key in part
    text = " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
    return f" ({text[:240].rstrip('.')})" if text else ""
