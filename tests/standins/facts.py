"""What the stand-ins answer when asked what a message tells of the user. It tests only the plumbing."""

import re

REFLECTION = "a record to take notes on"  # in the request

# A sentence, with the fact that it gives: its text, kind and key, and a word of the fact that it replaces.
SCRIPT = {
    "Sorry, he is Moss, not Pip.": ("My dog is called Moss.", "lasting", "Moss", "Pip"),
    "Sorry, it is Quillon, not Zebedee.": ("My name is Quillon.", "preference", "Quillon", "Zebedee"),
    "미안, 초코가 아니라 보리야.": ("내 강아지 이름은 보리야.", "lasting", "보리", "초코"),
    "내 강아지 이름은 초코야.": (None, "lasting", "초코", None),
    "My current favourite season is spring.": (None, "preference", "spring", "autumn"),
    "My name is Samira.": (None, "preference", "Samira", "Sam."),
    "Call me Sam.": (None, "preference", "Sam", None),
    "I moved to York.": (None, "lasting", "York", "Leeds"),
    "I have a fever.": (None, "passing", "fever", None),
    "I have a headache.": (None, "passing", "headache", None),
    "I am dining out tonight.": (None, "passing", "dining", None),
    "I have chest pain.": (None, "worry", "chest pain", None),
}


def fact(text, kind="lasting", key=None, replaces=0):
    return {"text": text, "kind": kind, "key": key or text.split()[-1], "replaces": replaces}


def scripted_facts(prompt):
    """Beyond the script, a sentence that starts with "I" or "My" is a fact, and its last word is its key."""
    known, _, message = prompt.partition("Message: ")
    facts = []
    for said in re.split(r"(?<=[.?!])\s+", message.strip()):
        if said in SCRIPT:
            text, kind, key, outdated = SCRIPT[said]
            numbers = (n for n, line in enumerate(known.splitlines(), 1) if outdated and outdated in line)
            facts.append(fact(text or said, kind, key, next(numbers, 0)))
        elif re.match(r"(?i)(I|My) ", said):
            is_taste = re.match(r"(?i)I (love|like|prefer|enjoy)|My (name|favourite)", said)
            facts.append(fact(said, "preference" if is_taste else "lasting"))
    return facts[:3]
