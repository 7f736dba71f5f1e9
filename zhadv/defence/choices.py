"""What each strategy may do at a character, worked out once and kept in arrays."""

import random
from array import array
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from zhadv.core.components import Case
from zhadv.core.text import Document
from zhadv.engine.constraints.protected import ProtectedSpans
from zhadv.engine.draft import footprint
from zhadv.engine.task import Attack, Task

MAX_KEPT = 60_000
CODE_POINTS = 0x110000


class Table(NamedTuple):
    """A column for each field. Spans count from the character, and texts lie in `codes`."""

    start: np.ndarray
    end: np.ndarray
    cost: np.ndarray
    text_start: np.ndarray
    text_end: np.ndarray


class Choices:
    """Strategies and constraints see a character in its word or, where that is enough, alone.

    A strategy says that it is enough with `needs_word(char) -> False`.
    """

    def __init__(self, attack: Attack) -> None:
        self._attack = replace(
            attack,
            settings=replace(attack.settings, unit="char", rate=1),
            # Patterns are matched against the whole text, not here.
            constraints=[c for c in attack.constraints if not isinstance(c, ProtectedSpans)],
        )
        self._task = lru_cache(maxsize=4096)(self._new_task)
        self._needs_word = cache(self._ask_strategy)
        self._no_draws = random.Random(0)
        self._forget()

    def _forget(self) -> None:
        self._rows, self._codes = array("q"), array("I")
        self._found: dict[tuple[int, str, int], tuple[int, int]] = {}

    def forget_if_full(self) -> None:
        if len(self._found) > MAX_KEPT:
            self._forget()

    def take(self, rows: np.ndarray) -> Table:
        return Table(*np.frombuffer(self._rows, np.int64).reshape(-1, len(Table._fields))[rows].T)

    @property
    def codes(self) -> np.ndarray:
        return np.frombuffer(self._codes, np.uint32)

    def find(
        self,
        strategies: np.ndarray,
        codes: np.ndarray,
        words: Sequence[str],
        word_at: np.ndarray,
        places: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each strategy and character, its first row for `take` and its count of rows."""
        pairs, inverse = np.unique(strategies * CODE_POINTS + codes, return_inverse=True)
        alone = [divmod(pair, CODE_POINTS) for pair in pairs.tolist()]
        in_word = (0, -1)
        spans = [
            in_word if self._needs_word(*p) else self._rows_of(p[0], chr(p[1]), 0) for p in alone
        ]
        found = np.array(spans)[inverse]
        if len(rest := np.flatnonzero(found[:, 1] < 0)):
            around = map(words.__getitem__, word_at[rest].tolist())
            found[rest] = list(
                map(self._rows_of, strategies[rest].tolist(), around, places[rest].tolist())
            )
        return found[:, 0], found[:, 1]

    def _ask_strategy(self, strategy: int, code: int) -> bool:
        needs_word = getattr(self._attack.strategies[strategy], "needs_word", None)
        return needs_word is None or needs_word(chr(code))

    def _new_task(self, word: str) -> Task:
        document = Document(word, "char")
        document.words = [word]
        return Task(self._attack, Case(document, None, self._no_draws))

    def _rows_of(self, strategy: int, word: str, place: int) -> tuple[int, int]:
        if found := self._found.get((strategy, word, place)):
            return found
        task = self._task(word)
        (offered,) = task.proposals(task.original, [place], [self._attack.strategies[strategy]])
        allowed = task.allowed(task.original, offered)
        found = self._found[strategy, word, place] = (
            len(self._rows) // len(Table._fields),
            len(allowed),
        )
        for proposal, (start, end, new) in zip(
            allowed, task.original.changes(allowed), strict=True
        ):
            cost, at = footprint(task.document, proposal)[1], len(self._codes)
            self._rows.extend((start - place, end - place, cost, at, at + len(new)))
            self._codes.extend(map(ord, new))
        return found
