"""Folds Unicode's many forms of one character into the plain one, before any decoding."""

import re
import string
import unicodedata
from collections.abc import Iterator, Mapping
from functools import lru_cache

import regex

from zhadv.core.edits import Edit
from zhadv.core.text import is_han

#: In folded text, this stands for one whole emoji.
EMOJI = "\ufffc"
PLAIN = frozenset(string.ascii_letters + string.digits)
#: Longer runs seldom repeat, and would only fill a cache.
LONGEST_CACHED = 80
CACHED_RUNS = 1 << 15
TONE_MARKS = "\u0304\u0301\u030c\u0300"

_NOT_CHINESE = re.compile("[^\n\u4e00-\u9fff，。！？、：；“”（）《》…]+")
_TILES = r"\U0001f000-\U0001f02b"  # of mahjong, which newer Unicode no longer calls pictures
_PICTURE = rf"[[\p{{Emoji}}--[\x00-\xff™]][\p{{Extended_Pictographic}}--[\x00-\uffff]]{_TILES}]"
_STYLE = r"[\ufe0e\ufe0f\p{Emoji_Modifier}\U000e0020-\U000e007f]"
# Beside Unicode's own list: control characters, other format characters, and a blank in Braille.
_UNSEEN = r"[[\p{Default_Ignorable_Code_Point}\p{Cf}\p{Cc}\u2800\ufffc]--[\s]]"
_CLUSTER = regex.compile(
    rf"(?V1s)(?P<emoji>\p{{RI}}\p{{RI}}|[#*0-9]\ufe0f?\u20e3"
    rf"|{_PICTURE}{_STYLE}*(?:\u200d{_PICTURE}{_STYLE}*)*)"
    rf"|(?P<unseen>{_UNSEEN}+)|(?P<marks>[\p{{M}}--{_UNSEEN}]+)|."
)
_STYLES = regex.compile(rf"{_STYLE}|\u200d")
# Arabic, Indic and other scripts spell with joiners and marks.
_NEEDS_ITS_MARKS = regex.compile(r"(?V1)[\p{L}--[\p{Latin}\p{Han}\p{Bopomofo}\p{Common}]]")
_NAMED_LETTER = re.compile(r"LATIN (SMALL |CAPITAL )?LETTER (?:SMALL CAPITAL )?([A-Z])$")
_ENCLOSED = ("CIRCLED", "PARENTHESIZED", "FULL STOP")


def emoji_key(emoji: str) -> str:
    """An emoji without its style and skin tone."""
    return _STYLES.sub("", emoji)


@lru_cache(CACHED_RUNS)
def is_emoji(text: str) -> bool:
    return bool(match := _CLUSTER.fullmatch(text)) and match.lastgroup == "emoji"


@lru_cache(CACHED_RUNS)
def plain_form(char: str) -> str | None:
    """The Han character, letter or number that Unicode says `char` is a form of."""
    name, same = unicodedata.name(char, ""), unicodedata.normalize("NFKC", char)
    if char.isascii() or "ROMAN" in name or "ORDINAL" in name:
        return None
    if same != char and len(bare := same.strip("()〔〕")) == 1 and is_han(bare):
        # ㈠ numbers an item of a list.
        return None if bare != same and char.isnumeric() else bare
    if same in PLAIN:
        return same
    if _is_enclosed_number(char):
        return f"{unicodedata.numeric(char):.0f}"
    if letter := _NAMED_LETTER.search(name):
        return letter[2] if letter[1] == "CAPITAL " else letter[2].lower()
    return None


@lru_cache(CACHED_RUNS)
def _is_raised(char: str) -> bool:
    return unicodedata.decomposition(char).startswith(("<super>", "<sub>"))


@lru_cache(CACHED_RUNS)
def _is_accented(char: str) -> bool:
    return not char.isascii() and unicodedata.normalize("NFD", char)[0] in PLAIN


class CharacterFolder:
    """`alike` maps further look-alikes to the Han character, letter or digit that they pass for."""

    def __init__(self, alike: Mapping[str, str]) -> None:
        # Another script's digit keeps its value, whatever it looks like.
        self._alike = {f: c for f, c in alike.items() if not (f.isnumeric() or _is_accented(f))}
        self._cached = lru_cache(CACHED_RUNS)(self._fold_run)

    def folds(self, text: str) -> list[Edit]:
        """How to read `text`, which starts and ends with a line break.

        An edit with no strategy only helps to read it, and is never made to the user's text.
        """
        found: list[Edit] = []
        for match in _NOT_CHINESE.finditer(text):
            if not ((run := match[0]).isascii() and run.isprintable()):
                at, end = match.span()
                fold = self._cached if len(run) <= LONGEST_CACHED else self._fold_run
                beside_han = is_han(text[at - 1]), is_han(text[end])
                found += [Edit(at + a, at + b, *rest) for a, b, *rest in fold(run, *beside_han)]
        return found

    def _plain(self, char: str) -> str | None:
        return plain_form(char) or self._alike.get(char)

    def _fold_run(self, run: str, han_before: bool, han_after: bool) -> list[Edit]:
        folds: list[Edit] = []
        word: list[Edit] = []
        last = "字"  # the last character that a reader sees
        for match in _CLUSTER.finditer(run):
            (start, end), kind = match.span(), match.lastgroup
            if kind in ("unseen", "marks"):
                if _NEEDS_ITS_MARKS.match(last) and not (word and self._passes_for_latin(word)):
                    continue
                if kind == "marks" and word and last.isascii() and last.isalpha():
                    word[-1] = _with_marks(word[-1], match[0], end)
                elif kind == "unseen" or last.isalnum():  # faces such as (•̀ᴗ•́) keep their marks
                    folds.append(Edit(start, end, "", "noise"))
                continue
            last = emoji_key(match[0]) if kind else match[0]
            plain = self._plain(last) if len(last) == 1 else None
            is_plain_han = bool(plain) and is_han(plain or "")
            if not is_plain_han and (plain or (not kind and _is_in_an_alphabet(last))):
                word.append(Edit(start, end, last, ""))
                continue
            folds += self._fold_word(word, han_before, False)
            word = []
            if kind:
                folds.append(Edit(start, end, EMOJI, ""))
            elif plain:
                folds.append(Edit(start, end, plain, "shape"))
        folds += self._fold_word(word, han_before, han_after)
        return sorted(fold for fold in folds if fold.replacement != run[fold.start : fold.end])

    def _passes_for_latin(self, word: list[Edit]) -> bool:
        return all(
            letter.replacement.isascii() or self._plain(letter.replacement) for letter in word[-3:]
        )

    def _fold_word(self, word: list[Edit], han_before: bool, han_after: bool) -> Iterator[Edit]:
        """`word` has an item for each letter or digit, as it is written."""
        if not word:
            return
        written = "".join(letter.replacement for letter in word)
        plain = [self._plain(char) or char for char in written]
        beside_han = han_after or (han_before and word[0].start == 0)
        changes = _is_disguise(written, "".join(plain), beside_han)
        # At the start of a clause, ① numbers the item of a list.
        opens = word[0].start == 0 and not han_before
        changes &= not (opens and len(word) == 1 and _is_enclosed_number(written))
        for letter, new in zip(word, plain, strict=True):
            if changes and new != letter.replacement:
                yield letter._replace(replacement=new, strategy="shape")
            else:
                yield letter


def _is_enclosed_number(char: str) -> bool:
    return char.isnumeric() and any(word in unicodedata.name(char, "") for word in _ENCLOSED)


def _is_in_an_alphabet(char: str) -> bool:
    """Whole alphabets, so that a Russian or French word is seen whole, and left alone."""
    return char in PLAIN or (char.isalpha() and char < "\u0530" and not "ʰ" <= char <= "˿")


def _with_marks(letter: Edit, marks: str, end: int) -> Edit:
    """One character for a letter and its marks, which keeps any tone. The text keeps them all."""
    tone = next((mark for mark in marks if mark in TONE_MARKS), "")
    composed = unicodedata.normalize(
        "NFC", letter.replacement + "\u0308" * ("\u0308" in marks) + tone
    )
    return letter._replace(
        end=letter.end if end - len(marks) > letter.end else end, replacement=composed[0]
    )


def _is_disguise(written: str, plain: str, beside_han: bool) -> bool:
    if not all(char.isascii() or _is_accented(char) for char in plain):
        return False
    raised = [_is_raised(char) for char in written]
    # Powers and formulas, such as 10⁵ and H₂O. A lone one marks a note.
    if any(raised) and (len(written) == 1 or not (all(raised) or plain.isalpha())):
        return False
    if _is_enclosed_number(written[0]):
        # These number the items of a list: ①5元 is not 15元.
        if written[1:2].isascii() and written[1:2].isdigit():
            return False
        if len(written) == 1 and not unicodedata.normalize("NFKC", written).isalnum():
            return False
    if any(char.isascii() or plain_form(char) or _is_accented(char) for char in written):
        return True
    # Greek and Cyrillic, as in α粒子, pass only for capitals, for digits, or in a Latin word.
    return beside_han and (written.isupper() or plain.isdigit())
