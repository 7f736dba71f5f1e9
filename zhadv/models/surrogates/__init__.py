"""The stand-ins that attacks learn from `--train`."""
