"""Polite HTTP downloads: one attempt, with time-outs and a size cap. The flow retries."""

import threading
import time
from concurrent.futures import Future
from email.utils import mktime_tz, parsedate_tz
from typing import TYPE_CHECKING
from urllib.parse import SplitResult, urljoin, urlsplit

if TYPE_CHECKING:
    from requests import Response

USER_AGENT = "Avatar/0.1 (fetches single books for a reader and caches them)"
MAIN_SITE = "gutenberg.org"
LONGEST_PAUSE = 30.0
STALL_SECONDS = 20.0
MOST_BYTES = 50_000_000


class TransferError(Exception):
    """A failed download. The message is worded to follow the server's name."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after  # seconds, if another attempt may succeed


class Missing(TransferError):
    """The server works, but offers no such file."""


class Silent(TransferError):
    """The server never answered."""


def web_address(url: str) -> SplitResult | None:
    try:
        address = urlsplit(url)
    except ValueError:
        return None
    return address if address.scheme in ("http", "https") and address.hostname else None


def is_main_site(url: str) -> bool:
    """Project Gutenberg's own site, which blocks the addresses of scripts for days."""
    address = web_address(url)
    host = (address.hostname or "") if address else ""
    return host.rstrip(".") in (MAIN_SITE, f"www.{MAIN_SITE}", f"m.{MAIN_SITE}")


def download(url: str, seconds_to_answer: float) -> bytes:
    import requests

    try:
        response = _open(url, seconds_to_answer)
    except (TimeoutError, requests.Timeout) as error:
        raise Silent("did not answer in time") from error
    except requests.exceptions.SSLError as error:
        raise Silent("could not be reached securely (a TLS or certificate fault)") from error
    except requests.ConnectionError as error:
        raise Silent("could not be reached", retry_after=0) from error
    except (requests.RequestException, ValueError) as error:
        raise TransferError("has a malformed address, or redirects in a circle") from error
    with response:
        _check_status(response)
        return _read(response)


def _open(url: str, seconds: float) -> "Response":
    """Wait in a thread, because the time-outs of requests do not cover a hanging name look-up."""
    import requests

    outcome: Future[Response] = Future()

    def request() -> None:
        headers, hooks = {"User-Agent": USER_AGENT}, {"response": _keep_off_main_site}
        try:
            outcome.set_result(
                requests.get(url, headers=headers, hooks=hooks, stream=True, timeout=STALL_SECONDS)
            )
        except Exception as error:  # noqa: BLE001 - raised again in the waiting thread
            outcome.set_exception(error)

    threading.Thread(target=request, daemon=True).start()
    return outcome.result(seconds)


def _keep_off_main_site(response: "Response", **_options: object) -> None:
    if response.is_redirect and is_main_site(urljoin(response.url, response.headers["Location"])):
        response.close()
        raise Missing(f"redirects to {MAIN_SITE}, which blocks scripts")


def _check_status(response: "Response") -> None:
    status = response.status_code
    cause = f"answered with HTTP status {status}"
    if status in (404, 410):
        raise Missing(cause)
    if status in (408, 429) or status >= 500:
        pause = max(0.0, _seconds_asked(response.headers.get("Retry-After", "")))
        if pause > LONGEST_PAUSE:
            raise TransferError(f"{cause} and asks for a wait of {pause:.0f} seconds")
        raise TransferError(cause, retry_after=pause)
    if status != 200:
        raise TransferError(cause)


def _seconds_asked(retry_after: str) -> float:
    """Retry-After holds either seconds or a date."""
    if retry_after.strip().isdecimal():
        return float(retry_after)
    date = parsedate_tz(retry_after)
    return mktime_tz(date) - time.time() if date else 0.0


def _read(response: "Response") -> bytes:
    import requests

    body = bytearray()
    try:
        for piece in response.iter_content(65_536):  # raises when short of Content-Length
            body += piece
            if len(body) > MOST_BYTES:
                raise TransferError(f"sent more than {MOST_BYTES:,} bytes, too much for a book")
    except requests.RequestException as error:
        raise TransferError("cut off the download", retry_after=0) from error
    return bytes(body)
