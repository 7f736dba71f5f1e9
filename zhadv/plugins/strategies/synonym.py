"""`synonym`: from the user's vectors where the recipe wants them, else from the dictionary."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from zhadv.core.pools import PlacedPool, Pool
from zhadv.core.text import Document
from zhadv.plugins.context import Context
from zhadv.plugins.strategies.tables import TableStrategy


class SynonymStrategy(TableStrategy):
    name = "synonym"
    chinese_name = "同义词"
    rewords = True
    inside_words = False

    @dataclass(frozen=True)
    class Options:
        #: With "vectors", the candidates are neighbours in `--vectors`, when that is given.
        source: Literal["dictionary", "vectors"] = "dictionary"

    def __init__(self, context: Context, options: Options) -> None:
        super().__init__(context)
        settings = context.settings
        self._neighbours = None
        if options.source == "vectors" and settings.vectors is not None:
            from zhadv.models.vectors import load_vectors
            from zhadv.plugins.strategies.neighbours import Neighbours

            # Texts are cut into the lexicon's words, and a large file holds far more than those.
            words = {word for word, _, _ in context.dictionary.words()}
            self._neighbours = Neighbours(load_vectors(settings.vectors, words))

    def pools(self, document: Document, position: int) -> Sequence[PlacedPool]:
        if self._neighbours is None:
            return super().pools(document, position)
        unit = document.units[position]
        changes = ((0, len(unit), *near) for near in self._neighbours.nearest(unit))
        return [(document.spans[position][0], Pool(self.name, changes))]

    def needs_word(self, char: str) -> bool:
        return self._neighbours is not None or super().needs_word(char)
