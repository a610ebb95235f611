"""Prefect flows, and the stages they put in order."""
