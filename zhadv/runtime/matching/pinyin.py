"""Pinyin that a restorer leaves alone, since it might be a name or a code: WEIXIN, du bo, h@o.

A matcher can read more of it, because the syllables must go on to spell a listed word.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np

from zhadv.runtime.arrays import as_columns, rows_at, span_sums
from zhadv.runtime.folding import CACHED_RUNS, LONGEST_CACHED
from zhadv.runtime.latin import LatinWords, is_everyday
from zhadv.runtime.matching.steps import AS_SYLLABLE, MAX_SURPRISE, NOTHING, Steps
from zhadv.runtime.matching.surprise import Surprise
from zhadv.runtime.scanning import Scan
from zhadv.runtime.syllables import Piece, SyllableCutter, bare_letters
from zhadv.runtime.tokens import NAT

#: In place of a syllable's surprise. A long one is seldom pinyin by chance.
ANY_SYLLABLE = 4 * NAT
FOR_EACH_LETTER = 2 * NAT

_LETTER = "A-Za-zÀ-ÖØ-öø-ɏ"
#: It may have digits for tones, and digits or signs for letters.
_WORD = re.compile(rf"[$5]?[{_LETTER}](?:[{_LETTER}0-5@$!]*[{_LETTER}0-5@])?")
#: Words with one separator between each two. It may cut a syllable: w.e.i xin.
_RUN = re.compile(rf"{_WORD.pattern}(?:(?:[^\w\n]|_){_WORD.pattern})*")
_AS_LETTERS = str.maketrans("01345@$!", "oieasasi")
_M_FOR_N = re.compile("m(?![aeiou])")
#: These digits are not tones.
_NUMBER = re.compile("^[0-9]|[0-9]{2}")

#: Its start and end, the channel's row, and its count of letters.
Syllable = tuple[int, int, int, int]


class LoosePinyin:
    def __init__(self, cutter: SyllableCutter, words: LatinWords) -> None:
        self._cutter, self._words = cutter, words
        self._cached = lru_cache(CACHED_RUNS)(self._in_run)

    def steps(self, scan: Scan, surprise: Surprise, form_of: np.ndarray) -> Steps:
        """A step for each syllable, unless the scan's own step for it has as much evidence."""
        start, end, row, letters = self._find(scan.batch.text)
        evidence = (ANY_SYLLABLE + FOR_EACH_LETTER * letters).clip(max=MAX_SURPRISE)
        size = len(scan.batch.text)
        scanned = scan.spans.start[size:] * size + scan.spans.end[size:]
        own = np.isin(start * size + end, scanned) * span_sums(surprise.written, start, end)
        yes, disguised = np.ones(len(start), bool), evidence + AS_SYLLABLE
        places, nothing = (start, end, start, end), np.full(len(start), NOTHING)
        steps = Steps(*places, nothing, evidence, form_of[row], disguised, yes, yes, yes)
        return rows_at(steps, evidence > own)

    def _find(self, text: str) -> np.ndarray:
        found = [
            (run.start() + start, run.start() + end, row, letters)
            for run in _RUN.finditer(text)
            if len(run[0]) > 1
            for start, end, row, letters in (
                self._cached if len(run[0]) <= LONGEST_CACHED else self._in_run
            )(run[0])
        ]
        return as_columns(found, 4)

    def _in_run(self, run: str) -> list[Syllable]:
        words = [*_WORD.finditer(run)]
        found = [self._in_word(word[0], range(*word.span())) for word in words]
        is_english = all(len(word[0]) > 1 and word[0] in self._words for word in words)
        if len(words) > 1 and not (all(found) or is_english):
            places = [at for word in words for at in range(*word.span())]
            found.append(self._in_word("".join(word[0] for word in words), places))
        return list(dict.fromkeys(chain(*found)))

    def _in_word(self, word: str, places: Sequence[int]) -> list[Syllable]:
        """`places` has the offset of each of the word's characters."""
        for letters, starts in self._readings(word) if len(word) <= LONGEST_CACHED else ():
            if pieces := self._cut(letters, is_plain=letters == word and word.isascii()):
                stops = [*starts, len(word)]
                return [
                    (places[starts[a]], places[stops[b] - 1] + 1, row, b - a)
                    for a, b, row in pieces
                ]
        return []

    def _readings(self, word: str) -> Iterator[tuple[str, Sequence[int]]]:
        """The letters that `word` may stand for, likeliest first, and where each one starts."""
        if not _NUMBER.search(word):
            starts = [at for at, char in enumerate(word) if not char.isdigit()]
            yield "".join(word[at] for at in starts), starts
        if (letters := word.translate(_AS_LETTERS)) != word:
            yield letters, range(len(word))
        if word not in self._words:
            # A typing error in a nasal ending, or a stretched letter: zhagn, homg, haooo.
            letters = _M_FOR_N.sub("n", letters.replace("gn", "ng"))
            starts = [at for at in range(len(word)) if not at or letters[at] != letters[at - 1]]
            yield "".join(letters[at] for at in starts), starts

    def _cut(self, letters: str, is_plain: bool) -> list[Piece]:
        """English is left alone, unless it is one syllable and no everyday word: du, but not he."""
        if len(letters) < 2 or is_everyday(bare_letters(letters)[0]):
            return []
        pieces = self._cutter.pinyin(letters)
        if is_plain and letters in self._words:
            return [piece for piece in pieces if piece[:2] == (0, len(letters))]
        return pieces
