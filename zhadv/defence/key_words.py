"""Finds the words that an evader would hide: those that a model relies on."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from zhadv.core.chunks import by_count
from zhadv.core.rows import Corpus
from zhadv.core.text import is_han, segment
from zhadv.core.train_settings import TrainSettings
from zhadv.models.classifiers import linear

# Where every class's words are sought, a misread word can be the attacker's, so there are few.
MOST_WORDS = 400
# A word that is misread as a guarded one hides nothing.
MOST_GUARDED_WORDS = 1600
# A word in fewer rows can look important by chance.
FEWEST_ROWS = 3
# A word must add this much to the logit of a class, where it stands alone.
MIN_LOGIT = 1.0
# With very many classes, the logits of all words at once would not fit in memory.
WORDS_AT_ONCE = 1024


def find_key_words(corpus: Corpus, guarded: Sequence[str] = ()) -> list[str]:
    """The words that move a linear model most towards any class, or towards the `guarded` ones.

    Example:
        find_key_words(corpus, ["spam"])  # ["微信", "红包", ...]
    """
    counts = Counter(word for text in corpus.texts for word in _words(text))
    words = sorted(word for word, count in counts.items() if count >= FEWEST_ROWS)
    if not words:
        return []
    model = linear.fit(corpus, TrainSettings("linear"), None)
    columns = [index for index, name in enumerate(model.labels) if name in (guarded or [name])]
    effects: list[float] = []
    for some in by_count(words, WORDS_AT_ONCE):
        logits = model.logits(some) - model.bias
        if not model.multi_label:  # only differences between classes count
            logits = 2 * (logits - logits.mean(1, keepdims=True))
        effects += logits[:, columns].max(1).tolist()
    # A common word is hidden more often, and its effect is measured better.
    importance = np.array(effects) * np.log([counts[word] for word in words])
    best = np.argsort(-importance, kind="stable")[: MOST_GUARDED_WORDS if guarded else MOST_WORDS]
    return [words[index] for index in best if effects[index] >= MIN_LOGIT]


def _words(text: str) -> set[str]:
    """A segmenter cuts slang into single characters, so two of those together count as a word."""
    pieces = segment(text)
    joined = (a + b for a, b in pairwise(pieces) if len(a) == len(b) == 1)
    return {word for word in (*pieces, *joined) if len(word) > 1 and all(map(is_han, word))}
