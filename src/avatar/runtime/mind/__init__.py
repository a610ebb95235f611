"""Holds a released import path. The code is in `avatar.memory`."""
