"""Fits TF-IDF features, and hands them to libraries that learn."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from zhadv.core.errors import ZhadvError
from zhadv.core.text import Unit
from zhadv.models.classifiers.base import Traits
from zhadv.runtime.classifiers.features import Features, SparseRows
from zhadv.runtime.classifiers.tfidf import Tfidf, ngrams

# From this many rows, an n-gram seen in only one is dropped: they are most of the n-grams.
ROWS_TO_DROP_RARE = 2000


def as_matrix(rows: SparseRows, tfidf: Features) -> csr_array:
    """`rows` of the features of `tfidf`, for scipy. scikit-learn's solvers take 32-bit indices."""
    layout = rows.indices.astype(np.int32), rows.indptr.astype(np.int32)
    return csr_array((rows.data, *layout), shape=(rows.row_count(), len(tfidf.features)))


def fit_tfidf(
    texts: Sequence[str],
    unit: Unit,
    traits: Traits | None = None,
    max_features: int | None = None,
) -> tuple[Tfidf, csr_array]:
    """The fitted features, and those of `texts`."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    sounds = {char: names[0] for char, names in (traits or {}).items() if names}
    vectorizer = TfidfVectorizer(
        analyzer=partial(ngrams, unit=unit, sounds=sounds),
        sublinear_tf=True,
        min_df=2 if len(texts) >= ROWS_TO_DROP_RARE else 1,
        max_features=max_features,
    )
    try:
        matrix = csr_array(vectorizer.fit_transform(texts))
    except ValueError as error:
        raise ZhadvError(f"The texts have no {unit} in common to learn from.") from error
    features = vectorizer.get_feature_names_out().tolist()
    return Tfidf(unit, features, sounds, vectorizer.idf_), matrix
