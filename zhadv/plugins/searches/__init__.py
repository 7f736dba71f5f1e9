"""The built-in searches."""
