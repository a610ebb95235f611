"""Turn a novel into characters you can talk to."""
