"""Builds the dictionary, with one builder for each table."""
