"""The built-in strategies."""

from zhadv.plugins.hooks import Register, hookimpl

# `zhadv dict` credits a candidate that several strategies give to the first of them.
STRATEGIES = {
    "pinyin": ("pinyin:PinyinStrategy", "Pinyin or initials, read in context: 讨厌 → taoyan"),
    "split": ("tables:split", "A left-right character as its halves: 讨 → 讠寸"),
    "traditional": ("tables:traditional", "The traditional form: 学 → 學"),
    "radical": ("tables:radical", "A radical changed, added or dropped: 考 → 拷"),
    "homophone": ("tables:homophone", "A common character of the same syllable: 我 → 窝"),
    "shape": ("tables:shape", "A look-alike character, letter or digit: 己 → 已, 0 → O"),
    "dialect": ("tables:dialect", "An accent's near syllable: 这 → 介"),
    "martian": ("tables:MartianStrategy", "A rare character with the same main part: 你 → 伱"),
    "noise": ("noise:NoiseStrategy", "A symbol inside or beside a word: 遇袭 → 遇$袭"),
    "filler": ("filler:FillerStrategy", "A particle at the end of a clause: 太慢了 → 太慢了啊"),
    "swap": ("swap:SwapStrategy", "Two nearby characters exchanged: 顺序 → 序顺"),
    "synonym": ("synonym:make_strategy", "A word or phrase of the same meaning: 很好 → 不错"),
    "mlm": ("mlm:make_strategy", "What a masked language model would write there"),
}


@hookimpl
def zhadv_strategies(register: Register) -> None:
    for name, (factory, summary) in STRATEGIES.items():
        register(name, f"{__name__}.{factory}", summary)
