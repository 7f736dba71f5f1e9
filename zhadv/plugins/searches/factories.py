"""Hands each search what it needs from the context."""

from zhadv.engine.searches.best_first import BestFirstSearch
from zhadv.engine.searches.greedy import GreedySearch
from zhadv.engine.searches.guided import GuidedSearch
from zhadv.engine.searches.priors import SurrogatePrior, UntrainedPrior
from zhadv.engine.searches.ranked import RankedRandomSearch
from zhadv.engine.searches.transfer import TransferSearch
from zhadv.plugins.constraints.factories import similarity
from zhadv.plugins.context import Context
from zhadv.plugins.learnt import all_surrogates, ngram_surrogates

# The ε of BERT-Attack's own code.
TOP_SHARE = 0.4


def ranked(context: Context) -> RankedRandomSearch:
    return RankedRandomSearch()


def transfer(context: Context) -> TransferSearch:
    return TransferSearch(all_surrogates(context))


def guided(context: Context) -> GuidedSearch:
    def frequency(text: str) -> int:
        word = context.dictionary.word(text)
        return word.frequency if word else 0

    # That scorer has paid for the prototype network already.
    surrogates = all_surrogates if context.settings.scorer == "margin" else ngram_surrogates
    prior = SurrogatePrior(surrogates(context)) if context.train else UntrainedPrior(frequency)
    return GuidedSearch(prior, gives_up=bool(context.settings.gives_up))


def greedy(context: Context) -> GreedySearch:
    measured = "similarity" in (context.settings.constraints or ())
    return GreedySearch(similarity=similarity(context).measure if measured else None)


def greedy_top(context: Context) -> GreedySearch:
    return GreedySearch(TOP_SHARE)


def best_first(context: Context) -> BestFirstSearch:
    return BestFirstSearch()
