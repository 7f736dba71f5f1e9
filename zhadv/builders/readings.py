"""How characters and words are read."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cache

from pypinyin.constants import PHRASES_DICT, PINYIN_DICT
from pypinyin.contrib.tone_convert import to_tone3

from zhadv.builders.cedict import CedictEntry
from zhadv.builders.sources import own_table
from zhadv.dictionaries.dictionary import WordInfo
from zhadv.dictionaries.sounds import toneless

# Verbs this frequent, such as 是, 有 and 到, also follow 重 when it means "heavy".
AUXILIARY_FREQUENCY = 100_000


@cache
def _numbered(marked: str) -> str:
    reading = to_tone3(marked, neutral_tone_with_five=True)
    # 嗯 is listed as a bare n or ng, and people type en.
    return "en" + reading[-1] if toneless(reading) in ("n", "ng") else reading


def listed_readings(char: str) -> list[str]:
    """Every reading that pypinyin lists, the usual one first."""
    return [*map(_numbered, PINYIN_DICT[ord(char)].split(","))]


def repeated_actions(lexicon: Mapping[str, WordInfo]) -> list[str]:
    """重 before each verb of one character, where it means "again" unless a source says not."""
    verbs = ((word, count) for word, (count, pos) in lexicon.items() if pos == "v")
    return ["重" + verb for verb, count in verbs if len(verb) == 1 and count < AUXILIARY_FREQUENCY]


def word_readings(
    lexicon: Mapping[str, WordInfo], cedict: Iterable[CedictEntry]
) -> dict[str, list[str]]:
    """Where the sources disagree, our table wins over pypinyin, and pypinyin over CC-CEDICT."""
    found: dict[str, list[str]] = {}
    for _, word, pinyin, _ in cedict:
        if len(word) > 1 and word in lexicon:
            found.setdefault(word, pinyin.lower().replace("u:", "v").replace(" r5", " er5").split())
    for word in repeated_actions(lexicon):
        found.setdefault(word, ["chong2", listed_readings(word[1])[0]])
    for word, choices in PHRASES_DICT.items():
        found[word] = [_numbered(choice[0]) for choice in choices]
    for word, *readings in map(str.split, own_table("readings")):
        found[word] = readings
    return {word: readings for word, readings in found.items() if len(word) == len(readings)}


def character_readings(
    words: Mapping[str, list[str]], lexicon: Mapping[str, WordInfo], totals: Mapping[str, int]
) -> dict[str, dict[str, float]]:
    """Each character's usual reading, then those that words attest, with their share of its use."""
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    for word, readings in words.items():
        frequency = lexicon[word].frequency if word in lexicon else 1
        for char, reading in zip(word, readings, strict=True):
            uses[char][reading] += frequency
    found = {}
    for code in PINYIN_DICT:
        if code > 0xFFFF:
            continue
        usual, *others = listed_readings(chr(code))
        counts = uses.get(chr(code), Counter())
        total = max(counts.total(), totals.get(chr(code), 0))
        shares = {other: counts[other] / total for other in others if counts[other]}
        found[chr(code)] = {usual: 1.0} | {r: s for r, s in shares.items() if r != usual}
    return found


def unusual_tones(
    words: Mapping[str, list[str]], characters: Mapping[str, Mapping[str, float]]
) -> list[str]:
    """Pairs in which a character has another tone than its usual one, as "理发 li3 fa4"."""

    def is_unusual(char: str, reading: str) -> bool:
        usual = (each for each in characters.get(char, ()) if toneless(each) == toneless(reading))
        # The neutral tone, and the changed tones of 一 and 不, are not written in dictionaries.
        return reading != next(usual, reading) and reading[-1] != "5" and char not in "一不"

    pairs = ((word, readings) for word, readings in words.items() if len(word) == 2)
    return [" ".join([word, *read]) for word, read in pairs if any(map(is_unusual, word, read))]


def unusual_phrases(
    words: Mapping[str, list[str]], characters: Mapping[str, Mapping[str, float]]
) -> dict[str, str]:
    """The words whose syllables cannot be told from their characters alone."""
    usual = {char: toneless(next(iter(readings))) for char, readings in characters.items()}
    spelt = {word: [toneless(reading) for reading in readings] for word, readings in words.items()}
    unusual = {word for word, syllables in spelt.items() if syllables != [*map(usual.get, word)]}
    # 人行道 is read as usual, and must say so, or it would be read through the 人行 inside it.
    return {
        word: " ".join(syllables)
        for word, syllables in spelt.items()
        if word in unusual or any(word[i : i + 2] in unusual for i in range(len(word) - 1))
    }
