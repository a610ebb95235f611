"""Emotion, memory and identity files. `mind.Mind` is the way in."""
