"""The tables. Step N takes a file from version N - 1 to N; a change of format is a new step."""

import sqlite3
from collections.abc import Callable

from avatar.store.users.masking import mask_stored_turns

TABLES = """
CREATE TABLE progress (book TEXT PRIMARY KEY, place TEXT NOT NULL);

CREATE TABLE places (id INTEGER PRIMARY KEY, book TEXT NOT NULL, place TEXT NOT NULL, UNIQUE (book, place));

CREATE TABLE conversations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    book TEXT NOT NULL,
    character TEXT NOT NULL,
    place_id INTEGER NOT NULL REFERENCES places,
    started REAL NOT NULL,
    closed REAL,
    parent INTEGER REFERENCES conversations,
    summary TEXT NOT NULL,
    soul TEXT NOT NULL,
    user_notes TEXT NOT NULL
);

CREATE TABLE turns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation INTEGER NOT NULL REFERENCES conversations,
    at REAL NOT NULL,
    user_text TEXT NOT NULL,
    reply TEXT NOT NULL,
    details TEXT NOT NULL
);
CREATE INDEX turns_by_conversation ON turns (conversation);
CREATE VIRTUAL TABLE turn_terms USING fts5 (told, rest);

-- What each turn left behind in the character.
CREATE TABLE impressions (
    turn INTEGER PRIMARY KEY REFERENCES turns,
    emotion TEXT NOT NULL,
    warmth REAL NOT NULL,
    intention TEXT NOT NULL
);
CREATE TABLE vectors (turn INTEGER PRIMARY KEY REFERENCES turns, model TEXT NOT NULL, vector BLOB NOT NULL);

CREATE TABLE memories (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    book TEXT NOT NULL,
    character TEXT NOT NULL,
    place_id INTEGER NOT NULL REFERENCES places,
    turn INTEGER NOT NULL,
    text TEXT NOT NULL,
    kind TEXT NOT NULL,
    topic TEXT NOT NULL,
    signs TEXT NOT NULL,
    signs_needed INTEGER NOT NULL,
    created REAL NOT NULL,
    ends REAL,
    pinned INTEGER NOT NULL DEFAULT 0,
    replaced_by INTEGER
);
CREATE INDEX memories_by_turn ON memories (turn);
CREATE VIRTUAL TABLE memory_terms USING fts5 (terms);

CREATE TABLE moods (
    book TEXT NOT NULL,
    character TEXT NOT NULL,
    at REAL NOT NULL,
    swing TEXT NOT NULL,
    PRIMARY KEY (book, character)
);

-- Each SOUL.md that was written, so that the user's edits can be told from the generated text.
CREATE TABLE souls (mark TEXT PRIMARY KEY, book TEXT NOT NULL, character TEXT NOT NULL, draft TEXT NOT NULL);
"""

INDEXES = """
CREATE INDEX memories_ending ON memories (ends, turn) WHERE ends NOT NULL;
CREATE INDEX memories_pinned ON memories (id) WHERE pinned;
CREATE INDEX memories_by_kind ON memories (kind);
CREATE INDEX memories_by_topic ON memories (topic);
"""

SCENES = """
CREATE TABLE scenes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    seats TEXT NOT NULL,
    role TEXT NOT NULL,
    setting TEXT NOT NULL
);

CREATE TABLE scene_lines (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    scene INTEGER NOT NULL REFERENCES scenes,
    at REAL NOT NULL,
    speaker INTEGER,
    text TEXT NOT NULL,
    details TEXT NOT NULL
);
CREATE INDEX lines_by_scene ON scene_lines (scene);
"""

PAGE_STATE = """
CREATE TABLE page_state (
    book TEXT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (book, name)
);
"""

STEPS: list[str | Callable[[sqlite3.Connection], None]] = [
    TABLES,
    INDEXES,
    mask_stored_turns,
    SCENES,
    PAGE_STATE,
]
