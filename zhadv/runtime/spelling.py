"""Finds the letters in a text that may stand for Han characters, and how surely they do."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from zhadv.core.edits import Edit
from zhadv.core.text import is_han
from zhadv.runtime.folding import CACHED_RUNS, EMOJI, LONGEST_CACHED
from zhadv.runtime.latin import LatinWords, is_everyday
from zhadv.runtime.safety import LABELLED, UNITS
from zhadv.runtime.syllables import ZHUYIN_WORD, Piece, SyllableCutter, bare_letters
from zhadv.runtime.tokens import NAT

#: A longer run of letters is not taken for initials.
MOST_INITIALS = 12
#: Up to this length, letters that spell syllables may be initials as well: "fa".
SHORT = 3
# What it costs, in nats, to leave letters as they are although they could be read as Chinese.
UNKNOWN_WORD = 8  # for pinyin that is neither English nor in the corpus
EACH_LETTER = 2.5  # added to that, since a long word is seldom pinyin by chance
KNOWN_SYLLABLE = 5  # for a known word that is also one syllable
EACH_INITIAL = 7.5  # for each letter of what may be initials
EACH_KNOWN_INITIAL = 2  # the same, for a short word that only a dictionary or the corpus has
LONE_LETTER = 2.5
CAPITALS = 0.0  # for a name or an abbreviation, which capitals usually mark
SYLLABLE_IN_CAPITALS = 1.5  # for one syllable with a capital, which is often a name: Sa
IN_CAPITALS = 9  # taken off for pinyin in capitals, which may be an abbreviation: MOMA
SURELY_PINYIN = round((UNKNOWN_WORD + 2 * EACH_LETTER) * NAT)

_LETTER = "A-Za-z0-9À-ÖØ-öø-ɏ\u0300-ԯḀ-ỿ"
# Whole alphabets, so that a Russian or French word is seen whole, and left alone.
_RUN = re.compile(f"[{_LETTER}](?:[ -~·{_LETTER}]*[{_LETTER}])?")
_WORD = re.compile(f"[{_LETTER}]+")
_LETTERS = re.compile(r"[^\W\d]+")
#: The letters of paths, file names and identifiers are not words, so they are no sign of disguise.
_NOT_PROSE = re.compile(r"://|\w@\w|\w\.[A-Za-z]{2}|\w[_=\\]\w|/\w+/")
_SPACED_OUT = re.compile(r"[^\W\d](?:[ .*·~-][^\W\d])+")
_TONE_DIGITS = re.compile(r"(?:[^\W\d]+[0-5])+[^\W\d]*")


class Spelt(NamedTuple):
    """Letters that may stand for Han characters."""

    start: int
    end: int
    #: The cost of leaving them as they are.
    cost: int
    #: The syllables and initials of every way to read them all. Offsets count from `start`.
    pieces: list[Piece]


class _Sides(NamedTuple):
    """What stands around a run."""

    han_before: bool
    han_after: bool
    unit_after: bool
    labelled_after: bool


class Speller:
    def __init__(self, cutter: SyllableCutter, words: LatinWords) -> None:
        self._cutter = cutter
        self._words = words
        self._cached = lru_cache(CACHED_RUNS)(self._analyse)

    def read(self, text: str) -> tuple[list[Spelt], list[Edit]]:
        """What is spelt in a batch's `text`, and the edits to its Latin words."""
        spelt, edits = [], []
        for run in _RUN.finditer(text):
            if run[0].isdigit():
                continue
            at, end = run.span()
            before, after = text[at - 1], text[end]
            han = (is_han(char) or char == EMOJI for char in (before, after))
            sides = _Sides(next(han), next(han), after in UNITS, after in LABELLED)
            analyse = self._cached if end - at <= LONGEST_CACHED else self._analyse
            found, changes = analyse(run[0], sides)
            spelt += [Spelt(at + a, at + b, cost, pieces) for a, b, cost, pieces in found]
            edits += [Edit(at + a, at + b, new, kind) for a, b, new, kind in changes]
        for word in ZHUYIN_WORD.finditer(text):
            if pieces := self._cutter.zhuyin(word[0]):
                # Faces and laughter use a lone symbol too.
                cost = KNOWN_SYLLABLE * NAT if len(set(word[0])) == 1 else _unknown(2 * word[0])
                spelt.append(Spelt(*word.span(), cost, pieces))
        return spelt, edits

    def _analyse(self, run: str, sides: _Sides) -> tuple[list[Spelt], list[Edit]]:
        if _SPACED_OUT.fullmatch(run) and (sides.han_before or sides.han_after):
            joined = self._cutter.pinyin(run[::2])
            if pieces := [(2 * a, min(2 * b, len(run)), row) for a, b, row in joined]:
                cost = _unknown(run[::2]) if run.islower() else KNOWN_SYLLABLE * NAT
                return [Spelt(0, len(run), cost, pieces)], []
        edits: list[Edit] = []
        spelt: list[Spelt] = []
        letters: dict[tuple[int, int], None] = {}
        for part in re.finditer("[^ ]+", run):
            if _NOT_PROSE.search(part[0]):
                continue
            for word in _WORD.finditer(run, *part.span()):
                start, end = word.span()
                if pieces := self._with_digits(word[0], sides.unit_after and end == len(run)):
                    cost = KNOWN_SYLLABLE * NAT if len(word[0]) <= SHORT else _unknown(word[0])
                    spelt.append(Spelt(start, end, cost, pieces))
                elif found := self._respelt(word, run, sides):
                    edits += found
                else:
                    letters |= {each.span(): None for each in _LETTERS.finditer(run, start, end)}
            for cut in self._words.cut_words(run, *part.span()):
                if not self._cutter.pinyin(cut[1]):
                    edits.append(Edit(cut.end(1), cut.start(2), "", "noise"))
                    letters.pop(cut.span(1), None)
                    letters.pop(cut.span(2), None)
        return [*spelt, *self._spelt(run, [*letters], sides)], edits

    def _respelt(self, word: re.Match[str], run: str, sides: _Sides) -> list[Edit]:
        mendable = word[0].isascii() and _is_beside_han(run, *word.span(), sides)
        if not mendable or self._cutter.pinyin(word[0]):
            return []
        return self._words.respell(word[0], word.start())

    def _with_digits(self, word: str, before_unit: bool) -> list[Piece]:
        """The syllables of xi3huan1 or ha0. In mai3个 the digit is a number."""
        digits = sum(map(str.isdigit, word))
        if not digits or word[0].isdigit() or word in self._words or word.rstrip("012345") in "o":
            return []
        if digits == 1 and word[-1].isdigit():
            # Only one syllable has a tone, so nova2 is a name.
            whole = [
                p for p in self._cutter.pinyin(word, tone_digits=True) if p[:2] == (0, len(word))
            ]
            if before_unit or (len(word) == 2 and word.isupper()):
                return []
            if word[-1] != "0" and (whole or word[-1] != "1"):
                return whole
        elif _TONE_DIGITS.fullmatch(word) and (
            found := self._cutter.pinyin(word, tone_digits=True)
        ):
            return found
        return self._cutter.with_digits_as_letters(word) if digits == 1 < len(word) - 1 else []

    def _spelt(self, run: str, letters: list[tuple[int, int]], sides: _Sides) -> Iterator[Spelt]:
        words = [run[start:end] for start, end in letters]
        syllables = [self._cutter.pinyin(word) for word in words]
        known = [bare_letters(word)[0] in self._words for word in words]
        all_readable = all(syllables)
        # English has words such as "di" and "pan" too, but seldom two in a row beside Chinese.
        is_pinyin = all_readable and len(words) > 1 and not all(map(is_everyday, words))
        if is_pinyin and (sides.han_before or sides.han_after):
            known = [
                is_known and is_everyday(word) for word, is_known in zip(words, known, strict=True)
            ]
        is_english = " " in run and len(words) > 1 and (not all_readable or all(known))
        for (start, end), word, pieces, is_known in zip(
            letters, words, syllables, known, strict=True
        ):
            beside_han = _is_beside_han(run, start, end, sides)
            has_tones = not word.isascii() and not bare_letters(word)[1].isspace()
            if not has_tones and ((is_english and is_known) or not (beside_han or all_readable)):
                continue
            if len(word) == 1 and (len(run) > 1 or sides.labelled_after) and not has_tones:
                if not (all_readable and " " in run and pieces):
                    continue
            elif not pieces and not is_known and (rest := self._without_a_word(word)):
                start, end, word = start + rest[0], start + rest[1], word[slice(*rest)]
                pieces = self._cutter.pinyin(word)
            is_known = is_known or (not pieces and self._is_compound(word))
            cost = self._cost(word, pieces, is_known, beside_han)
            if word == run and word.isascii() and len(word) <= (SHORT if pieces else MOST_INITIALS):
                is_real = is_known and len(word) > SHORT + 1
                pieces = pieces if is_real or not beside_han else self._cutter.with_initials(word)
            if pieces:
                yield Spelt(start, end, cost, pieces)

    def _is_compound(self, word: str) -> bool:
        """Whether it is two real words: showtime."""
        cuts = range(SHORT + 1, min(len(word), MOST_INITIALS) - SHORT)
        return any(word[:cut] in self._words and word[cut:] in self._words for cut in cuts)

    def _without_a_word(self, word: str) -> tuple[int, int] | None:
        """The span of pinyin that is run together with a real word: NBAqiuxing, maiiPhone."""
        cuts = range(2, len(word) - 1) if len(word) <= LONGEST_CACHED else range(0)
        splits = [((0, cut), (cut, len(word))) for cut in reversed(cuts)]
        for first, rest in (*splits, *(split[::-1] for split in reversed(splits))):
            real, spelt = word[slice(*first)], word[slice(*rest)]
            is_real = real.isupper() or (len(real) > 3 and real.lower() in self._words.in_corpus)
            if is_real and spelt.islower() and self._cutter.pinyin(spelt):
                return rest
        return None

    def _cost(self, word: str, syllables: list[Piece], is_known: bool, beside_han: bool) -> int:
        is_one_syllable = any(end - start == len(word) for start, end, _ in syllables)
        if syllables and not word.isascii() and (is_one_syllable or not is_known):
            return _unknown(word)
        if len(word) == 1:
            return round(NAT * (LONE_LETTER if word.islower() else CAPITALS))
        if (
            is_known
            and word.islower()
            and len(word) <= SHORT
            and not (syllables or is_everyday(word))
        ):
            return round(NAT * EACH_KNOWN_INITIAL * len(word))
        if is_known:
            cost = KNOWN_SYLLABLE if word.islower() else SYLLABLE_IN_CAPITALS
            return round(NAT * cost) * (is_one_syllable and beside_han)
        if not syllables:
            return round(NAT * (EACH_INITIAL * len(word) if word.islower() else CAPITALS))
        if word.islower():
            return _unknown(word)
        if beside_han and len(word) > SHORT and not word.istitle():
            return _unknown(word) - IN_CAPITALS * NAT
        may_be_pinyin = is_one_syllable and beside_han and len(word) + word.istitle() > 2
        return round(NAT * (SYLLABLE_IN_CAPITALS if may_be_pinyin else CAPITALS))


def _unknown(word: str) -> int:
    return round(NAT * (UNKNOWN_WORD + EACH_LETTER * len(word)))


def _is_beside_han(run: str, start: int, end: int, sides: _Sides) -> bool:
    return (sides.han_before and start == 0) or (sides.han_after and end == len(run))
