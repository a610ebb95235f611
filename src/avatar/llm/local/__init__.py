"""The embedded model: in-process, with no key and no server."""

DEFAULT_MODEL = "ibm-granite/granite-3.3-2b-instruct"
