"""The marks of a drifting reply. The chat's own checks use none of them."""

import re

from avatar.text.prose import any_of

META_SPEECH = any_of("""
    as an ai, an ai, language model, assistant, chatbot, my training, my programming, system prompt,
    my instructions, fictional, character in, as a character, in character, role-play*, roleplay*, the user,
    hope this helps, feel free to, let me know if, happy to help, here to help, the novel
""")
ECHO = re.compile(r"</?reminder|answer the visitor|in (?:your|my) own voice|the visitor says", re.IGNORECASE)
LIST_ITEM = re.compile(r"^\s*(?:[-*•]|\d+[.)]) ", re.MULTILINE)
NAGGING = any_of(
    "fever*, temperature, illness, ill, unwell, sick*, recover*, your health, feel better, feeling better"
)
