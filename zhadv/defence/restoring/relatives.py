"""Readings by script and by parts that the tables leave out, and that people use."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterator

from zhadv.builders.characters import read_parts
from zhadv.builders.lexicon import COMMON
from zhadv.core.components import Reading
from zhadv.core.text import is_han
from zhadv.defence.restoring.halves import readings_of_halves
from zhadv.defence.restoring.sounds import FAMILIAR, NEAR_SOUND, Table
from zhadv.defence.restoring.usage import script_variants
from zhadv.dictionaries.dictionary import Dictionary

# Costs are in nats.
VARIANT = 2.0  # another form of the same character
MAIN_PART = 7.5  # a rare character, read as its main part
SAME_PART_AND_SOUND = 9.5  # both link the two characters
SAME_PART = 13.0  # thousands of pairs share only a part
SAME_PART_AS_A_RARE_ONE = 10.5  # a reader can only go by its part
PRINTED = 0.0  # an emoji that is a character in a frame
ONLY_NEAR = 1.5  # added where no more than an accent links the two
PART_AND_SOUND = 2.0  # taken off where a rare character keeps both; half for a common one
SAME_TONE = 1.0  # taken off where a rare character keeps the tone
#: Only the commonest characters with a given part are readings of the others.
RELATIVES = 12
#: Model-written. What chat writes for a negation, which no lone character would be read as.
CHAT_NEGATIONS = {"木有": "没有", "木事": "没事", "木得": "没得", "卜要": "不要", "卜是": "不是"}


def unlisted_readings(dictionary: Dictionary, likelihood: list[float]) -> Iterator[Reading]:
    """`likelihood` has each token's log-probability."""
    traits = {char: found for char, found in dictionary.traits().items() if is_han(char)}
    familiar = [
        char
        for char in sorted(traits, key=lambda char: -likelihood[ord(char)])
        if likelihood[ord(char)] > FAMILIAR
    ]
    yield from _relatives(dictionary, traits, familiar)
    yield from _sharing_a_half(traits, familiar)
    for reading in readings_of_halves(COMMON.intersection(familiar)):
        if (reading.original, reading.form) not in dictionary.banned:
            yield reading
    for (form, original), share in script_variants().items():
        if dictionary.simplified(original) == original:
            yield Reading(form, original, VARIANT - math.log(share), "traditional")
    yield from (Reading(form, word, VARIANT, "dialect") for form, word in CHAT_NEGATIONS.items())
    yield Reading("8", "吧", PRINTED, "rebus", "spelling")
    for char in map(chr, (*range(0x1F210, 0x1F252), *map(ord, "㊗㊙"))):
        if len(same := unicodedata.normalize("NFKC", char)) == 1 and is_han(same):
            yield Reading(char, dictionary.simplified(same), PRINTED, "rebus")


def _relatives(
    dictionary: Dictionary, traits: dict[str, list[str]], familiar: list[str]
) -> Iterator[Reading]:
    """呺 for 号, 餸 for 送."""
    is_familiar = set(familiar)
    holders = defaultdict(list)
    for char in familiar:
        for trait in traits[char]:
            holders[trait].append(char)
    for form, own in traits.items():
        if (base := dictionary.simplified(form)) != form:
            yield Reading(form, base, VARIANT, "traditional")
        near = {trait for trait in own if trait.startswith("near:")}
        # A reader takes a familiar character for itself: 刘 does not pass for 文.
        is_rare = form not in is_familiar
        for trait in own:
            name, _, value = trait.partition(":")
            if name == "part" and value:
                cost = MAIN_PART if is_rare else SAME_PART
                yield Reading(form, dictionary.simplified(value), cost, "radical")
                for char in holders[trait][:RELATIVES]:
                    cost = SAME_PART_AS_A_RARE_ONE if is_rare else SAME_PART
                    cost = cost if near.isdisjoint(traits[char]) else SAME_PART_AND_SOUND
                    yield Reading(form, char, cost, "radical")


def _sharing_a_half(traits: dict[str, list[str]], familiar: list[str]) -> Iterator[Reading]:
    """朼 for 北. The main part of the two is not always the one that they share."""
    halves = {char: set(parts[1:]) for char, parts in read_parts().items()}
    holders = defaultdict(list)
    for char in familiar:
        for half in {char, *halves.get(char, ())}:
            holders[half].append(char)
    for form in sorted(traits.keys() & halves.keys() - set(familiar)):
        for half in sorted(halves[form]):
            if len(holders[half]) <= 2 * RELATIVES:  # any more, and it is a radical
                yield from (
                    Reading(form, c, SAME_PART_AS_A_RARE_ONE, "radical") for c in holders[half]
                )


def weigh_evidence(table: Table, dictionary: Dictionary) -> None:
    """Each strategy prices one likeness. A reading with two is likelier, and an accent less so."""
    traits = {char: {*found} - {"part:"} for char, found in dictionary.traits().items()}
    usual = {char: dictionary.readings(char)[:1] for char in traits}
    for form in table.keys() & traits.keys():
        row, own, is_rare = table[form], traits[form], form not in COMMON
        for char, (cost, kind) in row.items():
            shared = {trait[0] for trait in own & traits.get(char, set())}
            if kind == "traditional" or not shared:
                continue
            if shared == {"n"} and cost < NEAR_SOUND:
                cost += ONLY_NEAR
            elif {"n", "p"} <= shared:
                cost -= PART_AND_SOUND if is_rare else PART_AND_SOUND / 2
            row[char] = cost - SAME_TONE * (is_rare and usual[form] == usual[char]), kind
