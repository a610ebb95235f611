"""What is kept about each user, in one folder and one SQLite file apiece."""

from avatar.store.users.places import Places
from avatar.store.users.store import UserStore

__all__ = ["Places", "UserStore"]
