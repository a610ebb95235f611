"""A book at a position: the view, who knows what, and retrieval."""
