"""Searches, constraints, the batching runner and metrics."""
