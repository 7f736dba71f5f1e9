"""Whether a victim keeps to `--fpr`."""

import math
from collections.abc import Sequence

import numpy as np

from zhadv.auditing.estimates import proportion
from zhadv.auditing.results import Calibration, Cutoff
from zhadv.auditing.survival import Survival
from zhadv.core.rows import has_any

# The accepted chance that the sample's own harmless rows refute a sound cut-off.
SIGNIFICANCE = 0.001


def cutoff_result(calibration: Calibration, survival: Survival, gated: Sequence[str]) -> Cutoff:
    """`calibration`, checked on the sample's rows, which it has not seen."""
    harmless = [o for o in survival.outcomes if not has_any(o.labels, gated)]
    flagged = np.array([has_any(outcome.given, gated) for outcome in harmless])
    rows, allowed = calibration["rows"], calibration["fpr"] * calibration["rows"] + 1e-9
    chance = _chance_of_as_many(int(flagged.sum()), len(flagged), math.floor(allowed), rows)
    held_out = proportion(flagged, np.ones(len(flagged))) if harmless else None
    met = calibration["flagged"] <= allowed and chance >= SIGNIFICANCE
    return {**calibration, "held_out": held_out, "met": met}


def _chance_of_as_many(flagged: int, rows: int, flagged_then: int, rows_then: int) -> float:
    """A beta-binomial tail, since the first rows fix the rate only roughly."""
    from scipy.special import betaln

    counts, a, b = np.arange(flagged, rows + 1), flagged_then + 1, rows_then - flagged_then + 1
    ways = -np.log(rows + 1) - betaln(counts + 1, rows - counts + 1)
    return float(np.exp(ways + betaln(counts + a, rows - counts + b) - betaln(a, b)).sum())
