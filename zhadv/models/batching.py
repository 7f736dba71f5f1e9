"""Random training batches of texts of similar length, so that little is padding."""

import numpy as np

# Training batches are cut from sorted pools of this many, which keeps them random.
BATCHES_PER_POOL = 20


def shuffled_batches(lengths: np.ndarray, size: int, rng: np.random.Generator) -> list[np.ndarray]:
    batches = []
    for pool in _chunks(rng.permutation(len(lengths)), size * BATCHES_PER_POOL):
        batches += _chunks(pool[np.argsort(lengths[pool], kind="stable")], size)
    return [batches[index] for index in rng.permutation(len(batches))]


def _chunks(rows: np.ndarray, size: int) -> list[np.ndarray]:
    return np.array_split(rows, -(-len(rows) // size))
