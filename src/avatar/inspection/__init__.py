"""A book's tables and health, for people who work with data. Nothing here obeys the position."""
