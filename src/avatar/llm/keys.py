"""Reads a service's key and address, and keeps the key off any path that others could read."""

import ipaddress
import os
import re
from functools import cache
from ssl import SSLContext
from typing import Any
from urllib.parse import urlsplit

from avatar.schemas.errors import ModelError

KEY_HEADERS = ("authorization", "x-api-key")
PLAIN_HEADERS = ("host", "accept", "content-type", "content-length")


def read_key(setting: str) -> str:
    key = os.environ.get(setting, "").strip()
    if not re.fullmatch(r"[!-~]*", key):
        raise ModelError(f"{setting} holds characters that no key has. Copy the key again.")
    return key


def read_url(setting: str, default: str) -> str:
    return checked_url(setting, os.environ.get(setting, "").strip() or default)


def checked_url(setting: str, url: str) -> str:
    if not re.fullmatch(r"https?://([^\s/?#\\]+@)?([\w.-]+|\[[0-9a-fA-F:]+\])(:[0-9]{1,5})?(/\S*)?", url):
        raise ModelError(f"{setting} is not a web address. Write it as http://HOST:PORT/PATH, or unset it.")
    return url


def is_this_machine(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified


def is_safe_for_keys(url: str) -> bool:
    return url.startswith("https://") or is_this_machine(url)


def why_unsafe(setting: str) -> str:
    return (
        f"{setting} is plain HTTP to another machine, so no key is sent there. "
        "Give an https:// address, or a tunnel to 127.0.0.1 such as `ssh -L` makes."
    )


def connection_options(url: str) -> dict[str, Any]:
    """A proxy can read plain HTTP, and could not reach this machine's server anyway."""
    may_use_proxy = url.startswith("https://") or not is_this_machine(url)
    return {"trust_env": may_use_proxy, "verify": _certificates(may_use_proxy)}


@cache
def _certificates(trust_env: bool) -> SSLContext:
    """Reading them takes far longer than asking a server on this machine."""
    import httpx2

    return httpx2.create_ssl_context(trust_env=trust_env)


def client_options(url: str, *, is_trusted: bool = True) -> dict[str, Any]:
    """For an SDK's HTTP client, so that neither a proxy nor a redirect gets to read the key."""
    import httpx2

    origin = httpx2.URL(url).origin

    async def drop_key_elsewhere(request: httpx2.Request) -> None:
        for name in KEY_HEADERS if request.url.origin != origin else ():
            request.headers.pop(name, None)
        # The SDK adds headers from settings of its own, such as the id of an account.
        for name in () if is_trusted else set(request.headers) - set(PLAIN_HEADERS):
            del request.headers[name]

    return connection_options(url) | {"event_hooks": {"request": [drop_key_elsewhere]}}
