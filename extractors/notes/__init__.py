"""The model reads the book once, and code checks its notes against the text."""
