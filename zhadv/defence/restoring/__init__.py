"""Reads disguised text back, as a noisy channel over a character language model."""
