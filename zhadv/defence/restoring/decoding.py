"""The likeliest path through a lattice: Viterbi's algorithm, for many texts at once."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from zhadv.defence.restoring.language import LanguageModel


class Arcs(NamedTuple):
    """Each arc writes one `token` in place of `text[start:end]`, between two nodes.

    A node is an offset, or a number past the text for one inside a phrase.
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

    def take(self, at: np.ndarray) -> "Arcs":
        return Arcs(*(column[at] for column in self))

    @staticmethod
    def joined(parts: "list[Arcs]") -> "Arcs":
        return Arcs(*map(np.concatenate, zip(*parts, strict=True)))


def _members(groups: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Lists the members of each of `groups`, given the `sizes` of all, which lie end to end.

    Returns each one's index into `groups`, its own index, and where each group's list begins.
    """
    counts = sizes[groups]
    begins = np.cumsum(counts) - counts
    owners = np.repeat(np.arange(len(groups)), counts)
    firsts = np.cumsum(sizes) - sizes
    return owners, np.arange(len(owners)) + (firsts[groups] - begins)[owners], begins


def best_path(arcs: Arcs, steps: np.ndarray, ends: np.ndarray, model: LanguageModel) -> Arcs:
    """The arcs of each text's best reading, in order.

    Two separators, with one arc each, lie before the first text and after every one. `ends` marks
    the offset of each second separator, and `steps` counts offsets from the start of their text.
    """
    arcs = arcs.take(np.argsort(arcs.target, kind="stable"))
    rank = model.rank[arcs.token]

    # A state is an arc and the one before it; a move leads from (a, b) to (b, c).
    arriving = np.bincount(arcs.target, minlength=arcs.source.max() + 1)
    last, before, _ = _members(arcs.source, arriving)
    gain = model.pair_gain(rank[before], rank[last])
    worth = (model.alone[arcs.token] - arcs.cost)[last] + gain
    context = np.full(len(last), -1)
    known = np.flatnonzero(gain)
    context[known], losses = model.context(rank[before[known]], rank[last[known]])
    worth[known] -= losses

    # States take their turns by step. The very first has no past, and needs no turn.
    step = steps[arcs.start[last]]
    turns = np.argsort(step.astype(np.min_scalar_type(step.max())), kind="stable")
    turns = turns[arcs.start[last[turns]] > 1]
    owner, origin, begins = _members(before[turns], arriving[arcs.source])
    state = turns[owner]
    score = worth[state].astype(np.int64)
    known = np.flatnonzero((context[origin] >= 0) & (gain[state] > 0))
    score[known] += model.triple_gain(context[origin[known]], rank[last[state[known]]])

    # From here a state goes by its turn. One more, worth 0, is where every text starts.
    outset = len(turns)
    turn_of = np.full(len(last), outset)
    turn_of[turns] = np.arange(outset)
    final = ends[arcs.start[last]]
    origin = np.where(final, outset, turn_of)[origin]
    best = np.zeros(outset + 1, np.int64)
    edges = np.r_[0, np.flatnonzero(np.diff(step[turns])) + 1, outset]
    within = begins - np.repeat(begins[edges[:-1]], np.diff(edges))
    moves = np.r_[begins, len(score)][edges]
    for (a, b), (c, d) in zip(pairwise(edges.tolist()), pairwise(moves.tolist()), strict=True):
        totals = score[c:d]
        totals += best[origin[c:d]]
        best[a:b] = np.maximum.reduceat(totals, within[a:b])

    winners = np.flatnonzero(score == best[owner])
    back = np.r_[origin[winners[np.searchsorted(winners, begins)]], outset]
    # Each round doubles both the stride and the part of each path that is known.
    path = turn_of[final]
    while len(earlier := (found := back[path])[found != outset]):
        path, back = np.r_[path, earlier], back[back]
    chosen = last[turns[path[path != outset]]]
    return arcs.take(chosen[np.argsort(arcs.start[chosen])])
