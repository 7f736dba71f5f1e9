"""Rules that keep a disguised text saying what the original said."""
