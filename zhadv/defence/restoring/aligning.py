"""Finds what was disguised as what in the user's pairs, for the restorer and the attacks alike."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from zhadv.core.pairs import Pair
from zhadv.core.text import Document, Span, is_han
from zhadv.dictionaries.dictionary import Dictionary
from zhadv.dictionaries.sounds import blurred, toneless

#: In characters. A pair that is no longer is taken as one term, and not as a message.
LONGEST_TERM = 5
#: In characters. A longer difference is a rewritten sentence, which teaches nothing.
LONGEST_ORIGINAL = 8
LONGEST_FORM = 40
#: One sign may stand for a word of this many characters, as an emoji does.
MOST_SHORTENING = 2


class LearntDisguise(NamedTuple):
    """`original` was written as `form` in this `share` of the places where the pairs have it."""

    original: str
    form: str
    share: float
    #: Whether it was seen only as one character of a longer word.
    is_part: bool


def learnt_disguises(pairs: Sequence[Pair], dictionary: Dictionary) -> list[LearntDisguise]:
    """Each disguised word, and each of its characters that keeps a sound or a part.

    Example:
        learnt_disguises([Pair("加我微信", "加我薇信")], dictionary)  # 微信 as 薇信, and 微 as 薇
    """
    words: Counter[tuple[str, str]] = Counter()
    parts: Counter[tuple[str, str]] = Counter()
    for text, disguised, _ in pairs:
        words.update(found := [*dict.fromkeys(_changed_words(text, disguised))])
        parts.update({
            pair
            for original, form in found
            if len(original) == len(form) > 1
            for pair in zip(original, form, strict=True)
            if pair[0] != pair[1] and is_han(pair[0])
        })  # fmt: skip
    traits = dictionary.traits() if parts else {}
    related = (
        pair
        for pair in parts
        if not is_han(pair[1]) or _are_related(*pair, traits) or _sound_alike(*pair, dictionary)
    )
    counts = words + Counter({pair: parts[pair] for pair in related})
    uses = _uses({original for original, _ in counts}, pairs)
    return [
        LearntDisguise(*pair, min(count / uses[pair[0]], 1), pair not in words)
        for pair, count in counts.items()
        if pair not in dictionary.banned
    ]


def _are_related(first: str, second: str, traits: dict[str, list[str]]) -> bool:
    shared = set(traits.get(first, ())) & set(traits.get(second, ()))
    return bool(shared - {"part:"})


def _sound_alike(first: str, second: str, dictionary: Dictionary) -> bool:
    sounds = [{blurred(toneless(r)) for r in dictionary.readings(char)} for char in (first, second)]
    return not sounds[0].isdisjoint(sounds[1])


def _uses(originals: set[str], pairs: Sequence[Pair]) -> Counter[str]:
    """In how many of the plain texts each of `originals` occurs."""
    lengths = set(map(len, originals))
    uses: Counter[str] = Counter()
    for text, _, _ in pairs:
        uses.update(originals & {text[at : at + n] for n in lengths for at in range(len(text))})
    return uses


def _changed_words(text: str, disguised: str) -> Iterator[tuple[str, str]]:
    found = [(text, disguised)] if len(text) <= LONGEST_TERM else []
    aligned = ((text[a:b], disguised[c:d]) for (a, b), (c, d) in _aligned_words(text, disguised))
    found += [pair for pair in aligned if not _is_an_omission(*pair)]
    for original, form in found:
        is_short = len(original) <= LONGEST_ORIGINAL and 0 < len(form) <= LONGEST_FORM
        # Whoever tidied the plain side may have changed its spaces and punctuation too.
        differs = _letters(original) != _letters(form) or (
            original.isalnum() and original not in form
        )
        if is_short and differs and form.strip() and any(map(is_han, original)):
            yield original, form.strip()


def _is_an_omission(original: str, form: str) -> bool:
    """Whether the disguised side only lacks text. To read that back would make text up."""
    kept = _letters(form)
    is_part = kept in _letters(original) and kept != _letters(original)
    return is_part or len(_letters(original)) > MOST_SHORTENING * len(kept)


def _letters(text: str) -> str:
    return "".join(char for char in text if unicodedata.category(char)[0] not in "PZ")


def _aligned_words(text: str, disguised: str) -> Iterator[tuple[Span, Span]]:
    """The spans of the words of `text`, and of what stands for each in `disguised`.

    Where a difference runs across words and cannot be shared out, they make one span.
    """
    # For each offset of `text` that has a counterpart: where what ends there ends, and what starts.
    ends: dict[int, int] = {0: 0}
    starts: dict[int, int] = {}
    for _, a, b, c, d in SequenceMatcher(None, text, disguised, autojunk=False).get_opcodes():
        if a == b:
            continue
        # Spaces and punctuation at the edges of a difference are no part of a disguised word.
        while d - c > b - a and not _letters(disguised[d - 1]):
            d -= 1
        while d - c > b - a and not _letters(disguised[c]):
            c += 1
        inner = range(1, b - a) if b - a == d - c else range(0)
        starts |= {a: c} | {a + step: c + step for step in inner}
        ends |= {b: d} | {a + step: c + step for step in inner}
    edges = [0, *(end for _, end in Document(text, "word").word_spans if end in ends)]
    for start, end in pairwise(edges):
        if start in starts and text[start:end] != disguised[starts[start] : ends[end]]:
            yield (start, end), (starts[start], ends[end])
