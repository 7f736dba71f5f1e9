"""The `restore` defence, fitted once for each dictionary, corpus, word list and set of pairs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from zhadv.core.pairs import Pair
from zhadv.core.version import library_versions
from zhadv.data.pairs import read_pairs
from zhadv.data.word_list import read_words
from zhadv.defence.restoring.basis import Basis
from zhadv.defence.restoring.restorer import Restorer
from zhadv.defence.restoring.usage import LIBRARIES
from zhadv.dictionaries.dictionary import Dictionary
from zhadv.plugins.context import Context
from zhadv.plugins.registry import registry
from zhadv.runtime.storage import FORMAT_VERSION


def fit_restorer(
    dictionary: Dictionary,
    texts: Iterable[str],
    *,
    words: Sequence[str] = (),
    pairs: Sequence[Pair] = (),
    protect: Sequence[str] = (),
) -> Restorer:
    """As `Restorer.learn`, with the readings of every registered strategy."""
    from zhadv.plugins.strategies.reading_back import own_entries

    given = {"words": words, "pairs": pairs, "protect": protect, "entries": own_entries(dictionary)}
    return Restorer.learn(dictionary, cached_basis(dictionary), texts, **given)  # type: ignore[arg-type]


def cached_basis(dictionary: Dictionary) -> Basis:
    from zhadv.plugins.strategies.reading_back import all_readings

    def write(folder: Path) -> None:
        Basis.collect(dictionary, all_readings(dictionary)).save(folder)

    return Basis.load(Context().learn("restorer-basis", cache_key(dictionary), write))


def cached_restorer(
    context: Context,
    words: Sequence[str] = (),
    pairs: Sequence[Pair] = (),
    protect: Sequence[str] = (),
) -> Restorer:
    """Learns from the context's training rows, if it has any."""
    return Restorer.load(restorer_folder(context, words, pairs, protect))


def restorer_folder(
    context: Context, words: Sequence[str], pairs: Sequence[Pair], protect: Sequence[str]
) -> Path:
    """Where `cached_restorer` is kept."""
    train, dictionary = context.train, context.dictionary

    def write(folder: Path) -> None:
        texts = (row.text for row in train.rows()) if train else ()
        fit_restorer(dictionary, texts, words=words, pairs=pairs, protect=protect).save(folder)

    return context.learn("restorer", [*cache_key(dictionary), words, pairs, protect], write)


def cache_key(dictionary: Dictionary) -> list[object]:
    strategies = registry().names("strategy")
    return [FORMAT_VERSION, dictionary.fingerprint, strategies, library_versions(LIBRARIES)]


@dataclass(frozen=True)
class RestoreOptions:
    #: Files, as for `zhadv restore --words` and `--pairs`.
    words: str | None = field(default=None, metadata={"is_file": True})
    pairs: str | None = field(default=None, metadata={"is_file": True})


def make_defence(context: Context, options: RestoreOptions) -> Restorer:
    words, pairs = read_words(options.words), read_pairs(options.pairs)
    return cached_restorer(context, words, pairs, context.settings.protect)


make_defence.Options = RestoreOptions  # type: ignore[attr-defined]
