"""The pages of `avatar web`. They draw what the runtime gives them at a position."""
