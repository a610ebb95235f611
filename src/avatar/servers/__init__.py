"""Servers that offer the characters to other programs."""
