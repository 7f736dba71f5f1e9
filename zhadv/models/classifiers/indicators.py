"""Labels as arrays."""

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
