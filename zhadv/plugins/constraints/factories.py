"""Hands each constraint what it needs from the context."""

from dataclasses import dataclass

from zhadv.core.settings import require_share
from zhadv.engine.constraints.antonyms import NoAntonyms
from zhadv.engine.constraints.bans import Bans
from zhadv.engine.constraints.legibility import Legibility
from zhadv.engine.constraints.negation import KeepNegation
from zhadv.engine.constraints.numbers import KeepNumbers
from zhadv.engine.constraints.part_of_speech import SamePartOfSpeech
from zhadv.engine.constraints.protected import ProtectedSpans
from zhadv.engine.constraints.similarity import SentenceSimilarity
from zhadv.plugins.context import Context
from zhadv.plugins.strategies import declared_strategies


def protected(context: Context) -> ProtectedSpans:
    return ProtectedSpans(context.settings.protect)


def antonyms(context: Context) -> NoAntonyms:
    return NoAntonyms(context.dictionary)


def negation(context: Context) -> KeepNegation:
    return KeepNegation(context.dictionary)


def numbers(context: Context) -> KeepNumbers:
    return KeepNumbers(context.dictionary)


def legible(context: Context) -> Legibility:
    used = declared_strategies() | declared_strategies(context.settings.strategies)
    exempt = {
        name
        for name, kind in used.items()
        if kind.rewords or kind.keeps_characters or kind.needs_pairs
    }
    riddles = {name for name, kind in used.items() if kind.needs_neighbours}
    return Legibility(context.dictionary, exempt, riddles)


def pos(context: Context) -> SamePartOfSpeech:
    return SamePartOfSpeech(context.dictionary)


class Banned(Bans):
    @dataclass(frozen=True)
    class Options:
        #: Pieces of text, each with a form that it may not take. `--bans` fills them in.
        edits: tuple[tuple[str, str], ...] = ()

    def __init__(self, context: Context, options: Options) -> None:
        super().__init__(options.edits)


class Similarity(SentenceSimilarity):
    @dataclass(frozen=True)
    class Options:
        #: The least cosine between a sentence and its edited form. TextFooler's is 0.7.
        floor: float = 0.7

        def __post_init__(self) -> None:
            require_share("min-similarity", self.floor)

    def __init__(self, context: Context, options: Options) -> None:
        from zhadv.models.hub.sentences import SentenceEncoder

        name = context.settings.sentence_encoder
        encoder = context.shared("sentences", lambda: SentenceEncoder(name, context.device))
        super().__init__(encoder.embed, options.floor)


banned, similarity = Banned, Similarity
