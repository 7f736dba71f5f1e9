"""Shares of weighted rows, with 95% confidence intervals."""

import math
from statistics import NormalDist
from typing import NotRequired, TypedDict

import numpy as np

from zhadv.engine.metrics import wilson_interval


class Estimate(TypedDict):
    """A share, or a difference of shares, with its 95% confidence interval."""

    value: float
    interval: list[float]


class LabelEstimate(Estimate):
    label: str


class RateEstimate(Estimate):
    rate: float


class CleanAndAttacked(TypedDict):
    clean: Estimate
    attacked: Estimate


class ClassResult(CleanAndAttacked):
    """A class's recall. Multi-label data adds how seldom the label is given falsely."""

    rows: int
    specificity: NotRequired[Estimate]


def proportion(hits: np.ndarray, weights: np.ndarray) -> Estimate:
    """With Wilson's interval."""
    # Rounded, so that 9 rows of 10 meet a gate of 0.9 whatever their weight.
    value, size = round(float(np.average(hits, weights=weights)), 12), _effective_size(weights)
    interval = wilson_interval(value * size, size)  # type: ignore[arg-type]
    return {"value": value, "interval": interval or []}


def paired_difference(first: np.ndarray, second: np.ndarray, weights: np.ndarray) -> Estimate:
    """`second` less `first` on the same rows, with Agresti and Min's interval."""
    size = _effective_size(weights)
    gained, lost = (
        float(np.average(only, weights=weights)) for only in (second & ~first, first & ~second)
    )
    # Half a row is added to each of the four cells, so two models that agree still get a width.
    centre = (gained - lost) * size / (size + 2)
    variance = (((gained + lost) * size + 1) / (size + 2) - centre**2) / (size + 2)
    spread = NormalDist().inv_cdf(0.975) * math.sqrt(variance)
    interval = [max(-1.0, centre - spread), min(1.0, centre + spread)]
    return {"value": gained - lost, "interval": interval}


def _effective_size(weights: np.ndarray) -> float:
    """Kish's: the count of equal rows that would be as precise."""
    return float(weights.sum() ** 2 / (weights**2).sum())
