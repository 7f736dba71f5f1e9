"""Chooses the features of a TF-IDF model."""

from scipy.sparse import csr_array

from zhadv.core.rows import Corpus
from zhadv.core.text import Unit
from zhadv.models.classifiers.base import Traits
from zhadv.models.classifiers.sound_grams import fit_sound_grams
from zhadv.models.classifiers.tfidf import fit_tfidf
from zhadv.runtime.classifiers.features import Features


def fit_features(
    corpus: Corpus, unit: Unit, traits: Traits | None, copies: int, most: int | None = None
) -> tuple[Features, csr_array]:
    """At `most` so many features, and those of `corpus`, whose last `copies` rows are disguises."""
    if traits and unit == "char":
        return fit_sound_grams(corpus, traits, most, copies)
    return fit_tfidf(corpus.texts, unit, traits, most)
