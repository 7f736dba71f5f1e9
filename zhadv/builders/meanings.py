"""Synonyms, and the antonyms and negators that guard meaning."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations, product

from zhadv.builders import sources
from zhadv.builders.build import Build, Entry
from zhadv.builders.characters import convert

MIN_FREQUENCY = 40
MAIN_GLOSSES = 3
FROM_CEDICT = 6
# jieba's tags. Names, numbers and function words are left out.
_WORD_CLASSES = {
    **dict.fromkeys(("n",), "noun"),
    **dict.fromkeys(("v", "vn", "vd"), "verb"),
    **dict.fromkeys(("a", "ad", "an", "z"), "adjective"),
    **dict.fromkeys(("i", "l"), "idiom"),
    "d": "adverb",
    "c": "conjunction",
}
_NOT_A_MEANING = re.compile(
    r"CL:|variant of|^see |^also |abbr\.|surname| pr\."
    r"|\((Tw|dialect|literary|old|archaic|slang|Cantonese|Buddhism|honorific)"
)
_MEASURE = re.compile(r"(?:^|[/(])(?:classifier for|unit of)")
_ASIDE = re.compile(r"\s*\(.*?\)\s*")


def _antonym_pairs() -> Iterator[tuple[str, str]]:
    for entry in sources.own_table("antonyms"):
        these, those = map(str.split, entry.split("|"))
        yield from product(these, those)
        yield from product(those, these)


def antonyms(build: Build) -> None:
    pairs = list(_antonym_pairs())
    old = convert("s2t", {word for word, _ in pairs})
    forms = (pair for a, b in pairs for pair in product({a, old[a]}, {b, old[b]}))
    build.write("antonym", ((a, b, 0.0) for a, b in forms), sources.OWN, sources.OPENCC)


def negation(build: Build) -> None:
    for name, table in (("negator", "negators"), ("non-negation", "non-negations")):
        words = " ".join(sources.own_table(table)).split()
        forms = [*words, *convert("s2t", words).values()]
        build.write_words(name, forms, sources.OWN, sources.OPENCC)


def measure_words(build: Build) -> None:
    """What a digit before it would count."""
    found = [entry for entry in build.cedict if _MEASURE.search(entry.glosses)]
    words = [form for entry in found for form in (entry.word, entry.traditional)]
    build.write_words("measure-word", words, sources.CEDICT)


def synonyms(build: Build) -> None:
    build.write("synonym", _own_synonyms(), sources.OWN)
    build.write("synonym", _degree_phrases(), sources.OWN)
    build.write("synonym", _cedict_synonyms(build), sources.CEDICT, sources.JIEBA)


def _own_synonyms() -> Iterator[Entry]:
    for entry in sources.own_table("synonyms"):
        mutual, _, one_way = (side.split() for side in entry.partition(">"))
        for word, synonym in (*permutations(mutual, 2), *product(mutual, one_way)):
            yield word, synonym, 0.8


def _degree_phrases() -> Iterator[Entry]:
    """超慢 for 很慢. Alone, most of these adverbs have other senses; before an adjective, not."""
    adverbs, adjectives = map(str.split, sources.own_table("degree"))
    for adjective, (this, that) in product(adjectives, permutations(adverbs, 2)):
        if adjective not in (this, that):
            yield this + adjective, that + adjective, 0.7


def _cedict_synonyms(build: Build) -> Iterator[Entry]:
    """Words of one class that share a main gloss. English words have many senses, and even
    the surest pairs often differ in use (经历, 经验), so all stay below 0.5."""
    glosses = _glosses(build)
    by_gloss = defaultdict(list)
    for word, senses in glosses.items():
        for gloss in senses[:MAIN_GLOSSES]:
            by_gloss[_WORD_CLASSES[build.lexicon[word].pos], gloss].append(word)
    opposed = set(_antonym_pairs())
    negators = set(" ".join(sources.own_table("negators")).split())
    found: dict[str, dict[str, float]] = defaultdict(dict)
    for words in by_gloss.values():
        for word, other in permutations(words, 2):
            if (
                (word, other) not in opposed
                and opposed.isdisjoint(product(set(word) - set(other), set(other) - set(word)))
                and negators.isdisjoint(word) == negators.isdisjoint(other)
            ):
                found[word][other] = _agreement(word, other, glosses[word], glosses[other])
    for word, others in found.items():
        for other in sorted(others, key=others.__getitem__, reverse=True)[:FROM_CEDICT]:
            yield word, other, others[other]


def _agreement(word: str, other: str, these: list[str], those: list[str]) -> float:
    shared = len({*these} & {*those})
    overlap = shared / len({*these, *those})
    # Two glosses in common rule out an ambiguous English word; a character in common nearly does.
    sure = these[0] == those[0] and shared > 1 and overlap > 0.6 and bool({*word} & {*other})
    return 0.2 + 0.14 * overlap + 0.07 * (these[0] == those[0]) + 0.07 * sure


def _glosses(build: Build) -> dict[str, list[str]]:
    glosses: dict[str, list[str]] = defaultdict(list)
    for _, word, pinyin, listed in build.cedict:
        info = build.lexicon.get(word)
        common = info and info.frequency >= MIN_FREQUENCY and info.pos in _WORD_CLASSES
        if common and len(word) > 1 and pinyin.islower():
            senses = (sense for sense in listed.split("/") if not _NOT_A_MEANING.search(sense))
            plain = (gloss.strip() for s in senses for gloss in _ASIDE.sub(" ", s).split(";"))
            glosses[word] += filter(None, plain)
    return glosses
