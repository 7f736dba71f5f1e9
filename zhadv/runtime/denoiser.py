"""Decides which of a restorer's edits a hardened model believes.

A restorer that is quick to see a disguise is a way in. It reads 难z吃 as 难着吃, and beside a few
harmless disguises it turns 菜品 into 差评. So an edit counts only if it links characters more
strongly than they were linked as written, in the language of the training rows.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import add

from zhadv.core.edits import Edit
from zhadv.core.text import HAN_RANGES
from zhadv.runtime.normalizer import GAP, KEYCAP, Normalizer

_LETTER = re.compile(f"[^\\W\\d{HAN_RANGES}]")
_NOT_CHINESE = re.compile(f"[^{HAN_RANGES}]+")
_PIECE = re.compile(f"[a-z]+|[^a-z{GAP}]+")
_ASIDE = re.compile(
    rf"(?<=[{HAN_RANGES}])[(（\[【]([{HAN_RANGES}]{{2,12}})[)）\]】](?=[{HAN_RANGES}])"
)
# The two characters on each side of an edit are sought this far, past any noise.
REACH = 12
# How much link strength, in nats, an edit must add. Anyone can insert a letter or a stroke, so
# those need more than an emoji does.
FOR_LETTERS = 3
FOR_INITIALS = 2
FOR_A_STROKE = 3
FOR_EMOJI = 1
FOR_A_FAMILIAR_CHARACTER = 2
# Added for each further familiar character that one edit replaces.
FOR_EACH_MORE = 4
# Rare characters and pinyin have to be read somehow, so their edits may even lose this much.
FOR_A_RARE_CHARACTER = -1
# Taken off a character whose syllable only an accent makes the same.
BY_ACCENT = 2
# Letters between two characters that are linked this strongly are noise.
UNBROKEN = 2


@dataclass
class Denoiser:
    """Works on folded text. The fields are plain JSON.

    Example:
        denoiser.denoised("难z吃丶hao", normalizer)  # "难吃hao"
    """

    #: Strokes and radicals that are no words.
    strokes: str
    #: The characters that ordinary text holds.
    familiar: str
    #: For each two characters that belong together, their pointwise mutual information in nats.
    links: dict[str, int]
    #: The words that the user gave. An edit that makes one is always believed.
    listed: Sequence[str] = ()

    def denoised(self, text: str, normalizer: Normalizer) -> str:
        """Chinese and pinyin alone, with no stroke."""
        return normalizer.tidy(normalizer.chinese(text.translate(self._strokes)))

    def with_asides_last(self, text: str, normalizer: Normalizer) -> str:
        """Moves what brackets hold out of the word that it cuts, as in 难（防屏蔽）吃."""
        asides = []

        def moved(match: re.Match[str]) -> str:
            left, right = text[match.start() - 1], text[match.end()]
            joined = self._strength(normalizer.fold(left + right))
            edges = (normalizer.fold(pair) for pair in (left + match[1][0], match[1][-1] + right))
            if joined < UNBROKEN or joined <= sum(map(self._strength, edges)):
                return match[0]
            asides.append(match[1])
            return ""

        return GAP.join([_ASIDE.sub(moved, text), *dict.fromkeys(asides)])

    def spelt(self, text: str, normalizer: Normalizer) -> str:
        """With the pinyin that a restorer has left as the characters that suit their neighbours."""
        return normalizer.in_usual_forms("".join(self._spell("", text, "", normalizer)))

    def believed(self, text: str, edits: Sequence[Edit], normalizer: Normalizer) -> list[Edit]:
        """Those of a restorer's `edits` that fit. Edits that touch stand or fall together."""
        return [edit for edit in _joined(edits) if self._fits(text, edit, normalizer)]

    def is_doubtful(self, written: str, normalizer: Normalizer) -> bool:
        """Whether it holds anything that `denoised` may drop."""
        return not same_letters(normalizer.chinese(written.translate(self._strokes)), written)

    def _spell(self, before: str, text: str, after: str, normalizer: Normalizer) -> list[str]:
        pieces, link = [before, *_PIECE.findall(normalizer.chinese(text)), after], self.links.get
        for at, piece in enumerate(pieces):
            if own := normalizer.syllables.get(piece):
                left, right = pieces[at - 1][-1:], pieces[at + 1][:1]
                chars = own + normalizer.accents.get(piece, "")
                fits = [
                    link(left + char, 0) + link(char + right, 0) - BY_ACCENT * (place >= len(own))
                    for place, char in enumerate(chars)
                ]
                pieces[at] = chars[fits.index(max(fits))]
        return pieces[1:-1]

    def _fits(self, text: str, edit: Edit, normalizer: Normalizer) -> bool:
        written, meant = text[edit.start : edit.end], edit.replacement
        before = _NOT_CHINESE.sub("", text[max(edit.start - REACH, 0) : edit.start])[-2:]
        after = _NOT_CHINESE.sub("", text[edit.end : edit.end + REACH])[:2]
        if not meant:
            return False
        if self._makes_a_listed_word(before, meant, after):
            return True
        bare = written.translate(self._strokes)
        plain = normalizer.in_usual_forms("".join(self._spell(before, bare, after, normalizer)))
        gain = self._strength(before + meant + after) - self._strength(before + plain + after)
        chinese = _NOT_CHINESE.sub("", written)
        lost = set(chinese).difference(meant)
        if not same_letters(normalizer.chinese(written), written):
            signs = set(written).difference(chinese, GAP, KEYCAP)
            has_letters = any(map(str.isalpha, signs))
            if lost or len(meant) > len(written):
                return False
            if meant in normalizer.negators and not has_letters:
                return True  # nobody inserts what a reader would take for a negation
            beside = text[max(edit.start - 1, 0) : edit.start] + text[edit.end : edit.end + 1]
            has_digits = any(map(str.isdigit, signs)) and KEYCAP not in written
            if _LETTER.search(beside) or (has_digits and len(written) > 1):
                return False
            if not (has_letters or has_digits):
                return gain >= FOR_EMOJI
            if chinese:
                return gain >= FOR_LETTERS
            return self._fills_a_hole(before, meant, after, signs)
        if chinese == written and len(meant) < len(written):
            return gain >= 0  # the parts of one character
        if bare != written:
            return gain >= FOR_A_STROKE
        if len(meant) > len(plain):  # one syllable is one character: yue is not 余额
            return False
        if familiar := len(self._familiar & lost):
            return gain >= FOR_A_FAMILIAR_CHARACTER + FOR_EACH_MORE * (familiar - 1)
        return gain >= FOR_A_RARE_CHARACTER

    def _fills_a_hole(self, before: str, meant: str, after: str, letters: set[str]) -> bool:
        """A reader takes one letter, or a row of it, for noise, unless the text lacks a word."""
        left, right = before[-1:], after[:1]
        if self._strength(left + right) >= UNBROKEN:
            return False
        if len(letters) > 1:
            return self._strength(before + meant + after) >= FOR_INITIALS
        return self._strength(left + meant[0]) + self._strength(meant[-1] + right) >= FOR_LETTERS

    def _strength(self, text: str) -> int:
        return sum(self.links.get(pair, 0) for pair in map(add, text, text[1:]))

    def _makes_a_listed_word(self, before: str, meant: str, after: str) -> bool:
        text = before + meant + after
        return any(
            text[first : first + length] in self._listed
            for length in self._lengths
            for first in range(max(len(before) - length + 1, 0), len(before) + len(meant))
        )

    @cached_property
    def _strokes(self) -> dict[int, None]:
        return dict.fromkeys(map(ord, self.strokes))

    @cached_property
    def _familiar(self) -> frozenset[str]:
        return frozenset(self.familiar).difference(self.strokes)

    @cached_property
    def _listed(self) -> frozenset[str]:
        return frozenset(self.listed)

    @cached_property
    def _lengths(self) -> set[int]:
        return set(map(len, self._listed))


def same_letters(one: str, other: str) -> bool:
    return one.replace(GAP, "") == other.replace(GAP, "")


def _joined(edits: Sequence[Edit]) -> Iterator[Edit]:
    """Sorted edits, with those that touch as one."""
    last: Edit | None = None
    for edit in edits:
        if last and last.end == edit.start:
            last = last._replace(end=edit.end, replacement=last.replacement + edit.replacement)
            continue
        if last:
            yield last
        last = edit
    if last:
        yield last
