"""Fits a hardened model's features of characters, sounds and parts."""

from collections import Counter

import numpy as np
from scipy.sparse import csr_array

from zhadv.core.errors import ZhadvError
from zhadv.core.rows import Corpus
from zhadv.models.classifiers.base import Traits
from zhadv.models.classifiers.indicators import indicators
from zhadv.models.classifiers.tfidf import ROWS_TO_DROP_RARE, as_matrix
from zhadv.runtime.classifiers.sound_grams import CODE_BITS, KINDS, SoundGrams, gram_keys

# A character that is a part of this many others is the head of their family.
SMALLEST_FAMILY = 3
# A feature is scaled by its IDF and by how much it tells of the class, each to this power. One that
# tells nothing is then small, and an attacker gains little by adding or removing it.
IDF_POWER = 0.25
EVIDENCE_POWER = 0.4
# In a small corpus much of the evidence is chance, and a few characters would decide every text.
EVIDENCE_POWER_OF_FEW_ROWS = 0.2
# In nats: what every feature is taken to tell, since it may matter together with others.
LEAST_EVIDENCE = 0.003
# Keeps a feature of two or three rows from looking decisive.
SMOOTHING_ROWS = 2


def fit_sound_grams(
    corpus: Corpus, traits: Traits, max_features: int | None = None, copies: int = 0
) -> tuple[SoundGrams, csr_array]:
    """The fitted features, and those of `corpus`.

    Its last `copies` rows are disguises of the others, and make no feature seem common.
    """
    views, count = _views(traits), len(corpus) - copies
    rows, keys = gram_keys(corpus.texts[:count], views)
    features, columns = np.unique(keys, return_inverse=True)
    held = csr_array((np.ones(len(rows), bool), (columns, rows)), (len(features), count))
    frequency = np.diff(held.indptr)
    often = np.flatnonzero(frequency >= (2 if count >= ROWS_TO_DROP_RARE else 1))
    kept = np.sort(often[np.argsort(-frequency[often], kind="stable")[:max_features]])
    if not len(kept):
        raise ZhadvError("The texts have no character in common to learn from.")
    truth = csr_array(indicators(corpus.labels[:count], corpus.classes), dtype=float)
    evidence = _evidence(held[kept] @ truth, frequency[kept], truth.mean(axis=0))
    idf = np.log((1 + count) / (1 + frequency[kept])) + 1
    weights = np.array([kind.weight for kind in KINDS])[features[kept] >> 2 * CODE_BITS]
    power = EVIDENCE_POWER if count >= ROWS_TO_DROP_RARE else EVIDENCE_POWER_OF_FEW_ROWS
    scales = weights * idf**IDF_POWER * (evidence + LEAST_EVIDENCE) ** power
    fitted = SoundGrams(features[kept], scales, views)
    return fitted, as_matrix(fitted.transform(corpus.texts), fitted)


def _views(traits: Traits) -> np.ndarray:
    """A sound or a part is known by the first character that has it."""

    def of_kind(char: str, kind: str) -> list[str]:
        return [trait for trait in traits[char] if trait.startswith(kind)] or [char]

    # A character's parts are itself and its main part. It counts as itself if enough others
    # hold it, so 嘿 goes with 黑, and 蚵 with 河.
    holders = Counter(part for char in traits for part in of_kind(char, "part:"))
    firsts: dict[str, int] = {}
    columns = [[0, 0, 0, 0]]
    for char in sorted(traits):
        itself, *main = of_kind(char, "part:")
        part = itself if holders[itself] > SMALLEST_FAMILY or not main else main[0]
        own = of_kind(char, "sound:")[0], of_kind(char, "near:")[0], part
        columns.append([ord(char), *(firsts.setdefault(trait, ord(char)) for trait in own)])
    return np.ascontiguousarray(np.array(columns, np.int64).T)


def _evidence(counts: csr_array, frequency: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """How far each feature moves the classes from their `prior`, as a KL divergence.

    `counts` is (features, classes). It is smoothed by a few rows, shared as in `prior`.
    """
    prior = prior / prior.sum()
    cells = counts.tocoo()
    total = np.maximum(counts.sum(axis=1), frequency) + SMOOTHING_ROWS
    own = prior[cells.col]
    posterior = (cells.data + SMOOTHING_ROWS * own) / total[cells.row]
    seen = np.bincount(cells.row, posterior * np.log(posterior / own), len(frequency))
    # The classes that a feature never met keep the same share of their prior.
    share = SMOOTHING_ROWS / total
    unseen = (1 - np.bincount(cells.row, own, len(frequency))) * share * np.log(share)
    return np.maximum(seen + unseen, 0)
