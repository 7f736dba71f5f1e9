"""The read side of the dictionaries."""
