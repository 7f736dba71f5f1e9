"""Changes, doubles or drops a punctuation mark, where the sentence still says the same."""

import unicodedata
from collections import defaultdict
from functools import cache

from zhadv.core.components import Reading
from zhadv.core.pools import PlacedPool, Pool, PooledStrategy
from zhadv.core.text import Document
from zhadv.plugins.strategies.base import closest_first

# The closeness of each change.
SAME_MARK = 0.95  # another form of it, or the mark again
OTHER_PAUSE = 0.85
DROPPED = 0.75  # the reader must find the clause's end
# Any of these may stand for another. A question mark stays one, and none is added.
PAUSES = (*"，。！、；,.!;~～… \n/|·—", "……", "...", "。。。", "！！", "！！！", "，，", "~~")
QUESTIONS = ("？", "?", "？！", "?!", "¿")
# Unicode's general, vertical, small and full-width punctuation.
FORM_BLOCKS = ((0x20, 0x7F), (0x2010, 0x2050), (0x3000, 0x3020), (0xFE10, 0xFE6C), (0xFF01, 0xFF66))


def _plain(mark: str) -> str:
    return unicodedata.normalize("NFKC", mark)


@cache
def _forms() -> dict[str, list[str]]:
    """The marks that Unicode folds into each plain one."""
    forms = defaultdict(list)
    for char in (chr(code) for block in FORM_BLOCKS for code in range(*block)):
        if unicodedata.category(char)[0] in "PS" and "VERTICAL" not in unicodedata.name(char):
            forms[_plain(char)].append(char)
    return dict(forms)


@cache
def _pool(mark: str) -> Pool:
    found = dict.fromkeys(_forms().get(_plain(mark), ()), SAME_MARK)
    if _plain(mark) == "?":
        found = dict.fromkeys(QUESTIONS, OTHER_PAUSE) | found
    elif mark.isspace() or _plain(mark) in (*",。!、;.~:", "..."):
        found = dict.fromkeys(PAUSES, OTHER_PAUSE) | found | {"": DROPPED}
    elif unicodedata.category(mark) in ("Ps", "Pe"):
        found |= {" ": DROPPED, "": DROPPED}
    if unicodedata.category(mark) == "Po":
        found |= {mark * 2: SAME_MARK, mark * 3: SAME_MARK}
    changes = ((0, 1, new, close) for new, close in found.items() if new != mark)
    return Pool(PunctuationStrategy.name, closest_first(changes))


class PunctuationStrategy(PooledStrategy):
    name = "punctuation"
    chinese_name = "标点"
    tried_first = True
    edits_symbols = True
    in_augment = False  # `augment` draws only letters and digits

    def needs_word(self, char: str) -> bool:
        return False

    def readings(self) -> list[Reading]:
        return []  # clean text has all of these marks too

    def pools(self, document: Document, position: int) -> list[PlacedPool]:
        text, at = document.text, document.spans[position][0]
        around = text[at - 1 : at] + text[at + 1 : at + 2]
        # Between Latin letters or digits, a mark is part of a word or a number.
        is_joint = len(around) == 2 and around.isascii() and around.isalnum()
        return [] if text[at].isalnum() or is_joint or len(text) == 1 else [(at, _pool(text[at]))]
