"""Lets a masked language model choose again among the readings of each character."""

from itertools import pairwise
from typing import Any

import numpy as np

from zhadv.models.hub.masked_lm import MASK, MaskedLM
from zhadv.runtime.batch import Batch
from zhadv.runtime.channel import KEEP, NO_READING, Channel
from zhadv.runtime.decoding import Arcs
from zhadv.runtime.language import LanguageModel
from zhadv.runtime.safety import risks
from zhadv.runtime.tokens import LATIN, NAT, TOKENS

#: One pass masks characters this far apart.
STRIDE = 6
PASSAGE, OVERLAP = 96, 12
#: The masked LM's share of the vote. The character pairs have the rest.
SHARE = 0.85
#: What it takes, in nats, to overrule the decoder.
OVERRULING = 1.0


class Rereader:
    def __init__(self, name: str, device: str, channel: Channel, model: LanguageModel) -> None:
        self._source = name, device
        self._masked_lm = MaskedLM(name, device)
        self._channel = channel
        self._model = model

    def __reduce__(self) -> tuple[Any, ...]:
        return Rereader, (*self._source, self._channel, self._model)

    def reread(self, batch: Batch, path: Arcs) -> Arcs:
        at = np.flatnonzero((path.row > 0) & (TOKENS[path.token] > LATIN))
        rows, start = path.row[at], path.start[at]
        tokens, costs = self._channel.tokens[rows], self._channel.costs[rows]
        tokens[:, 0] = batch.tokens[start]
        costs = costs + risks(batch.codes, start[:, None], path.end[at, None], tokens)[1]
        costs[:, 0] = 0
        possible = (costs < NO_READING) & (tokens > LATIN)
        possible[:, 0] &= path.end[at] == start + 1

        model = self._model
        ranks, own = model.rank[tokens], model.rank[TOKENS[path.token]]
        pairs = model.alone[tokens] + model.pair_gain(own[at - 1, None] * (at > 0)[:, None], ranks)
        pairs += model.pair_gain(ranks, own[at + 1, None])
        scores = SHARE * self._masked_scores(batch, path, at, tokens)
        scores += ((1 - SHARE) * pairs - costs) / NAT + OVERRULING * (
            tokens == path.token[at, None]
        )
        column = np.where(possible, scores, -np.inf).argmax(1)

        token, kind = path.token.copy(), path.kind.copy()
        token[at] = tokens[np.arange(len(at)), column]
        kind[at] = np.where(column, self._channel.kinds[rows, column], KEEP)
        return path._replace(token=token, kind=kind)

    def _masked_scores(
        self, batch: Batch, path: Arcs, at: np.ndarray, tokens: np.ndarray
    ) -> np.ndarray:
        """The log-probability of each of `tokens`, in place of the arc `at`."""
        arcs = zip(path.start.tolist(), path.token.tolist(), path.kind.tolist(), strict=True)
        read = [batch.text[start] if kind == KEEP else chr(code) for start, code, kind in arcs]
        bounds = [0, *(np.flatnonzero(np.diff(batch.owner[path.start])) + 1), len(read)]
        passages, places, asked = [], [], []
        for first, stop in pairwise(bounds):
            stop -= 2  # the separator
            for begin in range(first, stop, PASSAGE):
                low, high = at.searchsorted([begin, min(begin + PASSAGE, stop)])
                left, right = max(begin - OVERLAP, first), min(begin + PASSAGE + OVERLAP, stop)
                for phase in range(STRIDE):
                    group = low + np.flatnonzero((at[low:high] - begin) % STRIDE == phase)
                    if masked := (at[group] - left).tolist():
                        passage = enumerate(read[left:right])
                        passages.append([MASK if i in masked else char for i, char in passage])
                        places.append(masked)
                        asked.append(group)
        options = [[[*map(chr, row)] for row in tokens[group].tolist()] for group in asked]
        scores = np.zeros(tokens.shape)
        found = self._masked_lm.log_probabilities(passages, places, options)
        for group, values in zip(asked, found, strict=True):
            scores[group] = values
        return scores
