"""Ends a clause with a particle that sets a tone and says nothing, as chat does."""

from zhadv.core.components import Reading
from zhadv.core.pools import PlacedPool, Pool, PooledStrategy
from zhadv.core.text import Document, is_han

# Not 吗 or 吧, which would turn a statement into a question or a guess.
# Chat often draws a particle out with a wave.
PARTICLES = {
    particle + wave: closeness - 0.05 * len(wave)
    for particles, closeness in (("啊呀哦啦", 0.85), ("哈呢哟嘛", 0.75))
    for wave in ("", "～")
    for particle in particles
}
CLAUSE_ENDS = frozenset("，,。.！!？?；;…~～\n")
_POOL = Pool("filler", ((0, 0, *particle) for particle in PARTICLES.items()))


class FillerStrategy(PooledStrategy):
    name = "filler"
    chinese_name = "语气词"
    tried_first = True
    in_augment = False  # it needs the end of a clause, and `augment` sees a word at a time

    def readings(self) -> list[Reading]:
        return []  # clean text has these particles too

    def pools(self, document: Document, position: int) -> list[PlacedPool]:
        text, end = document.text, document.spans[position][1]
        ends_clause = end == len(text) or text[end] in CLAUSE_ENDS
        # A lone character is a look-up in `zhadv dict`, not a clause.
        return [(end, _POOL)] if ends_clause and end > 1 and is_han(text[end - 1]) else []
