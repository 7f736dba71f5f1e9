"""Reduces a text to what a hardened model may lean on.

An attacker picks the worst of thousands of marks, letters and forms, and no amount of training
makes a model ignore them all. So the model never sees them.
"""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from zhadv.core.letters import base_letters
from zhadv.core.text import HAN_RANGES
from zhadv.runtime.folding import is_emoji, plain_form
from zhadv.runtime.slips import LEET_LETTERS, LONGEST_GARBLED, ungarbled

#: Stays after a negation, because 不，好吃 does not say 不好吃.
PAUSE = "，"
#: Stands for any other mark until the text is folded.
GAP = " "
_PAUSES = frozenset(",;!?、。")
#: The one mark that stays, since it makes an emoji of a digit.
KEYCAP = "\u20e3"
# A word that is not Chinese, with the gaps inside it, as in "hao chi" and "h a o".
_PHRASE = re.compile(f"[^{HAN_RANGES}{PAUSE}]+")
_WORD = re.compile(rf"\d{KEYCAP}|\d+|[^\W\d]+|[^\w{GAP}{KEYCAP}]")
_TONE = re.compile(r"(?<=[a-z])[1-5](?!\d)")
_GAPS = re.compile(f"{GAP}+")
_LOOSE_KEYCAP = re.compile(rf"(?<!\d){KEYCAP}")
_PAUSED = re.compile(f"(?<!{GAP}){GAP}+{PAUSE}")
_LOOSE_GAP = re.compile(f"(?<![^{HAN_RANGES}{PAUSE}]){GAP}|{GAP}(?![^{HAN_RANGES}{PAUSE}])")
_REPEATS = re.compile(rf"([{HAN_RANGES}{PAUSE}])\1+"), re.compile(rf"([{HAN_RANGES}]{{2}})\1+")
# Tags, entities and escapes of white space, which a reader never sees as text.
_MARKUP = re.compile(r"</?[A-Za-z]{1,10}\s?/?>|&#?\w{2,8};|%[02][0-9A]|\\[nrt]")
_STRETCHED = re.compile(r"([a-z])\1{2,}")
# These stay until it is known whether they stand for letters.
_LEET_MARKS = "".join(mark for mark in LEET_LETTERS if not mark.isdigit())
_WITHOUT_LEET = {ord(mark): PAUSE if mark in _PAUSES else GAP for mark in _LEET_MARKS}
_SPELLING = re.compile(f"[a-z0-9{_LEET_MARKS}]+")
# Shorter words are found inside any run of letters by chance.
SHORTEST_INNER_WORD = 3
# No syllable is longer, and few words that are glued to others are.
LONGEST_PIECE = 12
# A run of letters is read only if syllables and known words make up this share of it.
READABLE_SHARE = 0.7
# Enough for the distinct runs of letters in a batch of an attack.
CACHED_PHRASES = 1 << 14
# Longer runs are seldom repeated, and would fill the cache with text.
LONGEST_CACHED_PHRASE = 64


class _Folds(dict[int, str]):
    """What each character becomes, worked out when it is first met."""

    def __init__(self, simplified: dict[str, str]) -> None:
        super().__init__({ord(KEYCAP): KEYCAP})
        self._simplified = simplified

    def __missing__(self, code: int) -> str:
        char = plain_form(chr(code)) or chr(code)
        if char.casefold() not in "üǖǘǚǜ":
            char = base_letters().get(char) or base_letters().get(char.lower(), char)
        parts = unicodedata.normalize("NFKD", self._simplified.get(char, char)).casefold()
        parts = parts.replace("u\u0308", "v")  # as ü is typed in pinyin
        kept = "".join(part for part in parts if unicodedata.category(part)[0] != "M")
        self[code] = folded = "".join(map(self._fold, unicodedata.normalize("NFC", kept)))
        return folded

    def _fold(self, char: str) -> str:
        category = unicodedata.category(char)
        if category in ("Cf", "Sk"):
            return ""
        if category[0] in "LN" or char in _LEET_MARKS or (category == "So" and is_emoji(char)):
            return self._simplified.get(char, char)
        return PAUSE if char in _PAUSES else GAP


@dataclass
class Normalizer:
    """Gives each character one form, and sorts out what is not Chinese. The fields are plain JSON.

    Example:
        normalizer = Normalizer({"錯": "错"}, "不", {"hao": "好"}, words=["wifi"])
        normalizer.fold("WiFi不錯，很很 hǎo！")  # "wifi不错很hao"
        normalizer.chinese("wifi不错很hao")  # "不错很hao"
        normalizer.known_words("wifi不错很hao")  # ["wifi"]
    """

    simplified: dict[str, str]
    negators: str
    #: The characters that each syllable of pinyin may be, the commonest first.
    syllables: dict[str, str]
    #: They set a tone and say nothing, so anyone may add them: 啊, 呢.
    particles: str = ""
    #: The usual character that each rare one most resembles, where a restorer has left it.
    usual_forms: dict[str, str] = field(default_factory=dict)
    #: The words, numbers and emoji that the training rows hold often enough to learn from.
    words: list[str] = field(default_factory=list)
    #: If the training rows are mostly not Chinese, every word counts, and none is pinyin.
    foreign: bool = False
    #: For each syllable, the characters that it may also be in an accent: si for 是.
    accents: dict[str, str] = field(default_factory=dict)

    def fold(self, text: str) -> str:
        """One form for each character, with no marks, and no repeated Chinese characters."""
        text = _MARKUP.sub(GAP, text).translate(self._folds)
        if not self.foreign:
            text = _SPELLING.sub(lambda match: self._respelt(match[0]), text)
        text = _STRETCHED.sub(r"\1", _LOOSE_KEYCAP.sub("", text.translate(_WITHOUT_LEET)))
        text = self._closing_particles.sub(GAP, text)
        text = self._loose_pause.sub(GAP, _PAUSED.sub(PAUSE, text))
        return self.tidy(text if self.foreign else _TONE.sub(GAP, text))

    def tidy(self, text: str) -> str:
        """With gaps only between words that are not Chinese, and with no repeats."""
        text = _LOOSE_GAP.sub("", _GAPS.sub(GAP, text))
        for repeat in _REPEATS:
            text = repeat.sub(r"\1", text)
        return text.rstrip(PAUSE)

    def chinese(self, folded: str) -> str:
        """The Chinese characters and the pinyin alone."""
        return _PHRASE.sub(lambda match: GAP.join(self._read(match[0])[0]), folded)

    def in_usual_forms(self, folded: str) -> str:
        """With usual characters for rare ones, and no particles."""
        return self.tidy(folded.translate(self._usual))

    def known_words(self, folded: str) -> list[str]:
        """The words that are not Chinese and that a model may lean on, in their order."""
        return [word for phrase in _PHRASE.findall(folded) for word in self._read(phrase)[1]]

    @cached_property
    def _folds(self) -> _Folds:
        return _Folds(self.simplified)

    @cached_property
    def _usual(self) -> dict[int, str]:
        return str.maketrans(self.usual_forms | dict.fromkeys(self.particles, ""))

    @cached_property
    def _closing_particles(self) -> re.Pattern[str]:
        """Inside a clause, one may be the disguise of another character, so a restorer sees it."""
        particle = f"[{self.particles}]" if self.particles else "(?!)"
        return re.compile(f"(?<!{particle}){particle}++(?![{HAN_RANGES}])")

    @cached_property
    def _loose_pause(self) -> re.Pattern[str]:
        return re.compile(f"(?<![{re.escape(self.negators)}]){PAUSE}" if self.negators else PAUSE)

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self.words)

    @cached_property
    def _respelt(self) -> Callable[[str], str]:
        return lru_cache(CACHED_PHRASES)(self._respell)

    def _respell(self, word: str) -> str:
        """The syllable that a garbled `word` stands for. Any other word stays as it is."""
        bare = word.strip(_LEET_MARKS)
        if (
            len(word) > LONGEST_GARBLED
            or bare in self._known
            or _TONE.sub("", bare) in self.syllables
        ):
            return word
        several = "".join(self._cut(bare)) == bare
        for written in (word, bare):
            if meant := ungarbled(written, self.syllables, spells_several=several):
                return word.replace(written, meant)
        return word

    @cached_property
    def _read_cached(self) -> Callable[[str], tuple[list[str], list[str]]]:
        return lru_cache(CACHED_PHRASES)(self._read_afresh)

    def _read(self, phrase: str) -> tuple[list[str], list[str]]:
        short = len(phrase) <= LONGEST_CACHED_PHRASE
        return self._read_cached(phrase) if short else self._read_afresh(phrase)

    def _read_afresh(self, phrase: str) -> tuple[list[str], list[str]]:
        """A phrase's syllables of pinyin, and its known words."""
        words = split_words(phrase)
        if self.foreign:
            return [], words
        if (whole := "".join(words)) in self._known:  # such as "ce o"
            words = [whole]
        pieces: list[str] = []
        unknown = ""
        for word in [*words, ""]:
            if word.isalpha() and word not in self._known and word not in self.syllables:
                unknown += word
                continue
            pieces += [*self._cut(unknown), word]
            unknown = ""
        syllables = [piece for piece in pieces if piece in self.syllables]
        known = [piece for piece in pieces if piece in self._known]
        # "you" is English only beside a word that is not pinyin.
        return syllables, known if set(known) - set(syllables) else []

    def _cut(self, letters: str) -> list[str]:
        """The fewest syllables and known words that cover the most letters."""
        # For each prefix: the letters covered, minus the count of pieces, and the last cut.
        best = [(0, 0, 0)]
        for end in range(1, len(letters) + 1):
            options = [(*best[end - 1][:2], end)]
            for start in range(max(end - LONGEST_PIECE, 0), end - 1):
                piece = letters[start:end]
                is_word = len(piece) >= SHORTEST_INNER_WORD and piece in self._known
                if is_word or piece in self.syllables:
                    options.append((best[start][0] + len(piece), best[start][1] - 1, start))
            best.append(max(options))
        pieces: list[str] = []
        end = len(letters) if best[-1][0] >= READABLE_SHARE * len(letters) else 0
        while end:
            start = best[end][2]
            pieces += [letters[start:end]] * (start < end)
            end = min(start, end - 1)
        return pieces[::-1]


def split_words(folded: str) -> list[str]:
    """The words, numbers and emoji of a folded text, other than its Chinese."""
    return [word for phrase in _PHRASE.findall(folded) for word in _WORD.findall(phrase)]
