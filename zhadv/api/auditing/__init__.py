"""The audit: every attack on a sample of the rows, summed up in one verdict."""
