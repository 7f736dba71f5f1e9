"""What a dictionary builder is given."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from zhadv.builders.cedict import CedictEntry, read_cedict
from zhadv.builders.characters import Characters
from zhadv.builders.glyphs import Glyphs
from zhadv.builders.lexicon import read_lexicon
from zhadv.builders.relatives import Relative, find_relatives
from zhadv.dictionaries.dictionary import TableSource, WordInfo

#: The name that plugins import it by.
Source = TableSource

Entry = tuple[str, str, float]


def _check_text(*values: str) -> None:
    """Fail in the builder that wrote invalid text. Later, SQLite would fail the whole build."""
    "".join(values).encode()


@dataclass
class BuiltTable:
    """Candidates with their closeness for each original, or a list of words."""

    name: str
    sources: tuple[TableSource, ...]
    candidates: dict[str, dict[str, float]] = field(default_factory=dict)
    words: frozenset[str] = frozenset()


class Build:
    """Takes the tables, and holds the costly inputs, each made on first use.

    Example:
        build.write("slang", [("微信", "薇芯", 0.8)], Source("mine", "1.0", "MIT"))
    """

    def __init__(self) -> None:
        self.tables: list[BuiltTable] = []

    def write(self, table: str, entries: Iterable[Entry], *sources: TableSource) -> None:
        """Add (original, candidate, closeness) entries to a new or an existing table."""
        candidates: dict[str, dict[str, float]] = {}
        for original, candidate, closeness in entries:
            _check_text(original, candidate)
            if not 0 <= closeness <= 1:
                raise ValueError(f"the closeness of {candidate!r} must be from 0 to 1")
            if original and candidate and candidate != original:
                known = candidates.setdefault(original, {})
                known[candidate] = max(float(closeness), known.get(candidate, 0))
        self._add(BuiltTable(table, sources, candidates=candidates))

    def write_words(self, name: str, words: Iterable[str], *sources: TableSource) -> None:
        """Add to a plain list of words, which `Dictionary.word_list` reads."""
        listed = frozenset(words)
        _check_text(*listed)
        self._add(BuiltTable(name, sources, words=listed))

    def _add(self, table: BuiltTable) -> None:
        if not table.sources or not all(isinstance(s, TableSource) for s in table.sources):
            raise TypeError(f"the table {table.name!r} needs a Source(name, version, licence)")
        _check_text(table.name, *chain(*table.sources))
        if table.name in ("lexicon", "readings"):
            raise ValueError(f"the name {table.name!r} is taken")
        self.tables.append(table)

    @cached_property
    def cedict(self) -> list[CedictEntry]:
        return read_cedict()

    @cached_property
    def lexicon(self) -> dict[str, WordInfo]:
        return read_lexicon({entry.word for entry in self.cedict})

    @cached_property
    def characters(self) -> Characters:
        """Readings, parts, traditional forms and familiarity."""
        return Characters(self.lexicon, self.cedict)

    @cached_property
    def glyphs(self) -> Glyphs:
        return Glyphs()

    @cached_property
    def relatives(self) -> dict[str, list[Relative]]:
        """For each common character, those that sound or look like it, closest first."""
        return find_relatives(self.characters, self.glyphs)
