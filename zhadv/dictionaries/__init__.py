"""Reads the compiled dictionary."""
