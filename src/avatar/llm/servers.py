"""Asks a model server which models it has, and how much each can take in. No text is sent."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from avatar.llm.keys import checked_url, connection_options

SECONDS = 3
SMALL = 6.5e9  # parameters; the models that are sold as 7B have more


@dataclass(frozen=True)
class Served:
    """A model on a server. Zero stands for what the server does not tell."""

    name: str
    url: str  # the server's, without /v1
    context: int = 0
    parameters: float = 0
    most_context: int = 0  # where a request may ask for a context of its own, as at Ollama
    cloud: str = ""  # where the server passes prompts on to

    @property
    def is_small(self) -> bool:
        return 0 < self.parameters < SMALL


@dataclass(frozen=True)
class Server:
    url: str
    key: str = ""

    def ask(self, path: str, body: dict[str, str] | None = None) -> Any:
        import httpx2

        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        try:
            with httpx2.Client(timeout=SECONDS, headers=headers, **connection_options(self.url)) as client:
                answer = client.request("POST" if body else "GET", self.url + path, json=body)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise ConnectionError from error
        return answer.json() if answer.is_success else {}

    def models(self, *ways: "Way", wanted: str = "") -> list[Served]:
        """All, or the one that is wanted, by the first of the ways that the server understands."""
        with suppress(ConnectionError):
            for way in ways:
                with suppress(LookupError, TypeError, ValueError, AttributeError):  # it is some other program
                    if found := [each for each in way(self, wanted) if wanted in ("", each.name)]:
                        return found
        return []


Way = Callable[[Server, str], Iterator[Served]]


def _ollama(server: Server, wanted: str) -> Iterator[Served]:
    tags = server.ask("/api/tags")["models"]
    loaded = {each["name"]: each.get("context_length") for each in server.ask("/api/ps").get("models") or []}
    for tag in tags:
        name, cloud = tag["name"].removesuffix(":latest"), str(tag.get("remote_host") or "")
        if wanted and wanted.removesuffix(":latest").lower() != name.lower():
            continue
        # A question about a cloud model may be passed on, so it waits until that model is chosen.
        shown = server.ask("/api/show", {"model": tag["name"]}) if wanted or not cloud else {}
        if "completion" in shown.get("capabilities", ["completion"]):
            facts = shown.get("model_info") or {}
            most = int(facts.get(f"{facts.get('general.architecture')}.context_length") or 0)
            own = re.search(r"(?m)^num_ctx\s+(\d+)", shown.get("parameters") or "")
            context = most if cloud else max(int(loaded.get(tag["name"]) or 0), int(own[1]) if own else 0)
            size = _parameters(tag["details"].get("parameter_size"))
            yield Served(wanted or name, server.url, context, size, most, cloud)


def _lm_studio(server: Server, _wanted: str) -> Iterator[Served]:
    for model in server.ask("/api/v1/models")["models"]:
        if model["type"] != "embedding":
            loaded = {each["id"]: each["config"]["context_length"] for each in model["loaded_instances"]}
            for name, context in (loaded or {model["key"]: 0}).items():
                yield Served(name, server.url, int(context), _parameters(model.get("params_string")))


def _llama_cpp(server: Server, wanted: str) -> Iterator[Served]:
    models = [each for each in server.ask("/v1/models")["data"] if each["owned_by"] == "llamacpp"]
    for model in models:
        settings = server.ask(f"/props?autoload=false&model={quote(model['id'])}")
        context = settings.get("default_generation_settings", {}).get("n_ctx", 0)
        name = wanted if wanted and len(models) == 1 else model["id"]  # a lone model answers to any name
        yield Served(name, server.url, int(context), float((model.get("meta") or {}).get("n_params", 0)))


def _any_other(server: Server, _wanted: str) -> Iterator[Served]:
    """vLLM, and gateways such as OpenRouter."""
    for model in server.ask("/v1/models")["data"]:
        if context := model.get("max_model_len") or model.get("context_length"):
            yield Served(model["id"], server.url, int(context))


def _parameters(size: str | None) -> float:
    found = re.search(r"([\d.]+)([MBT])", size or "")
    return float(found[1]) * {"M": 1e6, "B": 1e9, "T": 1e12}[found[2]] if found else 0


@dataclass(frozen=True)
class Program:
    """A server that Avatar looks for. It is never given a key."""

    title: str
    setting: str
    ports: tuple[int, ...]
    way: Way

    def addresses(self) -> list[str]:
        if not (host := os.environ.get(self.setting, "").strip().rstrip("/").removesuffix("/v1")):
            return [f"http://127.0.0.1:{port}" for port in self.ports]
        if "://" not in host:  # as Ollama reads it: a host, a port after a colon, or both
            host = re.sub(r"^(0\.0\.0\.0)?(?=:|$)", "127.0.0.1", host)
            host = f"http://{host}" if re.search(r":\d+$", host) else f"http://{host}:{self.ports[0]}"
        return [checked_url(self.setting, host)]

    def models(self, wanted: str = "") -> list[Served]:
        return [each for url in self.addresses() for each in Server(url).models(self.way, wanted=wanted)]


PROGRAMS = {
    "ollama": Program("Ollama", "OLLAMA_HOST", (11434,), _ollama),
    "lmstudio": Program("LM Studio", "LMSTUDIO_HOST", (1234,), _lm_studio),
    "llamacpp": Program("llama.cpp", "LLAMACPP_HOST", (9931, 8080), _llama_cpp),
}


def describe(base_url: str, key: str, model: str) -> Served:
    """A model at an address that the user gave, whichever program is there."""
    url = base_url.rstrip("/").removesuffix("/v1")
    found = Server(url, key).models(_llama_cpp, _ollama, _lm_studio, _any_other, wanted=model)
    return found[0] if found else Served(model, url)
