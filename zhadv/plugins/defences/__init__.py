"""The built-in defences."""
