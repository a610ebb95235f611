"""A model in the test's own process, which gives the next of its answers, and then parrots its prompt."""

import json

from avatar.llm.base import Backend
from standins.instances import parroted


class Scripted(Backend):
    name = "scripted"

    def __init__(self, *answers, budget=24_000):
        super().__init__()
        self.answers, self.budget, self.prompts, self.instructions = list(answers), budget, [], set()

    def stream(self, messages, *, max_tokens):
        raise AssertionError("extractors do not stream")

    def write_json(self, messages, schema, max_tokens):
        self.prompts.append(prompt := messages[-1].content)
        self.instructions.add(messages[0].content)
        answer = self.answers.pop(0) if self.answers else parroted(schema, prompt)
        if isinstance(answer, Exception):
            raise answer
        return json.dumps(answer)
