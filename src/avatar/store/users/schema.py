"""The tables. Step N takes a file from version N - 1 to N; a change of format is a new step."""

CONVERSATIONS = """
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
"""

STEPS = [CONVERSATIONS]
