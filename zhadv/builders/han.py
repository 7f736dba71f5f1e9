"""The tables that disguise one Han character."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import islice

from zhadv.builders import sources
from zhadv.builders.build import Build, Entry
from zhadv.builders.characters import convert
from zhadv.builders.closeness import PartChange, Sound
from zhadv.builders.lexicon import COMMON, EVERYDAY, HAN
from zhadv.builders.readings import repeated_actions
from zhadv.builders.relatives import LOOK_ALIKE, Relative

# Closeness weighs sound, parts, look and frequency together, so each table draws on them all.
_RELATIVES = (
    sources.PYPINYIN,
    sources.DECOMPOSITION,
    sources.NOTO,
    sources.JIEBA,
    sources.CEDICT,
    sources.OPENCC,
)
_VARIANT_OF = re.compile(r"variant of (?:\w\|)?(\w)(?![\w|])")


def _closest(build: Build, limit: int, wanted: Callable[[Relative], bool]) -> Iterator[Entry]:
    simplified = build.characters.simplified
    for char, relatives in build.relatives.items():
        others = (r for r in filter(wanted, relatives) if simplified.get(r.char) != char)
        # Rare characters are seldom attacked, and their candidates would be half of the file.
        for relative in islice(others, limit if char in EVERYDAY else limit // 2):
            yield char, relative.char, relative.closeness


def homophones(build: Build) -> None:
    found = _closest(build, 24, lambda r: r.sound >= Sound.SAME_SYLLABLE and r.char in COMMON)
    build.write("homophone", found, *_RELATIVES)
    numerals = map(str.split, sources.own_table("numerals"))
    build.write("homophone", ((char, form, 0.9) for char, form in numerals), sources.OWN)


def radicals(build: Build) -> None:
    found = _closest(build, 10, lambda r: r.part != PartChange.UNRELATED and r.char in COMMON)
    build.write("radical", found, *_RELATIVES)


def look_alikes(build: Build) -> None:
    found = _closest(build, 5, lambda r: r.look >= LOOK_ALIKE and r.char in COMMON)
    build.write("shape", found, *_RELATIVES)


def _keeps_form(relative: Relative) -> bool:
    return relative.part != PartChange.UNRELATED or relative.look >= 0.55


def martian(build: Build) -> None:
    found = _closest(build, 12, lambda r: r.char not in EVERYDAY and _keeps_form(r))
    build.write("martian", found, *_RELATIVES)
    build.write("martian", _variant_forms(build), sources.OPENCC, sources.CEDICT)


def _variant_forms(build: Build) -> Iterator[Entry]:
    """Other ways to write the same character: Japan's (収, 穏) and old ones (氷, 眞)."""
    old = convert("s2t", sorted(COMMON))
    japanese = convert("t2jp", old.values())
    variants = {(char, japanese[form]) for char, form in old.items()}
    for form, word, _, glosses in build.cedict:
        if len(word) == 1:
            variants.add((word, form))
            variants.update((char, form) for char in _VARIANT_OF.findall(glosses))
    for char, form in sorted(variants):
        is_traditional = build.characters.simplified.get(form) == char
        if char in COMMON and form in HAN and form not in COMMON and not is_traditional:
            # One that neither looks like the character nor shares a part is much harder to read.
            is_alike = any(r.char == form and _keeps_form(r) for r in build.relatives[char])
            yield char, form, 0.7 if is_alike else 0.45


def dialect(build: Build) -> None:
    near = (Sound.NEAR, Sound.NEAR_SAME_TONE)
    found = _closest(build, 6, lambda r: r.sound in near and r.char in EVERYDAY)
    build.write("dialect", found, *_RELATIVES)
    build.write("dialect", _cantonese(build), sources.JYUTPING)
    ours = map(str.split, sources.own_table("dialect"))
    found = ((char, variant, 0.6) for char, variants in ours for variant in variants)
    build.write("dialect", found, sources.OWN)


def _cantonese(build: Build) -> Iterator[Entry]:
    """Homophones in Cantonese alone, which only its speakers read with ease."""
    import ToJyutping

    characters = build.characters
    groups = defaultdict(list)
    for char in sorted(EVERYDAY, key=lambda char: (-characters.familiarity[char], char)):
        [(_, jyutping)] = ToJyutping.get_jyutping_list(char)
        if jyutping and len(characters.readings[char]) == 1:
            groups[jyutping].append(char)
    for group in groups.values():
        for char in group:
            others = (c for c in group if characters.readings[c] != characters.readings[char])
            yield from ((char, other, 0.3) for other in islice(others, 2))


def traditional(build: Build) -> None:
    usual, older = convert("s2tw", sorted(COMMON)), convert("s2t", sorted(COMMON))
    simplified = build.characters.simplified
    # 發 and 髮 both simplify to 发; the less usual one is often the wrong one.
    found = [(base, char, 0.76) for char, base in simplified.items() if base in COMMON]
    found += [(base, form, 0.86) for base, form in older.items() if form in simplified]
    found += [(base, form, 0.96) for base, form in usual.items() if form != base]
    build.write("traditional", found, sources.OPENCC)
    forms: dict[str, set[str]] = defaultdict(set)
    for base, form, _ in found:
        forms[base] |= {form, usual[base]}
    for old, word, _, _ in build.cedict:  # 皇后 keeps its 后
        for base in (a for a, b in zip(word, old, strict=False) if a == b and a in forms):
            forms[base].add(base)
    several = (c for base, each in forms.items() if len(each) > 1 for c in (base, *each))
    build.write_words("several-forms", several, sources.OPENCC, sources.CEDICT)


def readings_in_context(build: Build) -> None:
    build.write_words("tones", build.characters.tones, sources.PYPINYIN, sources.CEDICT)
    # Phrases that hold even when the segmenter cuts them. Not nouns: 都 and 会 are seldom 都会.
    verbs = {entry.word for entry in build.cedict if entry.glosses.startswith("to ")}
    ours = (entry.split()[0] for entry in sources.own_table("readings"))
    found = {*verbs, *ours, *repeated_actions(build.lexicon)} & build.characters.phrases.keys()
    build.write_words("separable", found, sources.CEDICT, sources.JIEBA, sources.OWN)


def splits(build: Build) -> None:
    def entries() -> Iterator[Entry]:
        typable = set(HAN)
        for char, (layout, left, right) in build.characters.parts.items():
            if char not in COMMON or not typable.issuperset((left, right)):
                continue
            if layout == "a":
                # 亻尔 can only be 你, but 其月 must first be ruled out as two words.
                closeness = 0.66 if left in EVERYDAY else 0.76
                yield char, left + right, closeness - 0.08 * (right not in COMMON)
            elif left + right not in build.lexicon:
                yield char, left + right, 0.35  # 田力 for 男: the reader must stack the parts

    build.write("split", entries(), sources.DECOMPOSITION)
