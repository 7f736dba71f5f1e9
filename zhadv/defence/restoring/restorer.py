"""Learns a restorer from the dictionary, clean texts, listed words and real disguises."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, Self

from zhadv.core.chunks import by_characters
from zhadv.core.components import Reading
from zhadv.core.pairs import Pair
from zhadv.defence.restoring.aligning import LearntDisguise, learnt_disguises
from zhadv.defence.restoring.basis import Basis
from zhadv.defence.restoring.channel import fit_channel
from zhadv.defence.restoring.counts import CorpusCounts
from zhadv.defence.restoring.language import fit_language_model
from zhadv.defence.restoring.lexicon import count_words
from zhadv.dictionaries.dictionary import Dictionary
from zhadv.runtime.preprocessing import preprocess
from zhadv.runtime.restorer import StoredRestorer
from zhadv.runtime.storage import WordLists

#: Characters to count at a time, which bounds the memory for a large corpus.
COUNTED_AT_ONCE = 2_000_000
#: The corpus's commonest are kept, so that a saved restorer stays small.
MOST_LATIN_WORDS = 20_000
#: Distinct words held while counting.
MOST_COUNTED = 200_000
LATIN_WORD = re.compile("[A-Za-z0-9]+")
#: The cost, in nats, of reading back a word that the user has seen disguised, and one character.
TAUGHT_WORD = -1.0
TAUGHT_CHARACTER = 3.0


class Restorer(StoredRestorer):
    """Undoes disguises. Get one from `zhadv.open_restorer` or `Restorer.load`.

    It pickles, and is a scikit-learn transformer that has already learnt.

    Example:
        restorer = zhadv.open_restorer("clean.csv")
        restorer("我十分taoyan")  # "我十分讨厌"
        make_pipeline(restorer, TfidfVectorizer(analyzer="char"), LogisticRegression())
    """

    @classmethod
    def learn(
        cls,
        dictionary: Dictionary,
        basis: Basis,
        texts: Iterable[str] = (),
        *,
        words: Sequence[str] = (),
        pairs: Sequence[Pair] = (),
        protect: Sequence[str] = (),
        entries: Sequence[Reading] = (),
    ) -> Self:
        """A new restorer.

        Args:
            basis: What is known of Chinese and of its disguises in general.
            texts: Clean texts. They are read once.
            words: Words to seek in disguise, and never to alter.
            pairs: Real disguises.
            protect: Regular expressions for what must be left alone.
            entries: The user's own dictionary entries.
        """
        lexicon, taught = basis.lexicon, learnt_disguises(pairs, dictionary)
        counts = CorpusCounts(lexicon.simplified)
        latin: Counter[str] = Counter()
        used: Counter[str] = Counter()
        for chunk in by_characters(chain(texts, (pair.text for pair in pairs)), COUNTED_AT_ONCE):
            counts.add(chunk)
            latin.update(w for w in LATIN_WORD.findall("\n".join(chunk)) if not w.isdigit())
            used.update(count_words(chunk))
            latin, used = (Counter(dict(c.most_common(MOST_COUNTED))) for c in (latin, used))
        own = [*entries, *_read_back(taught)]
        hidden = [each.original for each in own if len(each.original) > 1]
        model = fit_language_model(lexicon, counts, [*dict.fromkeys([*words, *hidden])])
        channel = fit_channel(basis.readings, own, model.frequency)
        forms = {each.form for each in own}
        lists = WordLists(
            alike=basis.alphabets.alike,
            latin=[w for w, n in latin.most_common(MOST_LATIN_WORDS) if n > 1 and w not in forms],
            english=basis.alphabets.english,
            listed=[*words],
            vocabulary=lexicon.vocabulary(used),
            rare=[word for word in lexicon.rare if word not in forms],
            protect=[*protect],
        )
        return cls(channel, model, lists)

    def use_masked_lm(self, name: str, device: str = "auto") -> Self:
        """Let a masked language model have the last word on each character. It is not saved."""
        from zhadv.defence.restoring.rereading import Rereader

        self._reread = Rereader(name, device, self._scanner.channel, self._model).reread
        return self

    def fit(self, texts: Any = None, labels: Any = None) -> Self:
        """For scikit-learn. It learns nothing more, since a pipeline's rows may hold disguises."""
        return self

    def transform(self, texts: Iterable[str]) -> list[str]:
        """Each of `texts`, restored. They may be a list, an array or a pandas Series."""
        if isinstance(texts, str) or getattr(texts, "ndim", 1) != 1:
            raise TypeError("transform takes one column of texts.")
        return preprocess(self, [*texts])

    def fit_transform(self, texts: Iterable[str], labels: Any = None) -> list[str]:
        return self.transform(texts)

    def __sklearn_clone__(self) -> Self:
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        inputs = InputTags(two_d_array=False, string=True)
        return Tags(
            None, TargetTags(False), TransformerTags([]), requires_fit=False, input_tags=inputs
        )


def _read_back(taught: Iterable[LearntDisguise]) -> Iterator[Reading]:
    for original, form, share, _ in taught:
        base = TAUGHT_CHARACTER if len(original) == len(form) == 1 else TAUGHT_WORD
        yield Reading(form, original, base - math.log(share), "pairs")
