"""A text as it is written, and the runs in it that `noise` finds may be dropped."""

from typing import NamedTuple

import numpy as np

from zhadv.runtime.tokens import NAT

#: Dropping a run that costs no more than this is likelier than keeping it.
LIKELY = 4 * NAT


class Written(NamedTuple):
    """For each offset, how the text fares if it is left as it is."""

    tokens: np.ndarray
    #: What it adds to the text's score, by pairs alone, after its `keep_cost`.
    score: np.ndarray
    keep_cost: np.ndarray
    is_spelt: np.ndarray
    #: Whether it is a letter or an emoji that may stand for a Han character.
    may_be_han: np.ndarray


class Gaps(NamedTuple):
    """Runs that may be dropped. Each follows a Han character, or what may stand for one."""

    start: np.ndarray
    end: np.ndarray
    #: The cost of dropping it inside a word, and where it stands in fact.
    cost_in_word: np.ndarray
    cost: np.ndarray
    #: Whether it may be dropped only in text that shows other disguises.
    needs_signs: np.ndarray
    #: Whether only an eager restorer may drop it: punctuation that cuts no word.
    needs_bias: np.ndarray
    #: Whether it holds a digit, so that `restore_bias` must not help to drop it.
    is_risky: np.ndarray
    #: What keeping it loses, beyond what any one break between two characters does.
    keep_penalty: np.ndarray

    @property
    def is_likely(self) -> np.ndarray:
        return (self.cost <= LIKELY) & ~self.needs_signs


NO_GAPS = Gaps(*(np.zeros(0, kind) for kind in (int, int, int, int, bool, bool, bool, int)))
