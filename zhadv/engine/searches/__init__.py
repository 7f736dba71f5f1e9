"""Ways to choose edits."""
