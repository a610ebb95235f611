"""Polite HTTP downloads: with time-outs, a size cap and urllib3's retries."""

import threading
from concurrent.futures import Future
from typing import TYPE_CHECKING
from urllib.parse import SplitResult, urljoin, urlsplit

if TYPE_CHECKING:
    from requests import Response

USER_AGENT = "Avatar/0.1 (fetches single books for a reader and caches them)"
MAIN_SITE = "gutenberg.org"
LONGEST_PAUSE = 5  # seconds of a Retry-After that are waited
STALL_SECONDS = 20.0
MOST_BYTES = 50_000_000


class TransferError(Exception):
    """A failed download. The message is worded to follow the server's name."""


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
        raise Silent("could not be reached") from error
    except (requests.RequestException, ValueError) as error:
        raise TransferError("has a malformed address, or redirects in a circle") from error
    with response:
        _check_status(response)
        return _read(response)


def _open(url: str, seconds: float) -> "Response":
    """Wait in a thread, because the time-outs of requests do not cover a hanging name look-up."""
    import requests
    from urllib3 import Retry

    outcome: Future[Response] = Future()
    passing = (408, 429, 500, 502, 503, 504)
    retry = Retry(
        2, status_forcelist=passing, backoff_factor=0.3, raise_on_status=False, retry_after_max=LONGEST_PAUSE
    )
    session = requests.Session()
    for scheme in ("http://", "https://"):
        session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=retry))

    def request() -> None:
        headers, hooks = {"User-Agent": USER_AGENT}, {"response": _keep_off_main_site}
        try:
            outcome.set_result(
                session.get(url, headers=headers, hooks=hooks, stream=True, timeout=STALL_SECONDS)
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
    if status != 200:
        raise TransferError(cause)


def _read(response: "Response") -> bytes:
    import requests

    body = bytearray()
    try:
        for piece in response.iter_content(65_536):  # raises when short of Content-Length
            body += piece
            if len(body) > MOST_BYTES:
                raise TransferError(f"sent more than {MOST_BYTES:,} bytes, too much for a book")
    except requests.RequestException as error:
        raise TransferError("cut off the download") from error
    return bytes(body)
