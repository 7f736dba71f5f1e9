"""What each strategy may do at a character, worked out once and kept in arrays."""

import math
import random
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from safetensors.numpy import load_file, save_file

from zhadv.core.components import Case, Constraint
from zhadv.core.garbage import collecting_rarely
from zhadv.core.text import Document
from zhadv.defence.augmenting.reading_cues import ReadingCues
from zhadv.defence.augmenting.text_batch import Place, TextBatch
from zhadv.dictionaries.dictionary import Dictionary
from zhadv.engine.draft import footprint
from zhadv.engine.task import Attack, Task
from zhadv.runtime.tokens import CODES

# Pools for characters in words that are kept, so that memory levels off in a long run.
MAX_IN_WORDS = 60_000
# In place of a pool's number: it is not worked out yet, or it depends on the word.
UNKNOWN = -2
IN_WORD = -1
# The column for what has none of its own, such as a code point past 16 bits.
ANY_OTHER = CODES - 1


class ChoiceColumns(NamedTuple):
    """A column for each field. Spans count from the character, and texts lie in `codes`."""

    start: np.ndarray
    end: np.ndarray
    cost: np.ndarray
    text_start: np.ndarray
    text_end: np.ndarray
    #: 0, unless the edit must be checked again in its text. Then it is 1 plus its strategy's index.
    recheck: np.ndarray
    #: 1 if that check depends on the text's other edits.
    together: np.ndarray
    #: In hundredths.
    closeness: np.ndarray


def _by_strategy(strategies: np.ndarray, chosen: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    indices = np.flatnonzero(chosen)
    for strategy in set(strategies[indices].tolist()):
        yield strategy, indices[strategies[indices] == strategy]


class Choices:
    """A *pool* is the allowed edits of one strategy at one character.

    Strategies and constraints see the character in its word if the strategy `needs_word`.
    Otherwise they see it alone or, where it is read another way, in a phrase that reads it so.
    """

    def __init__(self, attack: Attack, dictionary: Dictionary) -> None:
        self._attack = replace(
            attack,
            settings=replace(attack.settings, unit="char", rate=1),
            strategies=[strategy.for_drawing() for strategy in attack.strategies],
            # Locked spans are found in the whole text, not here.
            constraints=[c for c in attack.constraints if not c.only_locks],
        )
        self._dictionary = dictionary
        self._no_draws = random.Random(0)
        self.doubters = lru_cache(1 << 14)(self._find_doubters)
        self._column = lru_cache(1 << 14)(self._find_column)

    @collecting_rarely()
    def prepare(self, chars: str, folder: Path) -> None:
        """Work out the pools of `chars` and of every other reading, and save them for `load`."""
        cues = ReadingCues.fit(self._dictionary)
        cues.save(folder)
        self._start(cues, [0], [], [])
        for strategy, pools in enumerate(self._pools):
            self._add_alone(strategy, chars)
            free = {
                column: (phrase, place)
                for column, (phrase, place, _) in enumerate(cues.examples, CODES)
                if not self._needs_word(strategy, phrase[place])
            }
            pools[CODES:] = IN_WORD
            pools[list(free)] = self._add_pools(strategy, list(free.values()))
        known = np.flatnonzero(self._pools != UNKNOWN)
        arrays = {"known": known, "pools": self._pools.flat[known], "bounds": self._bounds}
        arrays |= {"rows": self._rows, "codes": self._codes}
        save_file({name: np.asarray(each) for name, each in arrays.items()}, folder / "pools")

    def load(self, folder: Path) -> None:
        self._cues, self._saved = ReadingCues.load(folder), load_file(folder / "pools")
        self._forget()

    def _forget(self) -> None:
        saved = self._saved
        self._start(self._cues, saved["bounds"], saved["rows"], saved["codes"])
        self._pools.flat[saved["known"]] = saved["pools"]

    def _start(self, cues: ReadingCues, *arrays: ArrayLike) -> None:
        self._columns = {(w[at], read): n for n, (w, at, read) in enumerate(cues.examples, CODES)}
        #: One row per strategy. A column for each code point, then for each example of the cues.
        shape = len(self._attack.strategies), CODES + len(cues.examples)
        self._pools = np.full(shape, UNKNOWN, dtype=np.int32)
        self._pools[:, ANY_OTHER] = IN_WORD
        self._in_word: list[dict[Place, int]] = [{} for _ in self._pools]
        self._bounds, self._rows, self._codes = (
            array("i", np.asarray(values, np.intc).tobytes()) for values in arrays
        )

    def forget_if_full(self) -> None:
        if sum(map(len, self._in_word)) > MAX_IN_WORDS:
            self._forget()

    def take(self, rows: np.ndarray) -> ChoiceColumns:
        return ChoiceColumns(
            *np.asarray(self._rows).reshape(-1, len(ChoiceColumns._fields)).take(rows, axis=0).T
        )

    @property
    def codes(self) -> np.ndarray:
        return np.frombuffer(self._codes, np.uint32)

    def find(
        self, strategies: np.ndarray, batch: TextBatch, at: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each strategy and offset, its pool's first row for `take`, and its count of rows."""
        columns = np.minimum(batch.codes.take(at), ANY_OTHER)
        if len(cued := np.flatnonzero(self._cues.are_at(batch.codes, at))):
            columns[cued] = [*map(self._column, batch.words_at(at[cued]))]
        cells = strategies * self._pools.shape[1] + columns
        for strategy, new in _by_strategy(strategies, self._pools.take(cells) == UNKNOWN):
            self._add_alone(strategy, "".join(map(chr, set(columns[new].tolist()))))
        pools = self._pools.take(cells)
        for strategy, tied in _by_strategy(strategies, pools == IN_WORD):
            pools[tied] = self._pools_in_words(strategy, batch.words_at(at[tied]))
        bounds = np.asarray(self._bounds)
        first = bounds.take(pools)
        return first, bounds.take(pools + 1) - first

    def _find_column(self, place: Place) -> int:
        word, index = place
        char, syllables = word[index], self._dictionary.syllables
        if (read := syllables(word)[index]) == syllables(char)[0]:
            return min(ord(char), ANY_OTHER)
        return self._columns.get((char, read), ANY_OTHER)

    def _needs_word(self, strategy: int, char: str) -> bool:
        return self._attack.strategies[strategy].needs_word(char)

    def _find_doubters(self, old: str, new: str) -> list[Constraint]:
        """The constraints that must see this edit in its whole text."""
        return [guard for guard in self._attack.constraints if guard.needs_context(old, new)]

    def _add_alone(self, strategy: int, chars: str) -> None:
        self._pools[strategy, [*map(ord, chars)]] = IN_WORD
        lone = [(char, 0) for char in chars if not self._needs_word(strategy, char)]
        self._pools[strategy, [ord(char) for char, _ in lone]] = self._add_pools(strategy, lone)

    def _pools_in_words(self, strategy: int, places: Sequence[Place]) -> list[int]:
        known = self._in_word[strategy]
        if new := [place for place in dict.fromkeys(places) if place not in known]:
            known.update(zip(new, self._add_pools(strategy, new), strict=True))
        return [known[place] for place in places]

    def _add_pools(self, strategy: int, places: Sequence[Place]) -> range:
        """The numbers of the new pools. One text of all the words, a line each, spares calls."""
        words = dict.fromkeys(word for word, _ in places)
        lines = ["\n", *(piece for word in words for piece in (word, "\n"))]
        document = Document("".join(lines), "char")
        document.words = lines
        starts = dict(zip(words, document.word_spans[1::2], strict=True))
        offsets = [starts[word][0] + place for word, place in places]
        task = Task(self._attack, Case(document, None, self._no_draws))
        first = len(self._bounds) - 1
        offered = task.proposals(task.original, offsets, [self._attack.strategies[strategy]])
        allowed = set(map(id, task.allowed(task.original, list(chain.from_iterable(offered)))))
        kept = [(n, each) for n, some in enumerate(offered) for each in some if id(each) in allowed]
        changes = task.original.changes(proposal for _, proposal in kept)
        sizes = [0] * len(places)
        for (owner, proposal), (start, end, new) in zip(kept, changes, strict=True):
            sizes[owner] += 1
            at = len(self._codes)
            doubters = self.doubters(document.text[start:end], new)
            row = [start - offsets[owner], end - offsets[owner], footprint(document, proposal)[1]]
            row += [at, at + len(new), strategy + 1 if doubters else 0]
            row += [not all(guard.judges_alone for guard in doubters)]
            self._rows.fromlist([*row, math.ceil(100 * proposal.closeness)])
            self._codes.extend(map(ord, new))
        self._bounds.extend(accumulate(sizes, initial=self._bounds.pop()))
        return range(first, len(self._bounds) - 1)
