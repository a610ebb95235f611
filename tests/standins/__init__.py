"""Loopback servers and programs that take the place of outside services in tests."""
