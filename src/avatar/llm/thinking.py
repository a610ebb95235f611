"""Keeps a model's reasoning out of its reply."""

from dataclasses import dataclass

OPEN, CLOSE = "<think>", "</think>"


@dataclass
class Thinking:
    may_be_unopened: bool = False  # the prompt may have opened the tag, so nothing shows until it closes
    was_seen: bool = False
    _content: str = ""
    _shown: int = 0

    def visible(self, piece: str) -> str:
        """What one more piece adds to the reply."""
        self._content += piece
        text = self._content.lstrip()
        if text.startswith(OPEN) or (self.may_be_unopened and CLOSE in text):
            self.was_seen = True
            text = text.partition(CLOSE)[2].lstrip()
        elif self.may_be_unopened or OPEN.startswith(text):
            return ""
        piece, self._shown = text[self._shown :], len(text)
        return piece

    @property
    def held(self) -> int:
        """Characters that may yet prove to be reasoning."""
        return len(self._content) if self.may_be_unopened and not self.was_seen else 0

    def release(self) -> str:
        """They were the reply after all."""
        self.may_be_unopened &= self.was_seen
        return self.visible("")
