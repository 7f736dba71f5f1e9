"""Random disguises in bulk, for training on. Whole batches are drawn at once, as arrays."""

from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np

from zhadv.core.text import Document, segment
from zhadv.defence.choices import Choices
from zhadv.engine.task import Attack, edit_budget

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


def _below(limits: np.ndarray | int, keys: np.ndarray, salt: int) -> np.ndarray:
    return (_mixed(keys, salt) >> 1).astype(np.int64) % limits


def _runs(lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For runs of these lengths laid end to end, each item's run and its place in it."""
    owners = np.repeat(np.arange(len(lengths)), lengths)
    return owners, np.arange(len(owners)) - (lengths.cumsum() - lengths)[owners]


class _Texts:
    """Texts laid end to end, with the units that may be edited."""

    def __init__(self, texts: Sequence[str], attack: Attack) -> None:
        settings = attack.settings
        by_text = [segment(text) for text in texts]
        self.words = list(chain.from_iterable(by_text))
        self.codes = np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32)
        lengths = np.array([len(text) for text in texts])
        self.ends = lengths.cumsum()
        self.starts = self.ends - lengths
        sizes = np.fromiter(map(len, self.words), np.int64, len(self.words))
        self.word_at, self.place = _runs(sizes)
        # Slot 2i + 1 is character i, and slot 2i the gap before it.
        locked = np.zeros(2 * len(self.codes) + 1, dtype=bool)
        for text, at in zip(texts, self.starts.tolist(), strict=True):
            for start, end in attack.locked(Document(text, settings.unit)):
                locked[2 * (at + start) + 1 : 2 * (at + end)] = True
        self._locked_before = np.concatenate([[0], locked.cumsum()])
        is_open = np.strings.isalnum(self.codes.view("U1")) & ~locked[1::2]
        self.unit_starts = np.flatnonzero(is_open)
        self.unit_sizes = np.ones_like(self.unit_starts)
        if settings.unit == "word":
            open_words = np.unique(self.word_at[is_open])
            self.unit_starts = (sizes.cumsum() - sizes)[open_words]
            self.unit_sizes = sizes[open_words]
            lengths = np.array([len(words) for words in by_text])
        self.first_unit = np.searchsorted(self.unit_starts, self.starts)
        self.open_units = np.searchsorted(self.unit_starts, self.ends) - self.first_unit
        self.budgets = np.array([edit_budget(settings.rate, units) for units in lengths.tolist()])

    def is_locked(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        inserts = starts == ends
        before = self._locked_before
        return before[2 * ends + inserts] > before[2 * starts + 1 - inserts]


class Augmenter:
    """Draws a strategy and then one of its candidates, as `aegp` does, at random units."""

    def __init__(self, attack: Attack) -> None:
        self._attack = attack
        self._choices = Choices(attack)

    def variants(
        self, texts: Sequence[str], ids: Sequence[int], count: int, seed: int
    ) -> list[list[str]]:
        """For each text, up to `count` distinct ones, which depend on it, its id and the seed."""
        self._choices.forget_if_full()
        batch = _Texts(texts, self._attack)
        keys = _mixed(_mixed(np.array([seed], dtype=np.uint64), 1), np.array(ids))
        found = [{text: None} for text in texts]
        wanted = np.where(batch.open_units > 0, count, 0)
        for attempt in range(PATIENCE):
            if not wanted.any():
                break
            rows, numbers = _runs(wanted * (1 + attempt))
            drawn = self._draw(batch, rows, _mixed(_mixed(keys[rows], attempt), numbers))
            for row, text in zip(rows.tolist(), drawn, strict=True):
                found[row][text] = None
            wanted = np.minimum(wanted, [max(count + 1 - len(each), 0) for each in found])
        return [list(each)[1 : count + 1] for each in found]

    def _draw(self, batch: _Texts, rows: np.ndarray, keys: np.ndarray) -> list[str]:
        """One variant for each of `rows`."""
        owners, places, chosen = self._pick(batch, rows, keys)
        table = self._choices.take(chosen)
        starts, ends = places + table.start, places + table.end
        order = np.lexsort((ends, starts, owners))
        owners, starts, ends, chosen = owners[order], starts[order], ends[order], chosen[order]
        # An edit of several characters may reach into an earlier one, or past the budget.
        apart = owners * (2 * len(batch.codes) + 2)
        reached = np.maximum.accumulate(apart + 2 * ends - (starts < ends))
        kept = apart + 2 * starts + (starts < ends) > np.append(-1, reached)[:-1]
        costs = kept * (table.cost[order] if self._attack.settings.unit == "char" else 1)
        spent = costs.cumsum()
        spent -= (spent - costs)[np.searchsorted(owners, owners)]
        kept &= spent <= batch.budgets[rows[owners]]
        return self._apply(batch, rows, owners[kept], starts[kept], ends[kept], chosen[kept])

    def _pick(
        self, batch: _Texts, rows: np.ndarray, keys: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each edit's variant, character and choice.

        A text's open units, turned by a random step, are cut into one stretch for each edit, so
        that no unit is drawn twice.
        """
        counts = np.minimum(batch.budgets, batch.open_units)[rows]
        owners, stretch = _runs(counts)
        units, edits = batch.open_units[rows[owners]], counts[owners]
        first, last = stretch * units // edits, (stretch + 1) * units // edits
        turn = _below(units, keys[owners], 1)
        edit_keys = _mixed(keys[owners], stretch + 2)
        places, chosen = np.zeros(len(owners), dtype=np.int64), np.full(len(owners), -1)
        for attempt in range(TRIES):
            if not len(todo := np.flatnonzero(chosen < 0)):
                break
            key = _mixed(edit_keys[todo], attempt)
            unit = (first[todo] + _below((last - first)[todo], key, 1) + turn[todo]) % units[todo]
            unit += batch.first_unit[rows[owners[todo]]]
            at = batch.unit_starts[unit] + _below(batch.unit_sizes[unit], key, 2)
            strategies = _below(len(self._attack.strategies), key, 3)
            offsets, sizes = self._choices.find(
                strategies, batch.codes[at], batch.words, batch.word_at[at], batch.place[at]
            )
            todo, at, key = todo[sizes > 0], at[sizes > 0], key[sizes > 0]
            choice = offsets[sizes > 0] + _below(sizes[sizes > 0], key, 4)
            table = self._choices.take(choice)
            free = ~batch.is_locked(at + table.start, at + table.end)
            places[todo], chosen[todo[free]] = at, choice[free]
        return owners[chosen >= 0], places[chosen >= 0], chosen[chosen >= 0]

    def _apply(
        self,
        batch: _Texts,
        rows: np.ndarray,
        owners: np.ndarray,
        starts: np.ndarray,
        ends: np.ndarray,
        chosen: np.ndarray,
    ) -> list[str]:
        """A variant is pieces of one buffer: its text up to an edit, the edit, and so on."""
        table = self._choices.take(chosen)
        numbers = np.arange(len(rows))
        heads = 2 * np.searchsorted(owners, numbers) + numbers
        tails = 2 * np.searchsorted(owners, numbers, side="right") + numbers
        edited = 2 * np.arange(len(owners)) + owners + 1
        begin, stop = np.empty((2, 2 * len(owners) + len(rows)), dtype=np.int64)
        begin[heads], stop[tails] = batch.starts[rows], batch.ends[rows]
        stop[edited - 1], begin[edited + 1] = starts, ends
        begin[edited] = len(batch.codes) + table.text_start
        stop[edited] = len(batch.codes) + table.text_end
        lengths = stop - begin
        reached = lengths.cumsum()
        sources = np.repeat(stop - reached, lengths) + np.arange(reached[-1])
        codes = np.concatenate([batch.codes, self._choices.codes])[sources]
        joined = codes.tobytes().decode("utf-32-le")
        return [joined[start:end] for start, end in pairwise([0, *reached[tails].tolist()])]
