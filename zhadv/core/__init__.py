"""Text, span edits, protocols and errors. Imports no other part."""
