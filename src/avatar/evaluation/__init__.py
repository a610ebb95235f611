"""Measures how faithful a character is, beside the same model told only whom to play."""
