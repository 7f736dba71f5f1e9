"""The parts of a `Matcher`."""
