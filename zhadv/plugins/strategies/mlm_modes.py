"""The two ways in which `mlm` asks its model. Importing this loads torch."""

import heapq
from collections.abc import Iterator, Sequence
from functools import lru_cache
from weakref import WeakKeyDictionary

from zhadv.core.edits import Edit, Proposal, edited_span
from zhadv.core.text import LONGEST_WORD, Document, Span, is_han
from zhadv.models.hub.masked_lm import MASK, Guess, MaskedLM
from zhadv.plugins.context import Context

# BERT-Attack's K.
CANDIDATES = 48
# Candidates kept for a word of several tokens, since each needs a pass of the model.
COMBINATIONS = 24
# The beam's width while those are spelt out. Most combinations are not words.
BEAM = 512
# A long text is read in passages of this many characters.
PASSAGE = 96
# Characters of context on each side of a passage.
MARGIN = 16
# CLARE's threshold.
LEAST_PROBABILITY = 0.005
CONTEXT_EACH_SIDE = 20


def _is_word(text: str) -> bool:
    return len(text) <= LONGEST_WORD and all(map(is_han, text))


class _MaskedLMStrategy:
    def __init__(self, context: Context) -> None:
        self._model = MaskedLM(context.settings.masked_lm, context.device, rough=True)
        self._dictionary = context.dictionary

    def _combine(self, guesses: Sequence[Sequence[Guess]]) -> list[Guess]:
        """The likeliest words that one guess a place spells. Most combinations spell none."""
        if len(guesses) == 1:
            return list(guesses[0])
        beam = [Guess("", 1.0)]
        for place in guesses:
            longer = (Guess(a.text + b.text, a[1] * b[1]) for a in beam for b in place)
            beam = heapq.nlargest(BEAM, longer, key=lambda guess: guess.probability)
        return [guess for guess in beam if self._dictionary.word(guess.text)]


def _proposal(start: int, end: int, guess: Guess) -> Proposal:
    # A fluent word may still mean something else, so it never counts as a close copy.
    return Proposal((Edit(start, end, guess.text, "mlm"),), 0.5 + 0.2 * guess.probability)


class UnmaskedStrategy(_MaskedLMStrategy):
    """BERT-Attack: one pass over the text as it is gives the candidates for all its words."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._passage = lru_cache(maxsize=256)(self._read_passage)
        # By row, since rounding varies with the batch, and no row may depend on another.
        self._perplexities: WeakKeyDictionary[Document, dict[str, float]] = WeakKeyDictionary()

    def propose(
        self, document: Document, edits: Sequence[Edit], positions: Sequence[int]
    ) -> list[list[Proposal]]:
        text, spans = document.text, [document.spans[position] for position in positions]
        offered = [self._candidates(text, *span) for span in spans]
        perplexity = self._perplexities.setdefault(document, {})
        words = dict.fromkeys(guess.text for guesses in offered for guess in guesses)
        new = [word for word in words if len(word) > 1 and word not in perplexity]
        perplexity.update(zip(new, self._model.perplexities(new), strict=True))
        return [
            [_proposal(*span, g) for g in sorted(guesses, key=lambda g: perplexity.get(g.text, 0))]
            for span, guesses in zip(spans, offered, strict=True)
        ]

    def _candidates(self, text: str, start: int, end: int) -> list[Guess]:
        if not _is_word(text[start:end]):
            return []
        first = max(start // PASSAGE * PASSAGE - MARGIN, 0)
        places = self._passage(text[first : first + PASSAGE + 2 * MARGIN])
        guesses = [
            g
            for g in self._combine(places[start - first : end - first])
            if g.text != text[start:end]
        ]
        return guesses[:COMBINATIONS] if end - start > 1 else guesses

    def _read_passage(self, passage: str) -> list[list[Guess]]:
        return self._model.guesses([passage], [range(len(passage))], CANDIDATES)[0]


class InfillStrategy(_MaskedLMStrategy):
    """CLARE: replace a unit, insert after it, or merge it with the next, by mask-then-fill."""

    def propose(
        self, document: Document, edits: Sequence[Edit], positions: Sequence[int]
    ) -> list[list[Proposal]]:
        text = document.text
        actions = [
            (index, span, masks)
            for index, position in enumerate(positions)
            for span, masks in _actions(document, position)
        ]
        passages, places = [], []
        for _, (start, end), masks in actions:
            left = edited_span(text, (max(start - CONTEXT_EACH_SIDE, 0), start), edits)
            right = edited_span(text, (end, end + CONTEXT_EACH_SIDE), edits)
            passages.append([*left, *[MASK] * masks, *right])
            places.append(range(len(left), len(left) + masks))
        offered: list[list[Proposal]] = [[] for _ in positions]
        filled = self._model.guesses(passages, places, CANDIDATES)
        for (index, (start, end), _), guesses in zip(actions, filled, strict=True):
            likely = [[g for g in place if g.probability > LEAST_PROBABILITY] for place in guesses]
            offered[index] += [
                _proposal(start, end, guess)
                for guess in self._combine(likely)
                if guess.probability > LEAST_PROBABILITY and guess.text != text[start:end]
            ]
        return offered


def _actions(document: Document, position: int) -> Iterator[tuple[Span, int]]:
    """Each action's span, and how many masks fill it: a Chinese word needs one per character."""
    units = document.units
    if not _is_word(units[position]):
        return
    start, end = document.spans[position]
    yield (start, end), end - start
    yield (end, end), 1
    if position + 1 < len(units) and _is_word(units[position + 1]):
        merged = document.spans[position + 1][1]
        yield (start, merged), min(merged - start - 1, 2)
