"""Terminal tables and HTML."""
