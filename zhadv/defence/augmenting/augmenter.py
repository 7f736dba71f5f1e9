"""Draws the variants of a whole batch of texts at once, as arrays."""

from bisect import insort
from collections.abc import Sequence
from itertools import groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from zhadv.core.chunks import by_characters
from zhadv.core.edits import Edit, Proposal
from zhadv.core.errors import ZhadvError
from zhadv.core.garbage import collecting_rarely
from zhadv.core.parts import part_name
from zhadv.core.slots import slot_bounds
from zhadv.core.text import Document
from zhadv.defence.augmenting.choices import Choices
from zhadv.defence.augmenting.text_batch import TextBatch, places_in_runs
from zhadv.engine.task import Attack
from zhadv.runtime.arrays import rows_at, stacked

# For one text. It bounds the memory that a long text takes.
MAX_VARIANTS = 1000
# Characters in all the variants that are drawn together.
CHARACTERS_AT_ONCE = 200_000
# Rounds of drawing, after which a text is taken to have no more variants.
PATIENCE = 6
# Units and strategies drawn for one edit, before it is given up.
TRIES = 12


def _mixed(keys: np.ndarray, salt: np.ndarray | int) -> np.ndarray:
    """SplitMix64. A draw is a hash of the seed and its place, so batches cannot change it."""
    x = keys + np.asarray(salt, dtype=np.uint64).reshape(-1) * np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ x >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ x >> 27) * np.uint64(0x94D049BB133111EB)
    return x ^ x >> 31


def _below(limits: np.ndarray | int, bits: np.ndarray) -> np.ndarray:
    """The low 32 of the random `bits`, scaled to lie below `limits`."""
    return (bits.view(np.int64) & 0xFFFFFFFF) * limits >> 32


class _Edits(NamedTuple):
    """Each edit's variant, span, and row of `Choices`."""

    owner: np.ndarray
    start: np.ndarray
    end: np.ndarray
    choice: np.ndarray


class Augmenter:
    """Draws a strategy and then one of its candidates, as `aegp` does, at random units."""

    def __init__(self, attack: Attack, choices: Choices) -> None:
        self._attack = attack
        self._choices = choices

    @collecting_rarely()
    def variants(
        self,
        texts: Sequence[str],
        count: int = 3,
        *,
        seed: int | None = None,
        first_id: int = 0,
    ) -> list[list[str]]:
        """For each text, up to `count` distinct ones. Many texts at once are far quicker.

        They depend on the text, the seed and the text's id, which counts from `first_id`.
        """
        if isinstance(texts, str):
            raise TypeError("variants takes a list of texts.")
        if not 1 <= count <= MAX_VARIANTS:
            raise ZhadvError(f"--variants must be from 1 to {MAX_VARIANTS}, not {count}.")
        seed = self._attack.settings.seed if seed is None else seed
        key = _mixed(np.array([seed], dtype=np.uint64), 1)
        found: list[list[str]] = []
        for chunk in by_characters(texts, CHARACTERS_AT_ONCE // count):
            ids = first_id + len(found) + np.arange(len(chunk))
            found += self._distinct(chunk, _mixed(key, ids), count)
        return found

    def _distinct(self, texts: list[str], keys: np.ndarray, count: int) -> list[list[str]]:
        self._choices.forget_if_full()
        batch = TextBatch(texts, self._attack)
        found: list[list[str]] = [[] for _ in texts]
        todo = np.flatnonzero(batch.open_units)
        for attempt in range(PATIENCE):
            if not len(todo):
                break
            # Repeats are likely where there were some before, so each round draws more.
            each = count * (1 + attempt)
            owners, numbers = places_in_runs(np.full(len(todo), each))
            drawn = self._draw(
                batch, todo[owners], _mixed(_mixed(keys[todo], attempt)[owners], numbers)
            )
            short = []
            for row, at in zip(todo.tolist(), range(0, len(drawn), each), strict=True):
                found[row] = new = found[row] + drawn[at : at + each]
                if attempt or len({texts[row], *new}) <= count:
                    found[row] = [*dict.fromkeys([texts[row], *new])][1 : count + 1]
                    short += [row] * (len(found[row]) < count)
            todo = np.array(short, dtype=np.int64)
        return found

    def _draw(self, batch: TextBatch, rows: np.ndarray, keys: np.ndarray) -> list[str]:
        """One variant for each of `rows`."""
        edits = self._pick(batch, rows, keys)
        # Slots as in a draft, with each variant's after the last one's.
        apart = edits.owner * (2 * len(batch.codes) + 2)
        first, stop = slot_bounds(edits.start, edits.end)
        first, last = apart + first, apart + stop - 1
        order = np.argsort(first, kind="stable")
        # An edit of several characters may reach into an earlier one, or past the budget.
        kept = first[order] > np.append(-1, np.maximum.accumulate(last[order]))[:-1]
        edits = rows_at(edits, order[kept])
        if self._attack.settings.unit == "char":
            costs = self._choices.take(edits.choice).cost
            if costs.max(initial=1) > 1:
                spent = costs.cumsum()
                spent -= (spent - costs)[np.searchsorted(edits.owner, edits.owner)]
                edits = rows_at(edits, spent <= batch.budgets[rows[edits.owner]])
        return self._apply(batch, rows, self._rechecked(batch, rows, edits))

    def _rechecked(self, batch: TextBatch, rows: np.ndarray, edits: _Edits) -> _Edits:
        """Without the edits that a constraint refuses in the whole text, beside the others."""
        table = self._choices.take(edits.choice)
        if not table.recheck.any():
            return edits
        kept = np.ones(len(edits.owner), dtype=bool)
        names = ["", *map(part_name, self._attack.settings.strategies or ())]
        # A variant's other edits are listed only for a check that needs them, which comes last.
        listed_whole = np.bincount(edits.owner, table.together)[edits.owner] > 0
        chosen = np.flatnonzero(listed_whole | (table.recheck > 0))
        chosen = chosen[np.lexsort((table.together[chosen], edits.owner[chosen]))]
        at = batch.starts[rows[edits.owner]]
        columns = [edits.owner, rows[edits.owner], edits.start - at, edits.end - at]
        columns += [table.text_start, table.text_end, table.recheck, table.closeness]
        # Plain lists are quicker to walk.
        listed = np.column_stack([chosen, *(column[chosen] for column in columns)]).tolist()
        codes = self._choices.codes
        for _, own in groupby(listed, itemgetter(1)):
            accepted: list[Edit] = []
            for index, _, row, start, end, first, stop, recheck, closeness in own:
                new = codes[first:stop].tobytes().decode("utf-32-le")
                edit = Edit(start, end, new, names[recheck])
                if recheck and not self._allows(batch.document(row), accepted, edit, closeness):
                    kept[index] = False
                else:
                    insort(accepted, edit)
        return rows_at(edits, kept)

    def _allows(self, document: Document, accepted: list[Edit], edit: Edit, closeness: int) -> bool:
        proposals = [Proposal((edit,), closeness / 100)]
        doubters = self._choices.doubters(document.text[edit.start : edit.end], edit.replacement)
        return all(all(guard.allows(document, accepted, proposals)) for guard in doubters)

    def _pick(self, batch: TextBatch, rows: np.ndarray, keys: np.ndarray) -> _Edits:
        """A text's open units, turned by a random step, are cut into one stretch for each edit, so
        that no unit is drawn twice."""
        counts = np.minimum(batch.budgets, batch.open_units)[rows]
        owners, stretch = places_in_runs(counts)
        units, edits = batch.open_units[rows][owners], counts[owners]
        first = stretch * units // edits
        width = (stretch + 1) * units // edits - first
        first += _below(batch.open_units[rows], keys)[owners]
        # One column for each edit that is still to be found.
        todo = np.array([owners, first, width, units, batch.first_unit[rows][owners]])
        keys, found = _mixed(keys[owners], stretch), []
        for _ in range(TRIES):
            owners, first, width, units, offset = todo
            unit = offset + (first + _below(width, keys)) % units
            at = batch.unit_starts[unit] + _below(batch.unit_sizes[unit], keys >> 32)
            keys = _mixed(keys, 1)
            strategies = _below(len(self._attack.strategies), keys)
            pools, sizes = self._choices.find(strategies, batch, at)
            hit = np.flatnonzero(sizes)
            choice = (pools + _below(sizes, keys >> 32))[hit]
            table, at = self._choices.take(choice), at[hit]
            drawn = _Edits(owners[hit], at + table.start, at + table.end, choice)
            free = ~batch.is_locked(drawn.start, drawn.end)
            found.append(rows_at(drawn, free))
            missed = np.ones(len(keys), dtype=bool)
            missed[hit[free]] = False
            todo, keys = todo.compress(missed, axis=1), _mixed(keys[missed], 2)
            if not len(keys):
                break
        return stacked(found)

    def _apply(self, batch: TextBatch, rows: np.ndarray, edits: _Edits) -> list[str]:
        """A variant is pieces of one buffer: its text up to an edit, the edit, and so on."""
        table = self._choices.take(edits.choice)
        pieces = 2 * np.bincount(edits.owner, minlength=len(rows)) + 1
        tails = pieces.cumsum() - 1
        edited = 2 * np.arange(len(edits.owner)) + edits.owner + 1
        begin, stop = np.empty((2, tails[-1] + 1), dtype=np.int64)
        begin[tails - pieces + 1], stop[tails] = batch.starts[rows], batch.ends[rows]
        stop[edited - 1], begin[edited + 1] = edits.start, edits.end
        begin[edited] = len(batch.codes) + table.text_start
        stop[edited] = len(batch.codes) + table.text_end
        lengths = stop - begin
        reached = lengths.cumsum()
        sources = np.repeat(stop - reached, lengths) + np.arange(reached[-1])
        codes = np.concatenate([batch.codes, self._choices.codes]).take(sources)
        joined = codes.tobytes().decode("utf-32-le")
        return [joined[start:end] for start, end in pairwise([0, *reached[tails].tolist()])]
