"""Datasets in, run files in and out."""
