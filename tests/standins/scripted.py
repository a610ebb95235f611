"""A model in the test's own process, which parrots its prompt unless a script says otherwise."""

import json

from avatar.llm.base import Backend
from avatar.llm.json_forms import inline_references
from standins.instances import parroted


class Scripted(Backend):
    name = "scripted"

    def __init__(self, script=None, budget=3400):
        """`script` maps words in a prompt to fields of the answer. A field that the form lacks is ignored."""
        super().__init__()
        self.script, self.budget, self.prompts = script or {}, budget, []

    def stream(self, messages, *, max_tokens):
        raise AssertionError("extractors do not stream")

    def write_json(self, messages, schema, max_tokens):
        self.prompts.append(prompt := messages[-1].content)
        answer = parroted(inline_references(schema), prompt)
        answer |= {field: [] for field in ("facts", "thinks", "overhears") if field in answer}
        for words, fields in self.script.items():
            if words in prompt:
                answer |= {field: value for field, value in fields.items() if field in answer}
        return json.dumps(answer)
