"""Emotion, memory and identity files."""
