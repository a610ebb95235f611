"""Text in, records out. Extractors touch no workspace and never import Prefect."""
