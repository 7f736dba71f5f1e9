"""`synonym`: from the user's vectors where the recipe wants them, else from the dictionary."""

from zhadv.core.components import Strategy
from zhadv.plugins.context import Context
from zhadv.plugins.strategies import tables


def make_strategy(context: Context) -> Strategy:
    settings = context.settings
    if settings.synonym_source != "vectors" or settings.vectors is None:
        return tables.synonym(context)
    from zhadv.models.vectors import load_vectors
    from zhadv.plugins.strategies.neighbours import NeighbourStrategy

    # Texts are cut into the lexicon's words, and a large file holds far more than those.
    words = {word for word, _, _ in context.dictionary.words()}
    return NeighbourStrategy(load_vectors(settings.vectors, words))
