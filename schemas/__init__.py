"""Typed records. Nothing here imports the rest of Avatar."""
