"""Emoji that stand for a character's meaning or its sound."""

import re
from collections import defaultdict
from collections.abc import Iterator

import emoji

from zhadv.builders import sources
from zhadv.builders.build import Build, Entry
from zhadv.builders.lexicon import COMMON, EVERYDAY
from zhadv.core.text import NUMERALS
from zhadv.dictionaries.sounds import toneless

# The closeness of a picture to a character that it shows.
SHOWN = 0.74
GLOSSED = 0.56  # a part of its name that means the whole: 药 of 药丸
IN_ITS_NAME = 0.4  # the reader must guess which part of the name is meant
WHOLE_NAME = 0.66
# What is left of that when the picture stands only for the character's sound.
SAME_TONE = 0.76
OTHER_TONE = 0.62
EMOTIVE_SOUND = 0.6  # in place of SHOWN, so that an emotive picture is below the usual floor
MOST_FOR_A_CHARACTER = 8
# Later emoji are empty boxes on many phones.
NEWEST_VERSION = 12
# Longer names describe a scene, and no one character.
LONGEST_NAME = 3
DIGITS = "零一二三四五六七八九"
# These pictures carry an insult, praise or denial, so a reader does not take them for a sound.
EMOTIVE = frozenset("死屎粪好赞棒差坏对错怒笑酷强亲心爱吐哭累困降跌涨鬼猪狗钱枪禁无祝啊乘")
_FRAME_OF_A_NAME = re.compile(r"(?<=.)[头脸子]$|^[小老公母]|按钮$")
_FIRST_GLOSS = re.compile(r"^(?:\(.*?\) )?(?:to )?([a-z]+)(?: \(.*?\))?$")

#: A picture, a character that it shows, and how plainly.
Meaning = tuple[str, str, float]


def rebus(build: Build) -> None:
    emoji.config.load_language("zh")
    meanings = [*_named(build), *_chat_meanings(build)]
    entries = [(shown, picture, closeness) for picture, shown, closeness in meanings]
    ranked: dict[str, list[Entry]] = defaultdict(list)
    for entry in sorted([*entries, *_by_sound(build, meanings)], key=lambda e: (-e[2], e)):
        ranked[entry[0]].append(entry)
    kept = (entry for found in ranked.values() for entry in found[:MOST_FOR_A_CHARACTER])
    build.write("rebus", kept, sources.EMOJI, sources.CEDICT, sources.PYPINYIN, sources.OWN)


def _glosses(build: Build) -> dict[str, set[str]]:
    """For each everyday character, the single English words that translate it."""
    found: dict[str, set[str]] = defaultdict(set)
    for _, word, _, listed in build.cedict:
        if word in EVERYDAY:
            senses = map(_FIRST_GLOSS.match, re.split("/|; ", listed))
            found[word].update(sense[1] for sense in senses if sense)
    return dict(found)


def _named(build: Build) -> Iterator[Meaning]:
    """From Unicode's Chinese names. A character is surely the one meant if its gloss agrees."""
    glosses = _glosses(build)
    for picture, data in emoji.EMOJI_DATA.items():
        usable = data["status"] == emoji.STATUS["fully_qualified"] and data["E"] <= NEWEST_VERSION
        if not usable or len(picture.rstrip("\ufe0f")) > 1 or "zh" not in data:
            continue
        name, english = data["zh"].strip(":"), set(data["en"].strip(":").lower().split("_"))
        if len(name) > 1 and name in build.lexicon:
            yield picture, name, WHOLE_NAME
        head = _FRAME_OF_A_NAME.sub("", name) or name
        for char in head if len(name) <= LONGEST_NAME and COMMON.issuperset(head) else ():
            is_all = len(english - {"face"}) == 1 and not english.isdisjoint(glosses.get(char, ()))
            is_plain = len(head) == 1 and (is_all or name[0] == char)
            yield picture, char, SHOWN if is_plain else GLOSSED if is_all else IN_ITS_NAME


def _chat_meanings(build: Build) -> Iterator[Meaning]:
    for picture, chars in map(str.split, sources.own_table("rebus")):
        yield from ((picture, char, SHOWN) for char in chars)
    for value, numeral in enumerate(DIGITS):
        yield f"{value}\ufe0f\u20e3", numeral, SHOWN
    yield "🔟", "十", SHOWN
    # The four wind tiles are each printed with one character.
    yield from zip("🀀🀁🀂🀃", "东南西北", [SHOWN] * 4, strict=True)


def _by_sound(build: Build, meanings: list[Meaning]) -> Iterator[Entry]:
    readings = {char: next(iter(build.characters.readings[char])) for char in COMMON}
    by_syllable = defaultdict(list)
    for char in sorted(COMMON - NUMERALS):
        by_syllable[toneless(readings[char])].append(char)
    for picture, shown, closeness in meanings:
        # A reader who cannot name the picture (獾, 鳄) cannot hear it.
        for char in by_syllable[toneless(readings[shown])] if shown in EVERYDAY else ():
            same_tone = readings[char] == readings[shown] or readings[char].endswith("5")
            # The 马 inside 妈 is as good a hint as the tone.
            same_tone |= shown in build.characters.parts.get(char, ())
            plainly = min(closeness, EMOTIVE_SOUND) if shown in EMOTIVE else closeness
            if closeness == SHOWN or char in EVERYDAY:
                yield char, picture, plainly * (SAME_TONE if same_tone else OTHER_TONE)
