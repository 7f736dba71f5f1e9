"""Labels as arrays, and logits as probabilities."""

from collections.abc import Sequence

import numpy as np

from zhadv.core.rows import Label, label_names


def indicators(labels: Sequence[Label], classes: Sequence[str]) -> np.ndarray:
    """(rows, classes), true where a row has that label."""
    column = {name: index for index, name in enumerate(classes)}
    table = np.zeros((len(labels), len(classes)), dtype=bool)
    for row, label in enumerate(labels):
        table[row, [column[name] for name in label_names(label)]] = True
    return table


def probabilities(logits: np.ndarray, multi_label: bool) -> np.ndarray:
    logits = logits.astype(np.float64)
    if multi_label:
        return np.exp(-np.logaddexp(0, -logits))
    odds = np.exp(logits - logits.max(1, keepdims=True))
    return odds / odds.sum(1, keepdims=True)
