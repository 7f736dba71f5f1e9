"""A rough logistic regression for the surrogates, by nonlinear conjugate gradients.

A stand-in needs the direction of the weights, not their last digits. This takes less time than
importing scikit-learn does, and a first attack has to wait for it.
"""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# With 8, `query` breaks fewer short reviews. With 30, it breaks no more.
STEPS = 20
# The usual p(1 - p) of a fitted row, which scales the diagonal preconditioner.
USUAL_CURVATURE = 0.1
# No logit moves further in one step, since Newton's estimate of the length holds only nearby.
LONGEST_STEP = 8.0


def fit_roughly(
    features: "csr_array", targets: np.ndarray, classes: int, penalty: float
) -> tuple[np.ndarray, np.ndarray]:
    """Weights (features, classes) and biases, for cross-entropy plus `penalty` / 2 x |weights|²."""
    rows = np.arange(len(targets))
    # The biases are the log of each class's share, and are not fitted.
    bias = np.log(np.bincount(targets, minlength=classes) / len(targets), dtype=np.float32)
    logits = np.tile(bias[:, None], len(targets))
    squares = np.bincount(features.indices, features.data**2, features.shape[1])
    scale = (1 / (USUAL_CURVATURE * squares + penalty)).astype(np.float32)[:, None]
    weights, direction, previous = np.zeros((3, features.shape[1], classes), np.float32)
    previous_size = np.inf
    for _ in range(STEPS):
        shares = np.exp(logits - logits.max(axis=0))
        shares /= shares.sum(axis=0)
        errors = shares.T.copy()
        errors[rows, targets] -= 1
        gradient = features.T @ errors + penalty * weights
        scaled = scale * gradient
        if not (size := np.vdot(gradient, scaled)):
            break
        # Polak and Ribière's rule.
        direction *= max((size - np.vdot(gradient, previous)) / previous_size, 0)
        direction -= scaled
        previous, previous_size = scaled, size
        moves = (features @ direction).T.copy()
        spread = shares * (moves - (shares * moves).sum(axis=0)) ** 2
        curvature = spread.sum() + penalty * np.vdot(direction, direction)
        length = -np.vdot(gradient, direction) / curvature
        length /= max(abs(length) * np.abs(moves).max() / LONGEST_STEP, 1)
        weights += length * direction
        logits += length * moves
    return weights, bias
