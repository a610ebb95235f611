"""Has a character open a conversation, for a card."""

import json
from contextlib import suppress

from avatar.files import replace_file
from avatar.runtime.persona import Controls, Persona
from avatar.runtime.record import TurnRecord
from avatar.runtime.turn import ATTEMPTS
from avatar.store.book import digest
from avatar.story.recap import own_story
from avatar.templates import render


def write_greetings(persona: Persona) -> list[str]:
    """Checked like any reply, and kept with the book. `persona` must have no memory of the user."""
    controls = Controls(persona, apart=True)
    session, profile = controls.session, persona.profile
    lately = [episode.text for episode in own_story(controls.view, profile)[-1:]]
    kinds = ("news", "wish", "welcome") if lately else ("welcome", "wish")  # with no notes there is no news
    cues = [render(__file__, "greeting", kind=kind, lately=lately) for kind in kinds]
    key = digest(repr([session.model.name, session.soul, persona.position, cues]))
    path = controls.view.story.files.answers / f"greetings-{key}.json"
    with suppress(FileNotFoundError, ValueError):
        return [str(each) for each in json.loads(path.read_bytes())]
    records = [TurnRecord(message=cue, speaker="The visitor") for cue in cues]
    for record in records:
        list(controls.stream(record))
    whole = [record for record in records if len(record.rejections) < ATTEMPTS] or records
    greetings = list(dict.fromkeys(_unquoted(record.reply) for record in whole if record.reply))
    replace_file(path, json.dumps(greetings))
    return greetings


def _unquoted(reply: str) -> str:
    inner = reply.strip('"“”')
    return reply if any(mark in inner for mark in '"“”') else inner
