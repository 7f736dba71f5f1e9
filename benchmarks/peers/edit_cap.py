"""The cap on edits, counted from the two texts alone. Both environments import this."""

import re
from difflib import SequenceMatcher


def edited_spans(text, adversarial):
    """The spans of `text` that changed. An empty span is an insertion."""
    if len(text) == len(adversarial):
        pairs = enumerate(zip(text, adversarial, strict=True))
        in_place = [(at, at + 1) for at, (old, new) in pairs if old != new]
        # No alignment can cost less than one, and most candidates stop here.
        return (
            in_place if len(in_place) < 2 else min(in_place, _aligned(text, adversarial), key=cost)
        )
    return _aligned(text, adversarial)


def _aligned(text, adversarial):
    steps = SequenceMatcher(None, text, adversarial, autojunk=False).get_opcodes()
    return [(start, end) for kind, start, end, _, _ in steps if kind != "equal"]


def cost(spans):
    """As `--unit char` counts: each character changed costs one, and so does an insertion."""
    return sum(max(1, end - start) for start, end in spans)


class EditCap:
    def __init__(self, text, rate, protect):
        self.text = text
        self.limit = max(1, int(rate * len(text) + 1e-9))
        self.protected = [found.span() for p in protect for found in re.finditer(p, text)]

    def protects(self, start, end):
        return any(start < last and first < end for first, last in self.protected)

    def allows(self, adversarial):
        spans = edited_spans(self.text, adversarial)
        return cost(spans) <= self.limit and not any(self.protects(*span) for span in spans)
