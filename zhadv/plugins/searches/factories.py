"""Hands each search what it needs from the context."""

import math
from functools import cache

from zhadv.engine.searches.best_first import BestFirstSearch
from zhadv.engine.searches.greedy import GreedySearch
from zhadv.engine.searches.guided import GuidedSearch
from zhadv.engine.searches.ranked import RankedRandomSearch
from zhadv.engine.searches.transfer import TransferSearch
from zhadv.plugins.constraints.factories import similarity
from zhadv.plugins.context import Context
from zhadv.plugins.learnt import surrogates

# The ε of BERT-Attack's own code.
TOP_SHARE = 0.4


def ranked(context: Context) -> RankedRandomSearch:
    return RankedRandomSearch()


def transfer(context: Context) -> TransferSearch:
    return TransferSearch(surrogates(context))


def guided(context: Context) -> GuidedSearch:
    @cache
    def commonness(text):
        word = context.dictionary.word(text)
        return min(1, math.log1p(word.frequency) / 10) ** 2 if word else 0.0

    return GuidedSearch(surrogates(context) if context.train else None, commonness)


def greedy(context: Context) -> GreedySearch:
    measured = "similarity" in (context.settings.constraints or ())
    return GreedySearch(similarity=similarity(context).measure if measured else None)


def greedy_top(context: Context) -> GreedySearch:
    return GreedySearch(TOP_SHARE)


def best_first(context: Context) -> BestFirstSearch:
    return BestFirstSearch()
