"""Finds a block list's words in a dataset's rows, however they are disguised."""

import logging
from collections.abc import Iterator
from typing import Any, TypedDict, cast

from zhadv.api.restoring import refuse_to_overwrite_sources, unlabelled, warn_if_same_rows
from zhadv.core.chunks import by_characters
from zhadv.core.files import PathLike
from zhadv.core.progress import progress
from zhadv.core.rows import Label
from zhadv.core.source import Source
from zhadv.data.dataset import Dataset
from zhadv.data.output import write_records
from zhadv.data.pairs import PairSource, read_pairs
from zhadv.data.word_list import WordSource
from zhadv.plugins.context import Context
from zhadv.plugins.defences.matching import make_matcher
from zhadv.runtime.matcher import MATCHED_AT_ONCE, Matcher

logger = logging.getLogger("zhadv")


class MatchRecord(TypedDict):
    """A `Match`, as JSON."""

    word: str
    start: int
    end: int
    written: str
    score: float


class MatchedRow(TypedDict):
    id: int
    text: str
    label: Label | None
    matches: list[MatchRecord]


def open_matcher(
    words: WordSource,
    *,
    train: Source | None = None,
    pairs: PairSource | None = None,
    allow: WordSource | None = None,
    threshold: float | None = None,
) -> Matcher:
    """A matcher for a block list.

    Args:
        words: A list, a file with one word per line, or the folder of a saved matcher.
        train: Clean texts of the same kind as those to match. They teach it what is ordinary.
        pairs: Real disguises: a list of (text, disguised), or a file with those two columns.
        allow: Phrases inside which nothing is reported: a list, or a file with one per line.
        threshold: The least score to report, 0.5 by default. Lower is more eager.

    Example:
        open_matcher(["贷款"])("办理袋*款")[0].written  # "袋*款"
    """
    context = Context(train=None if train is None else unlabelled(train))
    return make_matcher(context, words, read_pairs(pairs), allow, threshold)


def match(
    data: Source,
    words: WordSource | Matcher,
    *,
    train: Source | None = None,
    pairs: PairSource | None = None,
    allow: WordSource | None = None,
    threshold: float | None = None,
) -> list[MatchedRow]:
    """Each row with its matches. Labels are optional. See `open_matcher` for the rest.

    `words` may also be a matcher that is already open.

    Example:
        match(["办理袋*款"], ["贷款"])[0]["matches"][0]["word"]  # "贷款"
    """
    options = {"train": train, "pairs": pairs, "allow": allow, "threshold": threshold}
    return list(_matched_rows(unlabelled(data), words, options))


def write_matches(
    data: Source,
    words: WordSource | Matcher,
    out: PathLike | None = None,
    *,
    train: Source | None = None,
    pairs: PairSource | None = None,
    allow: WordSource | None = None,
    threshold: float | None = None,
) -> None:
    """As `match`, but streamed to a file or to standard output.

    Example:
        write_matches("messages.csv", "words.txt", "matches.jsonl")
    """
    refuse_to_overwrite_sources(out, data, words, train, pairs, allow)
    options = {"train": train, "pairs": pairs, "allow": allow, "threshold": threshold}
    write_records(out, _matched_rows(unlabelled(data), words, options))


def _matched_rows(
    dataset: Dataset, words: WordSource | Matcher, options: dict[str, Any]
) -> Iterator[MatchedRow]:
    total = dataset.profile.rows
    warn_if_same_rows(options["train"], dataset)
    if not isinstance(words, Matcher):
        words = open_matcher(words, **options)
    elif given := [name for name, value in options.items() if value is not None]:
        raise TypeError(f"Give {given[0]} to open_matcher. This matcher is already made.")
    hit = exact = 0
    with progress("Matching", total) as advance:
        for rows in by_characters(dataset.rows(), MATCHED_AT_ONCE, lambda row: len(row.text)):
            for row, matches in zip(rows, words.find([row.text for row in rows]), strict=True):
                hit += bool(matches)
                exact += any(each.score == 1 for each in matches)
                records = [cast(MatchRecord, each._asdict()) for each in matches]
                yield MatchedRow(id=row.id, text=row.text, label=row.label, matches=records)
            advance(len(rows))
    logger.info(
        "Found words in %d of %d rows. An exact match would miss %d of those.",
        *(hit, total, hit - exact),
    )
