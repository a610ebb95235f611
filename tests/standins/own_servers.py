"""Ollama, LM Studio and llama.cpp on loopback: what each tells of itself, and Ollama's own chat route."""

import json

from standins.openai_server import OpenAIServer


class Ollama(OpenAIServer):
    def __init__(self, size="8.0B", most=131_072, loaded=4096, **tag):
        super().__init__()
        facts = {"general.architecture": "llama", "llama.context_length": most}
        self.pages = {
            "/api/tags": {"models": [{"name": "llama:latest", "details": {"parameter_size": size}, **tag}]},
            "/api/ps": {"models": [{"name": "llama:latest", "context_length": loaded}]},
            "/api/show": {"capabilities": ["completion"], "model_info": facts},
        }

    def answer(self, request):
        assert request.path == "/api/chat"
        return self.respond(request.body, request.body["format"] or None)

    def events(self, body, reply):
        parts = [{"message": {"content": piece}} for piece in self.pieces(reply)]
        end = {"done_reason": "stop", "prompt_eval_count": reply.prompt_tokens, "eval_count": len(parts)}
        for part in [*parts, {"error": reply.error} if reply.error else end]:
            yield json.dumps(part).encode() + b"\n"


class LMStudio(OpenAIServer):
    def __init__(self):
        super().__init__()
        chat = {"type": "llm", "params_string": "14B", "max_context_length": 131_072}
        loaded = [{"id": "qwen", "config": {"context_length": 20_000}}]
        models = [
            chat | {"key": "qwen", "loaded_instances": loaded},
            chat | {"key": "idle", "loaded_instances": []},
            {"type": "embedding", "key": "nomic", "loaded_instances": []},
        ]
        self.pages = {"/api/v1/models": {"models": models}}


class LlamaCpp(OpenAIServer):
    def __init__(self):
        super().__init__()
        meta = {"n_params": 3_200_000_000, "n_ctx_train": 131_072}
        self.pages = {
            "/v1/models": {"data": [{"id": "small.gguf", "owned_by": "llamacpp", "meta": meta}]},
            "/props": {"default_generation_settings": {"n_ctx": 4096}},
        }
