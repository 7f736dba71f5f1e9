"""What every trained classifier shares."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from zhadv.core.files import PathLike
from zhadv.core.probabilities import probabilities
from zhadv.core.train_settings import TrainSettings
from zhadv.core.victim import Victim
from zhadv.models.manifest import FORMAT_VERSION, PLAIN_VERSION, write_folder
from zhadv.models.training_rows import TrainingRows

#: Each character's sound and glyph features.
Traits = Mapping[str, Sequence[str]]


class Classifier(Victim):
    """Answers with an array of probabilities, or of sigmoids if `multi_label`."""

    labels: Sequence[str]
    batch_size = 512
    training_rows = TrainingRows()

    def __init__(self, settings: TrainSettings, labels: Sequence[str], multi_label: bool) -> None:
        self.settings = settings
        self.labels = list(labels)
        self.multi_label = multi_label
        self.output = "sigmoids" if multi_label else "probabilities"

    def predict(self, texts: Sequence[str]) -> np.ndarray:
        if not len(texts):
            return np.empty((0, len(self.labels)))
        return probabilities(self.logits(texts), self.multi_label)

    def was_trained_on(self, text: str) -> bool:
        return text in self.training_rows

    def save(self, folder: PathLike, also: Callable[[Path], None] | None = None) -> None:
        """`also` adds the files of a hardened model, which then count as part of it."""

        def write(draft: Path) -> None:
            self.write_files(draft)
            self.training_rows.write(draft)
            if also:
                also(draft)

        settings = asdict(self.settings)
        fields = {"labels": self.labels, "multi_label": self.multi_label, "settings": settings}
        write_folder(Path(folder), fields, write, FORMAT_VERSION if also else PLAIN_VERSION)

    @abstractmethod
    def logits(self, texts: Sequence[str]) -> np.ndarray:
        """(texts, labels), for one text or more."""

    @abstractmethod
    def write_files(self, folder: Path) -> None:
        """Write what the module's `read` needs beside the settings and labels."""
