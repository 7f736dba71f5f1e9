"""The query search's Gaussian belief, against dense linear algebra and SciPy."""

import math

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.stats import truncnorm

from zhadv.engine.searches.belief import Belief, truncated_moments

EDITS = 7


def prior(seed):
    """A belief with one rival, and its mean and full covariance."""
    rng = np.random.default_rng(seed)
    mean, factors = rng.normal(size=(1, EDITS)), rng.normal(size=(2, 1, EDITS))
    groups = [(rng.integers(3, size=EDITS), rng.random(EDITS)), (np.arange(EDITS), np.ones(EDITS))]
    covariance = factors[:, 0].T @ factors[:, 0]
    for ids, deviation in groups:
        covariance += np.outer(deviation, deviation) * (ids[:, None] == ids)
    return Belief(mean, factors, groups), mean[0], covariance


@given(st.integers(0, 999), st.lists(st.sets(st.integers(0, EDITS - 1), min_size=1), max_size=5))
def test_exact_scores_give_the_gaussian_posterior(seed, drafts):
    belief, mean, covariance = prior(seed)
    for gain, chosen in enumerate(drafts):
        belief.observe(list(chosen), np.array([gain]), np.array([gain]), noise=0.3)
        picked = np.isin(np.arange(EDITS), list(chosen)).astype(float)
        weights = covariance @ picked / (picked @ covariance @ picked + 0.3**2)
        mean = mean + weights * (gain - picked @ mean)
        covariance = covariance - np.outer(weights, picked @ covariance)
    assert belief.mean[0] == pytest.approx(mean)
    assert belief.variance[0] == pytest.approx(np.diag(covariance))


def test_a_bare_label_gives_the_moments_of_the_draws_that_agree_with_it():
    belief, mean, covariance = prior(0)
    belief.observe([1, 4], np.array([1.0]), np.array([math.inf]), noise=0)
    draws = np.random.default_rng(0).multivariate_normal(mean, covariance, 200_000)
    kept = draws[draws[:, [1, 4]].sum(axis=1) > 1]
    assert belief.mean[0] == pytest.approx(kept.mean(axis=0), abs=0.04)
    assert belief.variance[0] == pytest.approx(kept.var(axis=0), rel=0.05)


@given(st.floats(-7, 7), st.floats(0.01, 20) | st.just(math.inf), st.booleans())
def test_truncated_moments_match_scipy(low, width, mirrored):
    bounds = (-low - width, -low) if mirrored else (low, low + width)
    assert truncated_moments(*bounds) == pytest.approx(truncnorm.stats(*bounds), abs=1e-4)
