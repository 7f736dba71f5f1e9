"""Learns a reader's normalizer and denoiser from the dictionary and the training rows."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from operator import add

from zhadv.core.text import is_han
from zhadv.dictionaries.dictionary import Dictionary
from zhadv.dictionaries.sounds import blurred
from zhadv.runtime.denoiser import Denoiser
from zhadv.runtime.normalizer import Normalizer, split_words
from zhadv.runtime.reader import Reader
from zhadv.runtime.tokens import CODES

# A word in fewer rows, or in a smaller share of them, gets its weight by chance.
FEWEST_ROWS = 3
SMALLEST_SHARE = 0.0001
# With fewer characters, a word or a number is as likely to be inserted noise.
SHORTEST_WORD = 2
SHORTEST_NUMBER = 3
# A character in fewer of the lexicon's words is rare. It is a stroke if it has no parts, or is
# the radical of this many characters.
FEWEST_WORDS = 2
RADICAL_HOLDERS = 20
# Added to the count that chance would give two characters, so that one meeting proves little.
CHANCE_MEETINGS = 0.1
# From this many rows, two characters that meet only once are not linked: they are most pairs.
ROWS_TO_DROP_ONE_MEETING = 2000
# Two characters that meet in a word this frequent in the lexicon are linked by this many nats.
LINKING_FREQUENCY = 100
WORD_LINK = 2
# A reader can tell what a rare character stands for from this closeness.
LEAST_CLOSENESS = 0.5
# The closeness that one nat of frequency is worth: a common character is disguised more often.
FREQUENCY_WEIGHT = 0.05
# The modal particles, but for 吗 and 吧, which turn a statement into a question or a guess.
PARTICLES = "啊呀哇呐哦喔噢哟唷啦咯喽嘞咧哩哈呢嘛呗哒嗯呃"


def fit_reader(dictionary: Dictionary, texts: Sequence[str]) -> Reader:
    """A reader with no restorer and no sought words yet."""
    characters = dictionary.characters()
    # Some rare characters simplify to one that few fonts have, and that would be dropped as noise.
    bases = zip(characters, map(dictionary.simplified, characters), strict=True)
    simplified = {char: base for char, base in bases if base != char and ord(base) < CODES}
    negators = "".join(sorted({dictionary.simplified(char) for char in dictionary.negators}))
    normalizer = Normalizer(simplified, negators, {}, PARTICLES)
    folded = list(map(normalizer.fold, texts))
    words = list(map(split_words, folded))
    counts = Counter(filter(is_han, "".join(folded)))
    used = Counter("".join(word for word, _, _ in dictionary.words() if len(word) > 1))
    if sum(word.isalpha() for row in words for word in row) > counts.total():
        normalizer = replace(normalizer, foreign=True)
    else:
        syllables: defaultdict[str, str] = defaultdict(str)
        for char in sorted(filter(used.get, characters), key=lambda c: (-counts[c], -used[c])):
            syllable = dictionary.usual_syllable(char)
            for spelling in {syllable, syllable.replace("ve", "ue")}:
                syllables[spelling] += char
        normalizer = replace(
            normalizer,
            simplified=simplified | _usual_negators(dictionary, negators, counts),
            syllables={s: chars for s, chars in syllables.items() if len(s) >= SHORTEST_WORD},
            accents=_accents(syllables, counts),
            words=[word for word in often_seen(words) if _is_telling(word)],
        )
    usual = {char for char in used if is_han(char) and used[char] >= FEWEST_WORDS}
    parts = [_parts(traits) for traits in dictionary.traits().values()]
    holders = Counter(half for _, halves, _ in dictionary.entries("split") for half in halves)
    simple = {own[0][-1] for own in parts if len(own) == 1}
    simple.update(part for part, count in holders.items() if count >= RADICAL_HOLDERS)
    familiar = usual.union(char for char in counts if counts[char] >= FEWEST_ROWS)
    normalizer.usual_forms = _usual_forms(dictionary, familiar, counts)
    denoiser = Denoiser(
        strokes="".join(sorted(filter(is_han, simple - simplified.keys() - usual))),
        familiar="".join(sorted(familiar)),
        links=_links(dictionary, folded, counts),
    )
    return Reader(normalizer, denoiser)


def often_seen(rows: Sequence[Iterable[str]]) -> list[str]:
    """The items that enough of the `rows` hold for a model to learn what they mean."""
    counts = Counter(item for row in rows for item in set(row))
    fewest = max(FEWEST_ROWS, SMALLEST_SHARE * len(rows))
    return sorted(item for item, count in counts.items() if count >= fewest)


def pairs_in(texts: Iterable[str]) -> Counter[str]:
    """How often each two Chinese characters are neighbours."""
    counts = Counter(pair for text in texts for pair in map(add, text, text[1:]))
    return Counter({pair: count for pair, count in counts.items() if all(map(is_han, pair))})


def _links(dictionary: Dictionary, texts: Sequence[str], counts: Counter[str]) -> dict[str, int]:
    words = (word for word, _, _ in dictionary.words(LINKING_FREQUENCY))
    links, total = dict.fromkeys(pairs_in(words), WORD_LINK), counts.total()
    for pair, count in pairs_in(texts).items():
        if count > 1 or len(texts) < ROWS_TO_DROP_ONE_MEETING:
            by_chance = counts[pair[0]] * counts[pair[1]] / total + CHANCE_MEETINGS
            if (strength := round(math.log(count / by_chance))) > links.get(pair, 0):
                links[pair] = strength
    return links


def _accents(syllables: dict[str, str], counts: Counter[str]) -> dict[str, str]:
    """For each syllable, the rows' characters of those that an accent confuses with it."""
    alike = defaultdict(list)
    for syllable in syllables:
        alike[blurred(syllable)].append(syllable)
    return {
        own: "".join(c for other in group if other != own for c in syllables[other] if counts[c])
        for group in alike.values()
        for own in group
    }


def _usual_forms(
    dictionary: Dictionary, familiar: set[str], counts: Counter[str]
) -> dict[str, str]:
    """For each rare character, the one that it most likely disguises in rows like these."""
    entries = (entry for table in dictionary.tables for entry in dictionary.entries(table))
    likely = sorted(
        (closeness + FREQUENCY_WEIGHT * math.log(counts[original]), form, original)
        for original, form, closeness in entries
        if closeness >= LEAST_CLOSENESS and original in counts and form not in familiar
    )
    return {form: original for _, form, original in likely if len(form) == 1 and is_han(form)}


def _parts(traits: list[str]) -> list[str]:
    return [trait for trait in traits if trait.startswith("part:")]


def _usual_negators(dictionary: Dictionary, negators: str, counts: Counter[str]) -> dict[str, str]:
    """A negation that the rows seldom hold is read as the commonest with its initial: 冇 as 没."""
    ranked = sorted(negators, key=counts.__getitem__)
    usual = {dictionary.usual_syllable(char)[:1]: char for char in ranked}
    rare = (char for char in negators if counts[char] < FEWEST_ROWS)
    found = {char: usual[dictionary.usual_syllable(char)[:1]] for char in rare}
    return {char: other for char, other in found.items() if counts[other] >= FEWEST_ROWS}


def _is_telling(word: str) -> bool:
    if not word.isalnum():  # an emoji
        return True
    shortest = SHORTEST_NUMBER if word.isdigit() else SHORTEST_WORD
    return len(word) >= shortest and len(set(word)) > 1
