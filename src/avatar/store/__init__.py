"""What is kept on disk: the workspace and the search index."""
