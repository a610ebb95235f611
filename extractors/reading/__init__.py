"""A model's reading of a book, and the tables that follow from it. docs/reading.md describes both."""
