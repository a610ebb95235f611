"""The embedded model: in-process, with no key and no server."""
