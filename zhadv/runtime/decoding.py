"""The likeliest path through a lattice: Viterbi's algorithm, for many texts at once."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from zhadv.runtime.arrays import flagged, joined, members, rows_at
from zhadv.runtime.language import LanguageModel
from zhadv.runtime.tokens import TOKENS

# Ambiguous pinyin has hundreds of moves for each letter, so they are scored a block at a time.
MOVES_AT_ONCE = 1 << 19


class Arcs(NamedTuple):
    """Each arc writes one character, whose code is `token`, in place of `text[start:end]`.

    It joins two nodes. A node is an offset, or a number past the text for one inside a phrase.
    """

    source: np.ndarray
    target: np.ndarray
    start: np.ndarray
    end: np.ndarray
    token: np.ndarray
    cost: np.ndarray
    kind: np.ndarray
    #: The channel's row that it was read from, or 0.
    row: np.ndarray
    #: Its turn among the arcs of a phrase that has more characters than its written form.
    turn: np.ndarray


def simple_arcs(start: np.ndarray, end: np.ndarray, *rest: np.ndarray | int) -> Arcs:
    """Arcs between offsets. `rest` has their tokens, costs, kinds and rows."""
    columns = (np.full(len(start), each) if isinstance(each, int) else each for each in (*rest, 0))
    return Arcs(start, end, start, end, *columns)


def _edges_of_runs(values: np.ndarray) -> np.ndarray:
    """Where each run of equal values starts, and then where the last one ends."""
    return joined(0, flagged(values[1:] != values[:-1]) + 1, len(values))


def best_path(arcs: Arcs, steps: np.ndarray, ends: np.ndarray, model: LanguageModel) -> Arcs:
    """The arcs of each text's best reading, in order.

    Two separators, with one arc each, lie before the first text and after every one. `ends` marks
    the offset of each second separator, and `steps` counts offsets from the start of their text.
    """
    arcs = rows_at(arcs, arcs.target.argsort(kind="stable"))
    tokens = TOKENS[arcs.token]
    rank = model.rank[tokens]

    # A state is an arc and the one before it; a move leads from (a, b) to (b, c).
    arriving = np.bincount(arcs.target, minlength=arcs.source.max() + 1)
    last, before, _ = members(arcs.source, arriving)
    gain = model.pair_gain(rank[before], rank[last])
    worth = (model.alone[tokens] - arcs.cost)[last] + gain
    context = np.full(len(last), -1)
    known = flagged(gain)
    context[known], losses = model.context(rank[before[known]], rank[last[known]])
    worth[known] -= losses

    # States take their turns by step. The very first has no past, and needs no turn.
    step = (steps[arcs.start] * (arcs.turn.max() + 1) + arcs.turn)[last]
    turns = step.astype(np.min_scalar_type(step.max())).argsort(kind="stable")
    turns = turns[arcs.start[last[turns]] > 1]

    # From here a state goes by its turn. One more, worth 0, is where every text starts.
    outset = len(turns)
    turn_of = np.full(len(last), outset)
    turn_of[turns] = np.arange(outset)
    final = ends[arcs.start[last]]
    best, back = np.zeros(outset + 1, np.int64), np.full(outset + 1, outset)
    past, states_of = np.where(final, outset, turn_of), arriving[arcs.source]
    edges = _edges_of_runs(step[turns])
    moves_before = joined(0, states_of[before[turns]].cumsum())[edges]
    for first, stop in pairwise(_edges_of_runs(moves_before[:-1] // MOVES_AT_ONCE).tolist()):
        block, bounds = slice(edges[first], edges[stop]), edges[first : stop + 1] - edges[first]
        owner, origin, begins = members(before[turns[block]], states_of)
        state = turns[block][owner]
        score = worth[state].astype(np.int64)
        known = flagged((context[origin] >= 0) & (gain[state] > 0))
        score[known] += model.triple_gain(context[origin[known]], rank[last[state[known]]])
        origin, block_best = past[origin], best[block]
        within = begins - begins[bounds[:-1]].repeat(bounds[1:] - bounds[:-1])
        moves = joined(begins, len(score))[bounds]
        for (a, b), (c, d) in zip(pairwise(bounds.tolist()), pairwise(moves.tolist()), strict=True):
            totals = score[c:d]
            totals += best[origin[c:d]]
            block_best[a:b] = np.maximum.reduceat(totals, within[a:b])
        winners = flagged(score == block_best[owner])
        back[block] = origin[winners[winners.searchsorted(begins)]]

    # Each round doubles both the stride and the part of each path that is known.
    path = turn_of[final]
    while len(earlier := (found := back[path])[found != outset]):
        path, back = joined(path, earlier), back[back]
    chosen = last[turns[path[path != outset]]]
    return rows_at(arcs, chosen[np.lexsort((arcs.turn[chosen], arcs.start[chosen]))])
