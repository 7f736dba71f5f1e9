"""The audit of a block list, word by word. It needs no labelled rows."""
