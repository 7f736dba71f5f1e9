"""Learns what stands in front of a hardened model."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from zhadv.core.components import Defence
from zhadv.core.errors import ZhadvError, unknown_name
from zhadv.core.pairs import Pair
from zhadv.core.rows import Corpus, Label
from zhadv.core.text import segment
from zhadv.defence.key_words import find_key_words
from zhadv.defence.normalizing import WORD_LINK, often_seen, pairs_in
from zhadv.defence.restoring.restorer import Restorer
from zhadv.models.training_rows import TrainingRows, text_hashes
from zhadv.runtime.preprocessing import preprocess
from zhadv.runtime.reader import Reader, changed_pairs

# A model that is trained behind a restorer learns its mistakes, so that restorer can be quick to
# see a disguise. It then reads a text and most of its disguises as the same text.
RESTORE_BIAS = 3.0

#: Learns a restorer from clean texts.
Learn = Callable[[Sequence[str]], Restorer]


class Preprocessor:
    """Any `extra` defence, and then a `reader` around an eager restorer.

    Each of the three may be None. `rows` holds the training rows as the model reads them.
    """

    def __init__(
        self,
        corpus: Corpus,
        learn: Learn | None,
        reader: Reader | None = None,
        extra: Defence | None = None,
    ) -> None:
        self._extra = extra
        written = preprocess(extra, corpus.texts)
        # With pinyin as characters, or the restorer would take it for the corpus's own words.
        texts = reader.read(written) if reader else written

        def fit(rows: np.ndarray) -> Restorer | None:
            if learn is None:
                return None
            restorer = learn([texts[row] for row in rows])
            restorer.restore_bias = RESTORE_BIAS
            return restorer

        self.restorer = fit(np.arange(len(texts)))
        # A restorer undoes far too well the texts that it has learnt, so each half of the
        # training rows is read by one that has learnt the other half. Copies share a half.
        _, firsts, copy_of = np.unique(text_hashes(texts), return_index=True, return_inverse=True)
        self._half = np.argsort(np.argsort(firsts))[copy_of] % 2
        restorers = [fit(np.flatnonzero(self._half != half)) for half in (0, 1)]
        self.reader: Defence | None = self.restorer
        self._by_half: Sequence[Defence | None] = restorers
        if reader is None:
            self.rows = Corpus(self.read_training(corpus.texts), corpus.labels)
            return
        self.reader = whole = replace(reader, restorer=self.restorer)
        self._by_half = halves = [replace(reader, restorer=restorer) for restorer in restorers]
        restored = self._each_half(lambda half, some: halves[half].restored(some), written)
        spellings = frozenset(often_seen(list(map(changed_pairs, restored))))
        for each in (whole, *halves):
            each.spellings = spellings
        self.rows = Corpus(list(map(whole.reading, restored)), corpus.labels)

    def read_unseen(self, texts: Sequence[str]) -> list[str]:
        return preprocess(self.reader, preprocess(self._extra, texts))

    def read_training(self, texts: Sequence[str], first: int = 0) -> list[str]:
        """`texts` stand for the training rows in order, from row `first` on."""
        texts = preprocess(self._extra, texts)
        return self._each_half(
            lambda half, some: preprocess(self._by_half[half], some), texts, first
        )

    def _each_half(
        self, read: Callable[[int, list[str]], list], texts: Sequence[str], first: int = 0
    ) -> list:
        results: list = [None] * len(texts)
        for half in (0, 1):
            rows = np.flatnonzero(self._half[first : first + len(texts)] == half).tolist()
            for row, result in zip(rows, read(half, [texts[row] for row in rows]), strict=True):
                results[row] = result
        return results


def folded(reader: Reader | None, texts: Sequence[str]) -> list[str]:
    """`texts` as the restorer inside `reader` meets them."""
    return list(map(reader.normalizer.fold, texts) if reader else texts)


def teach(
    reader: Reader | None,
    corpus: Corpus,
    guarded: Sequence[str],
    words: Sequence[str],
    pairs: Sequence[Pair],
) -> tuple[list[str], list[Pair]]:
    """The words to seek and the pairs to learn, for a restorer. `reader` is told the words too."""
    taught = []
    for pair in pairs:
        text, disguised = folded(reader, [pair.text, pair.disguised])
        if text and disguised not in ("", text):
            taught.append(Pair(text, disguised, pair.label))
    given = [*words, *folded(reader, words)]
    found = find_key_words(Corpus(folded(reader, corpus.texts), corpus.labels), guarded)
    sought = list(filter(None, dict.fromkeys([*given, *found])))
    if reader:
        listed = sorted({*given, *(word for pair in taught for word in _hidden_words(pair))})
        reader.denoiser.listed = listed
        reader.denoiser.links = dict.fromkeys(pairs_in(listed), WORD_LINK) | reader.denoiser.links
    return sought, taught


def _hidden_words(pair: Pair) -> list[str]:
    return [word for word in segment(pair.text) if len(word) > 1 and word not in pair.disguised]


def with_labelled_pairs(corpus: Corpus, pairs: Sequence[Pair], dev: Corpus | None) -> Corpus:
    """`corpus`, with both sides of each labelled pair as rows. A dev row is never added."""
    held_out = TrainingRows.of(dev.texts if dev else ())
    texts, labels = list(corpus.texts), list(corpus.labels)
    for number, (text, disguised, name) in enumerate(pairs, 1):
        if name is None or text in held_out or disguised in held_out:
            continue
        if name not in corpus.classes:
            raise ZhadvError(
                f"--pairs, pair {number}: {unknown_name('label', name, corpus.classes)}"
            )
        label: Label = (name,) if corpus.multi_label else name
        texts += [text, disguised]
        labels += [label, label]
    return Corpus(texts, labels)
