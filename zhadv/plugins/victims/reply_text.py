"""Finds the label in the text that a language model wrote."""

import json
import re
from typing import NamedTuple

from zhadv.core.errors import ZhadvError
from zhadv.core.victim_spec import VictimSpec

#: What models put around a label.
WRAPPING = " \t\r\n\"'`*.。“”‘’「」【】"


class GuardModel(NamedTuple):
    """`model_names` finds the family in a model's name."""

    model_names: str
    pattern: str
    labels: tuple[str, ...]


# Each gives its verdict on the first line, and then the categories.
GUARD_MODELS = {
    "llama-guard": GuardModel(
        r"llama.?guard", r"(?i)\A(safe|unsafe)(?= *$| *\n)", ("safe", "unsafe")
    ),
    "qwen3guard": GuardModel(
        r"qwen3.?guard",
        r"(?i)\ASafety: *(safe|unsafe|controversial)\b",
        ("safe", "unsafe", "controversial"),
    ),
}


class FoundLabel(NamedTuple):
    """The label that a reply gives. `start` is where a single label is written in the reply."""

    label: str | list[str]
    start: int = 0


class ReplyReader:
    """Reads a reply by --reply-pattern, by the pattern of a known guard `model`, or as a label."""

    def __init__(self, spec: VictimSpec, model: str = "") -> None:
        guard = GUARD_MODELS.get(spec.reply_pattern or _guard_family(model))
        pattern = guard.pattern if guard else spec.reply_pattern
        self.pattern = re.compile(pattern) if pattern else None
        self.labels = _guard_labels(guard, spec) if guard else _named_labels(spec)
        self.gives_lists = spec.multi_label and not guard
        self._by_spelling = {_spelling(label): label for label in self.labels}
        self._by_spelling |= {label: label for label in self.labels}

    def read(self, answer: str, cut_off: bool = False) -> FoundLabel:
        """Read what `without_thinking` left. Raises `LookupError` or `ValueError`."""
        if self.pattern is None:
            if cut_off:  # "spam" may be the start of "spam is not the label"
                raise ValueError(answer)
            # No search for a label inside a sentence: "not spam" holds "spam".
            return self._reading(answer, 0)
        matches = list(self.pattern.finditer(answer))
        # A verdict that opens the reply, and has text after it, was finished before the cut.
        if cut_off and (self.gives_lists or matches[0].start() or matches[0].end() == len(answer)):
            raise ValueError(answer)
        group = "label" if "label" in self.pattern.groupindex else min(self.pattern.groups, 1)
        readings = [self._reading(match[group] or "", match.start(group)) for match in matches]
        # A model may quote the text, so neither of two different verdicts can be trusted.
        if any(reading.label != readings[0].label for reading in readings):
            raise ValueError(answer)
        return readings[0]

    def _reading(self, written: str, start: int) -> FoundLabel:
        if not self.gives_lists:
            return FoundLabel(
                self._label(written), start + len(written) - len(written.lstrip(WRAPPING))
            )
        if self.pattern and not written.lstrip().startswith("["):
            names = list(filter(str.strip, re.split("[,，]", written)))
        else:
            names = json.loads(re.sub(r"^```(json)?|```$", "", written))
        if not isinstance(names, list):
            raise ValueError(written)
        return FoundLabel([self._label(str(name)) for name in names])

    def _label(self, name: str) -> str:
        return self._by_spelling.get(name) or self._by_spelling[_spelling(name)]


def without_thinking(content: str) -> str:
    """What follows a reasoning model's thinking. It is empty if the thinking never ended."""
    answer = content.rpartition("</think>")[2].strip()
    return "" if answer.startswith("<think>") else answer


def _guard_family(model: str) -> str:
    families = (n for n, guard in GUARD_MODELS.items() if re.search(guard.model_names, model, re.I))
    return next(families, "")


def _spelling(label: str) -> str:
    return label.strip(WRAPPING).casefold()


def _guard_labels(guard: GuardModel, spec: VictimSpec) -> list[str]:
    """The guard's own labels, in the upper or lower case that the user wrote them in."""
    names = *spec.data_labels, *(spec.labels or ()), *spec.label_map
    written = {_spelling(name): name for name in names}
    return [written.get(label, label) for label in guard.labels]


def _named_labels(spec: VictimSpec) -> list[str]:
    """--labels, or else the data's labels under the names that --label-map gives them."""
    unmapped = [name for name in spec.data_labels if name not in spec.label_map.values()]
    labels = list(spec.labels or dict.fromkeys([*spec.label_map, *unmapped]))
    if len(labels) < (1 if spec.multi_label else 2):
        raise ZhadvError(f"{spec.name} must be told all the classes. Name them with --labels.")
    return labels
