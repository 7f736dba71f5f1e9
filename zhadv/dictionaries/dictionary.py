"""Read-only look-ups in the compiled dictionary."""

import json
import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path, PurePath
from typing import Any, NamedTuple
from urllib.parse import quote

from zhadv.core.errors import ZhadvError, unknown_name
from zhadv.core.files import PathLike
from zhadv.core.text import is_han
from zhadv.dictionaries.schema import checksum_of
from zhadv.dictionaries.sounds import blurred, toneless

CACHED_LOOK_UPS = 1 << 14
LONGEST_PHRASE = 4
#: The one table whose entries are not disguises.
ANTONYMS = "antonym"


class Candidate(NamedTuple):
    text: str
    closeness: float


class WordInfo(NamedTuple):
    frequency: int
    pos: str


class TableSource(NamedTuple):
    """Where a table's content comes from."""

    name: str
    version: str
    licence: str


class TableInfo(NamedTuple):
    originals: int
    entries: int
    sources: tuple[TableSource, ...]


def _unpack(ranked: str) -> tuple[Candidate, ...]:
    # A named tuple's own constructor is Python code, and would take longer than the look-up.
    pairs = json.loads(ranked)
    return tuple([tuple.__new__(Candidate, (text, close / 100)) for text, close in pairs])


def sqlite_uri(path: PurePath) -> str:
    """SQLite refuses a host in a URI, so the server of a UNC path goes in the URI's path."""
    escaped = quote(os.fsencode(path.as_posix()), safe="/:")
    return f"file://{escaped}" if escaped.startswith("/") else f"file:///{escaped}"


class Dictionary:
    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        address = f"{sqlite_uri(self.path.resolve())}?mode=ro&immutable=1"
        self._database = sqlite3.connect(address, uri=True, check_same_thread=False)
        self.candidates = lru_cache(CACHED_LOOK_UPS)(self._candidates)
        self.word = lru_cache(CACHED_LOOK_UPS)(self._word)
        self.readings = lru_cache(CACHED_LOOK_UPS)(self._readings)
        self.syllables = lru_cache(CACHED_LOOK_UPS)(self._syllables)
        self.toned = lru_cache(CACHED_LOOK_UPS)(self._toned)
        self._column = lru_cache(None)(self._read_column)

    def close(self) -> None:
        self._database.close()

    def is_intact(self) -> bool:
        return self._value("PRAGMA user_version") == checksum_of(self.path)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the content."""
        return self._value("SELECT value FROM meta WHERE key = 'fingerprint'")

    @cached_property
    def stamp(self) -> str:
        """What it was built from: versions, builders and the user's entries."""
        return self._value("SELECT value FROM meta WHERE key = 'stamp'")

    @cached_property
    def tables(self) -> dict[str, TableInfo]:
        query = "SELECT source, version, licence FROM sources WHERE name = ?"
        return {
            name: TableInfo(
                originals,
                entries,
                tuple(map(TableSource._make, self._database.execute(query, [name]))),
            )
            for name, originals, entries in self._database.execute("SELECT * FROM tables")
        }

    @cached_property
    def failures(self) -> dict[str, str]:
        """The error of each third-party builder that failed."""
        return dict(self._database.execute("SELECT builder, error FROM failures"))

    def _candidates(self, table: str, original: str) -> tuple[Candidate, ...]:
        """Closest first."""
        self._require(table)
        query = "SELECT ranked FROM candidates WHERE name = ? AND original = ?"
        return _unpack(self._value(query, table, original) or "[]")

    def entries(self, table: str) -> Iterator[tuple[str, str, float]]:
        """Every (original, candidate, closeness)."""
        self._require(table)
        query = "SELECT original, ranked FROM candidates WHERE name = ?"
        for original, ranked in self._database.execute(query, [table]):
            for text, hundredths in json.loads(ranked):
                yield original, text, hundredths / 100

    def originals(self, table: str) -> frozenset[str]:
        """Everything that has candidates in the table."""
        self._require(table)
        return self._column("SELECT original FROM candidates WHERE name = ?", table)

    def _word(self, word: str) -> WordInfo | None:
        row = self._database.execute("SELECT frequency, pos FROM words WHERE word = ?", [word])
        return next(map(WordInfo._make, row), None)

    def words(self, min_frequency: int = 0) -> Iterator[tuple[str, int, str]]:
        """The lexicon: (word, frequency, part of speech)."""
        return self._database.execute("SELECT * FROM words WHERE frequency >= ?", [min_frequency])

    def _readings(self, char: str) -> tuple[str, ...]:
        """The readings in use, the usual one first: ("xing2", "hang2")."""
        found = self._value("SELECT readings FROM characters WHERE character = ?", char)
        return tuple((found or "").split())

    def characters(self) -> list[str]:
        """Every character that the dictionary describes."""
        return [char for (char,) in self._database.execute("SELECT character FROM characters")]

    def simplified(self, char: str) -> str:
        return self._bases.get(char, char)

    def has_traditional(self, text: str) -> bool:
        return not self._bases.keys().isdisjoint(text)

    def phrase_around(self, words: Sequence[str], index: int) -> tuple[str, int] | None:
        """For a word of one character, the phrase that settles its reading, and its place there.

        The segmenter cuts 还钱 in two, and 还 alone would be read hai.
        """
        word, phrases = words[index], self._separable
        if len(word) == 1 and len(self.readings(word)) > 1:
            after = word + "".join(words[index + 1 : index + 2])
            before = "".join(words[index - 1 : index]) + word
            for phrase, place in ((after, 0), (after[:2], 0), (before, len(before) - 1)):
                if len(phrase) > 1 and phrase in phrases:
                    return phrase, place
        return None

    @cached_property
    def _separable(self) -> frozenset[str]:
        return self.word_list("separable")

    def _syllables(self, word: str) -> tuple[str, ...]:
        """How each character is read in this word, without tones; "" where it has no reading."""
        plain = "".join(map(self.simplified, word))
        if plain in self.phrases:
            return tuple(self.phrases[plain].split())
        found: list[str] = []
        while (start := len(found)) < len(word):
            for end in range(min(start + LONGEST_PHRASE, len(word)), start + 1, -1):
                if plain[start:end] in self.phrases:
                    found += self.phrases[plain[start:end]].split()
                    break
            else:
                found.append(self.usual_syllable(word[start]))
        return tuple(found)

    def _toned(self, word: str) -> tuple[str, ...]:
        """As `syllables`, with tones: ("yin2", "hang2")."""
        found = [
            next((each for each in self.readings(char) if toneless(each) == syllable), syllable)
            for char, syllable in zip(word, self.syllables(word), strict=True)
        ]
        plain = "".join(map(self.simplified, word))
        for at in range(len(word) - 1):
            pair = self._tones.get(plain[at : at + 2], ())
            if [*map(toneless, pair)] == [*map(toneless, found[at : at + 2])]:
                found[at : at + 2] = pair
        return tuple(found)

    @cached_property
    def _tones(self) -> dict[str, list[str]]:
        return {pair: readings for pair, *readings in map(str.split, self.word_list("tones"))}

    def usual_syllable(self, char: str) -> str:
        return toneless(next(iter(self.readings(char)), ""))

    @cached_property
    def antonyms(self) -> Mapping[str, frozenset[str]]:
        opposites: dict[str, set[str]] = {}
        for word, opposite, _ in self.entries(ANTONYMS):
            opposites.setdefault(word, set()).add(opposite)
            opposites.setdefault(opposite, set()).add(word)
        return {word: frozenset(found) for word, found in opposites.items()}

    def word_list(self, name: str) -> frozenset[str]:
        self._require(name)
        return self._column("SELECT word FROM word_lists WHERE name = ?", name)

    @cached_property
    def negators(self) -> frozenset[str]:
        """Characters that negate."""
        return self.word_list("negator")

    @cached_property
    def non_negations(self) -> frozenset[str]:
        """Words that hold a negator but negate nothing, such as 非常."""
        return self.word_list("non-negation")

    @cached_property
    def banned(self) -> frozenset[tuple[str, str]]:
        return frozenset(self._database.execute("SELECT original, candidate FROM banned"))

    def traits(self) -> dict[str, list[str]]:
        """For each character, the features that its disguises share with it."""
        traits = {}
        for char, readings, part, base in self._database.execute("SELECT * FROM characters"):
            syllables = [toneless(reading) for reading in readings.split()]
            features = [f"sound:{syllable}" for syllable in syllables]
            features += [f"near:{blurred(syllable)}" for syllable in syllables]
            # A character is its own part too, which is what 考 shares with 拷.
            features += [f"part:{char}", f"part:{part}", f"base:{base}"]
            traits[char] = list(dict.fromkeys(features))
        for original, candidate, _ in self.entries("shape"):
            if len(original) == len(candidate) == 1 and not is_han(original):
                traits.setdefault(original, [f"base:{original}"])
                traits.setdefault(candidate, [f"base:{candidate}"]).append(f"base:{original}")
        return traits

    @cached_property
    def phrases(self) -> dict[str, str]:
        """The words that are not read as their characters usually are: 银行 is "yin hang"."""
        return dict(self._database.execute("SELECT phrase, syllables FROM phrases"))

    @cached_property
    def _bases(self) -> dict[str, str]:
        query = "SELECT character, base FROM characters WHERE base != character"
        return dict(self._database.execute(query))

    def _require(self, table: str) -> None:
        if table not in self.tables:
            broken = "".join(f" The builder {b!r} failed: {e}" for b, e in self.failures.items())
            raise ZhadvError(f"{unknown_name('dictionary table', table, self.tables)}{broken}")

    def _value(self, query: str, *values: str) -> Any:
        row = self._database.execute(query, values).fetchone()
        return row[0] if row else None

    def _read_column(self, query: str, *values: str) -> frozenset[str]:
        return frozenset(value for (value,) in self._database.execute(query, values))
