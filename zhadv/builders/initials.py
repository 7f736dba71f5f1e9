"""The words that a reader knows with initials in place of all their characters, or of one."""

from collections import Counter
from collections.abc import Iterator

from zhadv.builders import sources
from zhadv.builders.build import Build
from zhadv.builders.lexicon import COMMON
from zhadv.core.text import LONGEST_WORD

# A rarer word does not come to mind, even if no other is written the same.
FAMILIAR_FREQUENCY = 200
# A rarer word is not confused with the word either.
RIVAL_FREQUENCY = 20
# The word's share of the use of all the words that would be written the same.
DOMINANT_SHARE = 0.7


def known_by_initials(build: Build) -> None:
    """An entry is a word, for all its initials, or a word and the index of one: "垃圾 1"."""
    initial = {char: next(iter(build.characters.readings[char]))[0] for char in COMMON}

    def forms(word: str) -> Iterator[tuple[str, str]]:
        yield word, "".join(map(initial.__getitem__, word))
        for at, char in enumerate(word):
            yield f"{word} {at}", word[:at] + initial[char] + word[at + 1 :]

    written = [
        (entry, form, frequency)
        for word, (frequency, _) in build.lexicon.items()
        if frequency >= RIVAL_FREQUENCY and 1 < len(word) <= LONGEST_WORD and set(word) <= COMMON
        for entry, form in forms(word)
    ]
    totals: Counter[str] = Counter()
    for _, form, frequency in written:
        totals[form] += frequency
    found = [
        entry
        for entry, form, frequency in written
        if frequency >= max(FAMILIAR_FREQUENCY, DOMINANT_SHARE * totals[form])
    ]
    ours = " ".join(sources.own_table("initials")).split()
    found += [entry for word in ours for entry, _ in forms(word)]
    build.write_words("known-by-initials", found, sources.JIEBA, sources.PYPINYIN, sources.OWN)
