"""Plain-text tools that both the pipeline and the conversation need."""
