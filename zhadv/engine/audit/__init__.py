"""An audit's sample, its account of queries, and its statistics."""
