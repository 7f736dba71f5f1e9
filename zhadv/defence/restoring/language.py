"""Learns a character trigram model of clean text, from a lexicon and any corpus.

The lexicon counts as text made of unrelated words: inside a word it gives n-grams, and where a word
ends it backs off to the next lower order. General pairs of characters take a share of that back-off
mass. A corpus adds its discounted counts to both.
"""

from collections.abc import Sequence

import numpy as np

from zhadv.defence.restoring.counts import CorpusCounts, Counts, WordCounts
from zhadv.defence.restoring.lexicon import Lexicon
from zhadv.runtime.arrays import find_keys
from zhadv.runtime.language import RANKS, LanguageModel
from zhadv.runtime.safety import CANTONESE
from zhadv.runtime.tokens import BREAK, CODES, LATIN, NUMBER, in_eighths

#: These two keep a saved restorer under 10 MB.
MOST_PAIRS = 400_000
MOST_TRIPLES = 250_000
#: The lexicon weighs as much as a corpus of this many words.
LEXICON_WEIGHT = 50_000
#: How often these start a word, for lack of a corpus.
CLASS_SHARES = {BREAK: 0.15, NUMBER: 0.015, LATIN: 0.005}
#: Of what follows the end of a word, the share that the general pairs predict.
GENERAL_SHARE = 0.3
#: The user's words take at least this share of all words between them, and at most this each.
LISTED_TOGETHER = 0.005
LISTED_EACH = 1e-4
#: The share of each character that only Cantonese uses.
EACH_CANTONESE = 1e-5
#: Absolute discounting takes this off each of the corpus's counts.
DISCOUNT = 0.9
#: The text to restore differs from the corpus, so this share of its counts is added as back-off.
EXTRA_BACKOFF = 0.25
#: Any character may end a word that the lexicon lacks: a share of its uses, and a count.
UNLISTED_SHARE = 0.02
UNLISTED_COUNT = 0.05
#: Additive smoothing, so that no character is impossible. Names have rare ones.
UNSEEN_COUNT = 0.00002
UNSEEN_TRADITIONAL = 0.000001


def fit_language_model(
    known: Lexicon, corpus: CorpusCounts, listed: Sequence[str]
) -> LanguageModel:
    every = np.arange(CODES)
    share = min(LISTED_TOGETHER / max(len(listed), 1), LISTED_EACH)
    shares = dict.fromkeys(CANTONESE, EACH_CANTONESE) | dict.fromkeys(listed, share)
    own = WordCounts.of(shares, known.simplified)
    lexicon = known.counts.plus(own, LEXICON_WEIGHT)
    for token, share in CLASS_SHARES.items():
        lexicon.starts[token] = lexicon.uses[token] = share * LEXICON_WEIGHT
    seen = corpus.pairs.by_context().at(every)
    uses = lexicon.uses + seen
    rank = np.zeros(CODES, np.int64)
    rank[np.argsort(-uses, kind="stable")[: RANKS - 1]] = np.arange(1, RANKS)

    # Kneser-Ney continuation counts: how many different tokens each one follows.
    single = lexicon.starts + np.bincount(corpus.pairs.keys & 0xFFFF, minlength=CODES)
    unseen = np.where(known.simplified == every, UNSEEN_COUNT, UNSEEN_TRADITIONAL)
    single = (single + unseen) / single.sum()

    ends = lexicon.uses - lexicon.pairs.by_context().at(every) + EXTRA_BACKOFF * seen
    following = Counts(known.following_keys, known.following_shares)
    general = following.times(GENERAL_SHARE * ends[following.keys >> 16])
    pairs = lexicon.pairs.plus(corpus.pairs.less(DISCOUNT)).plus(general)
    ranked = (rank[pairs.keys >> 16] > 0) & (rank[pairs.keys & 0xFFFF] > 0)
    pairs = pairs.where(ranked).commonest(MOST_PAIRS)
    total = (1 + UNLISTED_SHARE) * lexicon.uses + (1 + EXTRA_BACKOFF) * seen + UNLISTED_COUNT
    backoff = total - pairs.by_context().at(every)
    first, second = pairs.keys >> 16, pairs.keys & 0xFFFF
    by_chance = backoff[first] * single[second]
    after_one = (pairs.counts + by_chance) / total[first]

    triples = lexicon.triples.plus(corpus.triples.less(DISCOUNT))
    halves = (
        find_keys(pairs.keys, triples.keys >> 16),
        find_keys(pairs.keys, triples.keys & 0xFFFFFFFF),
    )
    triples = triples.where(np.minimum(*halves) >= 0).commonest(MOST_TRIPLES)
    head, tail = (find_keys(pairs.keys, k) for k in (triples.keys >> 16, triples.keys & 0xFFFFFFFF))
    pair_total = (1 + UNLISTED_SHARE) * lexicon.pairs.at(pairs.keys) + UNLISTED_COUNT
    pair_total += general.at(pairs.keys)
    pair_total += by_chance + (1 + EXTRA_BACKOFF) * corpus.triples.by_context().at(pairs.keys)
    pair_backoff = pair_total - triples.by_context().at(pairs.keys)
    triple_gains = np.log1p(triples.counts / (pair_backoff[head] * after_one[tail]))

    pair_keys = rank[first] * RANKS + rank[second]
    order = np.argsort(pair_keys)
    triple_keys = np.argsort(order)[head] * RANKS + rank[triples.keys & 0xFFFF]
    triple_order = np.argsort(triple_keys)
    return LanguageModel(
        alone=in_eighths(np.log(single * backoff / total), np.int16),
        frequency=in_eighths(np.log((uses + unseen) / uses.sum()), np.int16),
        rank=rank.astype(np.uint16),
        pairs=pair_keys[order].astype(np.uint32),
        # A gain of 0 means that the pair is unknown.
        pair_gains=in_eighths(np.log1p(pairs.counts / by_chance), np.uint8)[order].clip(1),
        pair_losses=in_eighths(np.log(pair_total / pair_backoff), np.uint8)[order],
        triples=triple_keys[triple_order].astype(np.uint32),
        triple_gains=in_eighths(triple_gains, np.uint8)[triple_order],
        pair_in_word=np.isin(pairs.keys, np.r_[known.word_pairs, own.pairs.keys])[order],
    )
