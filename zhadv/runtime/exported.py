"""What the functions of an exported package call."""

import re
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Literal, TypeVar

import numpy as np

from zhadv.core.chunks import by_characters
from zhadv.core.files import read_json
from zhadv.core.probabilities import probabilities
from zhadv.core.text import Unit
from zhadv.runtime.classifiers.linear import LinearModel, read_linear
from zhadv.runtime.classifiers.onnx_models import OnnxBert, OnnxNetwork
from zhadv.runtime.classifiers.paired import PARTNER, PARTNER_UNIT, SHARE, Model, paired_logits
from zhadv.runtime.classifiers.trees import TreeModel
from zhadv.runtime.hardened import load_guard, load_reader, load_restorer
from zhadv.runtime.preprocessing import preprocess

T = TypeVar("T")
Engine = Literal["linear", "trees", "network", "bert"]

CLASSIFIER = "classifier.json"
#: Where the restorer that `harden --defence` named is kept.
NAMED_DEFENCE = "defence"
# Bounds the memory of one call, however many texts it is given.
CHARACTERS_AT_ONCE = 100_000
# JSON can spell half of a surrogate pair, which the tokenizers written in Rust cannot read.
_SURROGATE = re.compile("[\ud800-\udfff]")


class LoadedOnce(Generic[T]):
    """Loads on first use, so that a server may import its package and then fork."""

    def __init__(self, load: Callable[[Path], T], folder: Path) -> None:
        self._load, self._folder = load, folder
        self._lock = threading.Lock()
        self._loaded: T | None = None

    def get(self) -> T:
        with self._lock:
            if self._loaded is None:
                self._loaded = self._load(self._folder)
            return self._loaded


@dataclass(frozen=True)
class Description:
    """All that predicting needs of a model's settings. The rest may name the user's files."""

    engine: Engine
    labels: list[str]
    multi_label: bool
    unit: Unit
    spelled: bool


class ExportedClassifier:
    """A trained or hardened model, from the folder that `zhadv export` wrote."""

    def __init__(self, folder: Path) -> None:
        self._about = Description(**read_json(folder / CLASSIFIER))
        self._defences = load_restorer(folder / NAMED_DEFENCE), load_reader(folder)
        self._guard = load_guard(folder)
        self._main = _open_model(folder, self._about)
        self._partner = None
        if (partner := folder / PARTNER).exists():
            linear = LinearModel(*read_linear(partner, PARTNER_UNIT))
            self._partner = linear, float(read_json(partner / SHARE))

    def predict(self, texts: Sequence[str]) -> list[dict[str, float]]:
        answers = []
        for chunk in by_characters(texts, CHARACTERS_AT_ONCE):
            chunk = [_SURROGATE.sub("\ufffd", text) for text in chunk]
            for defence in self._defences:
                chunk = preprocess(defence, chunk)
            guard = self._guard
            scores = guard.scores(chunk, self._scores) if guard else self._scores(chunk)
            answers += [dict(zip(self._about.labels, row, strict=True)) for row in scores.tolist()]
        return answers

    def _scores(self, texts: list[str]) -> np.ndarray:
        multi_label = self._about.multi_label
        if not self._partner:
            return probabilities(self._main.logits(texts), multi_label)
        logits = paired_logits(self._main, *self._partner, multi_label, texts)
        return probabilities(logits, multi_label)


def _open_model(folder: Path, about: Description) -> Model:
    match about.engine:
        case "linear":
            return LinearModel(*read_linear(folder, about.unit))
        case "trees":
            return TreeModel.read(folder, about.unit)
        case "network":
            return OnnxNetwork(folder, about.unit, about.spelled)
        case "bert":
            return OnnxBert(folder)
