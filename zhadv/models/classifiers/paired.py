"""A hardened network, which shares its answer with a linear model of sounds.

Each is misled by other edits, so an attacker must beat both. The pair also wins back the accuracy
that a network loses to normalized text.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from zhadv.core.files import read_json, write_json
from zhadv.core.rows import Corpus
from zhadv.core.surrogate import Change
from zhadv.core.train_settings import TrainSettings
from zhadv.models.classifiers import linear
from zhadv.models.classifiers.base import Classifier
from zhadv.models.classifiers.indicators import indicators
from zhadv.runtime.classifiers.paired import PARTNER, PARTNER_UNIT, SHARE, paired_logits

PARTNER_SETTINGS = TrainSettings("linear", PARTNER_UNIT)
# The linear model's shares of the answer, from the one that is preferred.
SHARES = (0.5, 0.25, 0.0)


class PairedClassifier(Classifier):
    """Its probabilities are those of `main`, with a `share` of those of `partner`."""

    def __init__(self, main: Classifier, partner: Classifier, share: float) -> None:
        super().__init__(main.settings, main.labels, main.multi_label)
        self.main, self.partner, self.share = main, partner, share
        self.batch_size, self.offers_gradients = main.batch_size, main.offers_gradients

    def logits(self, texts: Sequence[str]) -> np.ndarray:
        self.main.batch_size = self.batch_size
        logits = paired_logits(self.main, self.partner, self.share, self.multi_label, texts)
        self.truncated = self.main.truncated
        return logits

    def estimate_changes(
        self, text: str, changes: Sequence[Change], weights: Sequence[float]
    ) -> np.ndarray:
        """The linear model is quick enough to be asked about each change."""
        changed = [text[:start] + new + text[end:] for start, end, new in changes]
        margins = self.partner.logits([text, *changed]) @ np.asarray(weights)
        own = np.asarray(self.main.estimate_changes(text, changes, weights))
        return (1 - self.share) * own + self.share * (margins[1:] - margins[0])

    def write_files(self, folder: Path) -> None:
        self.main.write_files(folder)
        (folder / PARTNER).mkdir()
        self.partner.write_files(folder / PARTNER)
        write_json(folder / PARTNER / SHARE, self.share)


def paired(main: Classifier, partner: Classifier, dev: Corpus | None) -> Classifier:
    """With the largest share that does no worse on `dev`, by the Brier score, than `main` alone."""
    share = SHARES[0]
    if dev:
        truth = indicators(dev.labels, main.labels)
        own, other = (model.predict(dev.texts) - truth for model in (main, partner))
        errors = [np.square((1 - each) * own + each * other).sum() for each in SHARES]
        share = next(
            each for each, error in zip(SHARES, errors, strict=True) if error <= errors[-1]
        )
        main.truncated = 0
    return PairedClassifier(main, partner, share) if share else main


def read_paired(folder: Path, main: Classifier) -> Classifier:
    """`main`, with its partner if `folder` holds one."""
    if not (folder := folder / PARTNER).exists():
        return main
    partner = linear.read(folder, PARTNER_SETTINGS, list(main.labels), main.multi_label, "cpu")
    return PairedClassifier(main, partner, read_json(folder / SHARE))
