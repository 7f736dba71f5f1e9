"""The write side of the dictionaries: a builder a table."""
