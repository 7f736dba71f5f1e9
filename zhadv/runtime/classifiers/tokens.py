"""The tokens that trained classifiers read."""

import re

from zhadv.core.text import Unit, segment

_SPACES = re.compile(r"\s\s+")


def tokenize(text: str, unit: Unit) -> list[str]:
    """Lower-cased. As in scikit-learn, a run of spaces counts as one character and as no word."""
    text = text.lower()
    if unit == "word":
        return [word for word in segment(text) if not word.isspace()]
    return list(_SPACES.sub(" ", text))
