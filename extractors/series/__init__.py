"""Joins the tables and profiles of several books into those of one. No model is asked."""
