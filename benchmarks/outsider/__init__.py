"""An independent attacker, which checks whether the audit misses a classifier's weaknesses.

It imports nothing from the package and shares no table with it. Its short tables are
model-written, and the rest comes from Unicode, pypinyin, OpenCC and jieba.
"""

from . import fresh_1, fresh_2, fresh_3, fresh_4, fresh_5, fresh_6
from .search import Edit, Result, attack
from .tricks import PLAIN, WIDER, Place, Trick

# Every trick: the two sets that `attack` uses by default, then the held-back sets.
ALL = (
    *PLAIN,
    *WIDER,
    *fresh_1.FRESH,
    *fresh_2.FRESH,
    *fresh_3.FRESH,
    *fresh_4.FRESH,
    *fresh_5.FRESH,
    *fresh_6.FRESH,
)

__all__ = ["ALL", "PLAIN", "WIDER", "Edit", "Place", "Result", "Trick", "attack"]
