"""Makes a matcher from the cached restorer. No cache depends on the list, so a new one is quick."""

import os
from collections.abc import Sequence
from pathlib import Path

from zhadv.core.errors import ZhadvError
from zhadv.core.pairs import Pair
from zhadv.data.word_list import WordSource, read_words
from zhadv.dictionaries.dictionary import Dictionary
from zhadv.plugins.context import Context
from zhadv.plugins.defences.restore import cache_key, cached_basis, restorer_folder
from zhadv.runtime.matcher import DEFAULT_THRESHOLD, Matcher, checked_threshold
from zhadv.runtime.matching.files import read_matcher, write_matcher
from zhadv.runtime.matching.readings import DistantReadings
from zhadv.runtime.storage import load_parts


def make_matcher(
    context: Context,
    words: WordSource,
    pairs: Sequence[Pair] = (),
    allow: WordSource | None = None,
    threshold: float | None = None,
) -> Matcher:
    """`words` may also be the folder of a saved matcher."""
    if threshold is not None:
        checked_threshold(threshold)
    if isinstance(words, str | os.PathLike) and Path(words).is_dir():
        if context.train or pairs or allow is not None:
            raise ZhadvError(
                f"The matcher in {words} has its own --train, --pairs and --allow. To change "
                "them, make it again from the list."
            )
        matcher = Matcher.load(words)
        matcher.threshold = threshold or matcher.threshold
        return matcher
    listed, allowed = read_words(words), read_words(allow, may_be_empty=True)
    if not listed:
        raise ZhadvError("A matcher needs at least one word.")
    parts, _ = load_parts(restorer_folder(context, (), pairs, ()))
    distant = _cached_distant_readings(context.dictionary)
    return Matcher(parts, distant, listed, allowed, threshold or DEFAULT_THRESHOLD)


def _cached_distant_readings(dictionary: Dictionary) -> DistantReadings:
    def write(folder: Path) -> None:
        from zhadv.defence.restoring.distant import distant_readings

        write_matcher(folder, distant_readings(dictionary, cached_basis(dictionary).readings), {})

    return read_matcher(Context().learn("distant-readings", cache_key(dictionary), write))[0]
