"""A hardened network's answer, which it shares with a linear model of sounds."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from zhadv.core.probabilities import probabilities
from zhadv.core.text import Unit

PARTNER = "partner"
SHARE = "share.json"
PARTNER_UNIT: Unit = "char"
# Keeps a certain probability from becoming an infinite logit.
EPSILON = np.finfo(float).eps


class Model(Protocol):
    def logits(self, texts: Sequence[str]) -> np.ndarray:
        """(texts, labels), for one text or more."""


def paired_logits(
    main: Model, partner: Model, share: float, multi_label: bool, texts: Sequence[str]
) -> np.ndarray:
    """The logits of the probabilities of `main`, mixed with a `share` of those of `partner`."""
    own, other = (probabilities(model.logits(texts), multi_label) for model in (main, partner))
    mean = ((1 - share) * own + share * other).clip(EPSILON, 1 - EPSILON)
    return np.log(mean / (1 - mean) if multi_label else mean)
