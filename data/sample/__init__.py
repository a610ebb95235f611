"""The sample story, shipped as `avatar.sample`."""
