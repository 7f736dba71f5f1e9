"""Words with their frequency and part of speech."""

from collections.abc import Container

from zhadv.builders.sources import package_file
from zhadv.dictionaries.dictionary import WordInfo

HAN = "".join(map(chr, range(0x4E00, 0x9FA6)))
#: GB2312's 6,763 characters. The first level, 3,755 of them, is what every reader knows.
COMMON = frozenset(HAN.encode("gb2312", "ignore").decode("gb2312"))
EVERYDAY = frozenset(char for char in COMMON if char.encode("gb2312")[0] < 0xD8)


def read_lexicon(attested: Container[str]) -> dict[str, WordInfo]:
    """jieba's lexicon, without its mojibake: UTF-8 that was read as GBK, such as 紝, 銆 and 鐨.

    A word with a character outside GB2312 stays only if it is `attested`.
    """
    lines = package_file("jieba", "dict.txt").read_text(encoding="utf-8").splitlines()
    return {
        word: WordInfo(int(frequency), pos)
        for word, frequency, pos in map(str.split, lines)
        if (COMMON.issuperset(word) or word in attested)
        and not (len(word) == 1 and _is_mojibake(word))
    }


def _is_mojibake(char: str) -> bool:
    """Outside GB2312, or a rare character whose GBK bytes could start one in UTF-8."""
    if char not in COMMON:
        return True
    lead, trail = char.encode("gbk")
    return 0xE2 <= lead <= 0xEF and trail < 0xC0
