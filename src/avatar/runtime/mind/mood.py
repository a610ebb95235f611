from avatar.memory.mood import Mood

__all__ = ["Mood"]
