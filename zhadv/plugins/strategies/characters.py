"""The disguises that replace a character with its candidates in a built-in table."""

from zhadv.core.pools import WordChange
from zhadv.plugins.strategies.tables import TableStrategy


class SplitStrategy(TableStrategy):
    name = "split"
    chinese_name = "拆字"
    resemblance = "spelling"
    reading_cost = 4.0  # two halves seldom meet by chance


class ShapeStrategy(TableStrategy):
    name = "shape"
    chinese_name = "形近字"


class RadicalStrategy(TableStrategy):
    name = "radical"
    chinese_name = "偏旁"
    by_sound = True


class HomophoneStrategy(TableStrategy):
    name = "homophone"
    chinese_name = "同音字"
    resemblance = "sound"
    by_sound = True


class DialectStrategy(TableStrategy):
    name = "dialect"
    chinese_name = "方言音"
    resemblance = "sound"
    by_sound = True


class MartianStrategy(TableStrategy):
    name = "martian"
    chinese_name = "火星文"
    by_sound = True

    def whole_word(self, word: str) -> list[WordChange]:
        """Martian script mixes rare and traditional characters: 喜欢 becomes 禧歡."""
        choices = [
            self.dictionary.candidates("traditional", char)[:1] or self.closest(word, index, 3)
            for index, char in enumerate(word)
        ]
        return self.combined(word, choices)[:3]
