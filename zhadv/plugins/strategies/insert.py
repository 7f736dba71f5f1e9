"""Inserts letters, digits, symbols, strokes or white space, alone or in a short run."""

import random
import string
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from zhadv.core.chunks import rotated
from zhadv.core.pools import PlacedPool, Pool
from zhadv.core.text import Document, is_han
from zhadv.plugins.context import Context
from zhadv.plugins.strategies.gaps import GapStrategy
from zhadv.plugins.strategies.symbols import corpus_symbols, symbol_classes

# The closeness of each kind of insertion.
SPACE = 0.9
SYMBOL = 0.8
LETTER = 0.72  # a reader first tries to read it
RUN = 0.66
# How many of each family a gap gets. The rest of the family goes to other gaps.
USUAL_SYMBOLS = 36  # the corpus's most frequent, in every gap
RARER_SYMBOLS = 16
CAPITALS = 9
STROKES = 3
REPEATED_RUNS = 20
MIXED_RUNS = 12
BRACKETS = 2
MARKUPS = 3
# Only the symbols of a large corpus are more, and the rarest of them move no model.
WHOLE_FAMILY = 160

# What most corpora hold. These follow the corpus's own symbols, or stand in for them.
TYPED_SYMBOLS = "，。！、,.!~～…：；-—_/*#@&+=|%·“”\"'()（）《》【】^<>$\\"
SPACES = (" ", "\u3000", "\xa0", "\u2009", "\t", "\n", "  ")
# What a web page or a chat client does not show, or shows as white space.
MARKUP = ("<br>", "<br/>", "<p>", "<b></b>", "<i></i>", "&nbsp;", "&#8203;", "%20", "\\n")
# The one-stroke radicals that are no word (not 一 or 乙), and Unicode's CJK strokes.
STROKE_CHARACTERS = "丨丶丿亅" + "".join(map(chr, range(0x31C1, 0x31CF)))
# In a run, these make faces (^^, :D), ratings (★★★) or chat slang (666, 88, hh, mm).
NOT_IN_RUNS = frozenset("^:;=()<>：；（）★☆$￥02568bdeghjkmnopqstwy")
# Model-written. A hesitation, or a note that says the word was cut on purpose.
ASIDES = ("呃", "嗯", "（防屏蔽）", "（防和谐）", "（防删）", "（手动隔开）", "（请连起来读）")
BRACKET_PAIRS = ("【】", "（）", "()", "〔〕", "〖〗", "{}", "〈〉", "《》")


class InsertStrategy(GapStrategy):
    name = "insert"
    chinese_name = "插入字符"
    tried_first = True

    @dataclass(frozen=True)
    class Options:
        #: Offer each family whole in every gap, so that what works in one can be tried in all.
        whole_families: bool = False

    def __init__(self, context: Context, options: Options) -> None:
        super().__init__(context)
        self._whole = options.whole_families
        known = list(dict.fromkeys([*corpus_symbols(context), *TYPED_SYMBOLS]))
        self._usual, self._rarer = known[:USUAL_SYMBOLS], known[USUAL_SYMBOLS:]
        typed = dict.fromkeys([*self._usual, *TYPED_SYMBOLS])
        symbols = [c for c in typed if c not in NOT_IN_RUNS and not c.isalnum()]
        self._letters = [c for c in string.ascii_lowercase + string.digits if c not in NOT_IN_RUNS]
        self._repeated = [char * count for count in (2, 3) for char in (*symbols, *self._letters)]
        self._plain = [c for c in symbols if unicodedata.category(c) not in ("Ps", "Pe")] or ["*"]

    def insertions(self, turn: int, beside_latin: bool) -> dict[str, float]:
        singles = [*self._usual, *self._share(self._rarer, RARER_SYMBOLS, turn)]
        singles += [members[turn * 7 % len(members)] for members in symbol_classes()]
        singles += [*string.ascii_lowercase, *string.digits]
        singles += self._share(string.ascii_uppercase, CAPITALS, turn)
        singles += self._share(STROKE_CHARACTERS, STROKES, turn)
        found = {char: LETTER if char.isalnum() else SYMBOL for char in singles}
        found |= dict.fromkeys(self._share(MARKUP, MARKUPS, turn), RUN)
        found |= dict.fromkeys(self._runs(turn), RUN) | dict.fromkeys(SPACES, SPACE)
        found |= dict.fromkeys(ASIDES if self._whole else (), RUN)
        # One more letter or digit would make another word of a Latin one.
        return {
            added: closeness
            for added, closeness in found.items()
            if not (beside_latin and any(map(str.isalnum, added)))
        }

    def _share(self, family: Sequence[str], count: int, turn: int) -> Sequence[str]:
        return rotated(family, WHOLE_FAMILY, 0) if self._whole else rotated(family, count, turn)

    def _runs(self, turn: int) -> Iterator[str]:
        yield from self._share(self._repeated, REPEATED_RUNS, turn)
        rng, plain = random.Random(turn), self._plain
        for _ in range(MIXED_RUNS):
            # A run has at most one letter or digit, so it spells nothing.
            run = [*rng.choices(plain, k=rng.randint(1, 2)), rng.choice(plain + self._letters)]
            yield "".join(rng.sample(run, len(run)))

    def pools(self, document: Document, position: int) -> list[PlacedPool]:
        found, unit = super().pools(document, position), document.units[position]
        if all(map(is_han, unit)):
            pairs = rotated(BRACKET_PAIRS, BRACKETS, ord(unit[0]))
            wrapped = Pool(self.name, [(0, len(unit), unit.join(pair), RUN) for pair in pairs])
            found.append((document.spans[position][0], wrapped))
        return found
