"""Runs the builders and writes the dictionary file."""

import hashlib
import json
import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import sqlite_utils

from zhadv.builders import sources
from zhadv.builders.build import Build, BuiltTable
from zhadv.builders.user_entries import UserEntry
from zhadv.core.errors import ZhadvError, unknown_name
from zhadv.core.files import replacing
from zhadv.core.progress import progress
from zhadv.core.text import is_han
from zhadv.dictionaries.dictionary import TableSource
from zhadv.dictionaries.schema import SCHEMA, checksum_of

Builder = Callable[[Build], None]
Rows = dict[str, Sequence[tuple[Any, ...]]]

USER = TableSource("your entries", "", "")


def compile_dictionary(
    path: Path,
    built_in: Mapping[str, Builder],
    third_party: Mapping[str, Builder],
    entries: Sequence[UserEntry],
    stamp: str,
    *,
    strict: bool,
) -> None:
    """With `strict`, an entry for a table that no builder wrote is an error, not a note."""
    build = Build()
    failures = {}
    with progress("Building dictionaries", len(built_in) + len(third_party) + 1) as advance:
        for builder in built_in.values():
            builder(build)
            advance(1)
        for name, builder in third_party.items():
            if error := _try_builder(builder, build):
                logging.getLogger("zhadv").warning("The builder %r failed: %s", name, error)
                failures[name] = error
            advance(1)
        tables = _merged(build.tables)
        _apply(entries, tables, strict)
        banned = sorted({(e.original, e.candidate) for e in entries if e.action == "ban"})
        rows = _rows(build, tables) | {"banned": banned}
        content = json.dumps(rows).encode()
        meta = [("stamp", stamp), ("fingerprint", hashlib.sha256(content).hexdigest())]
        _write(path, rows | {"meta": meta, "failures": [*failures.items()]})
        advance(1)


def _try_builder(builder: Builder, build: Build) -> str | None:
    """Keep all of a builder's tables or, if it raises, none, and return its error."""
    written = len(build.tables)
    try:
        builder(build)
    except (Exception, SystemExit) as error:
        del build.tables[written:]
        return f"{type(error).__name__}: {error}"
    return None


def _merged(pieces: Iterable[BuiltTable]) -> dict[str, BuiltTable]:
    tables: dict[str, BuiltTable] = {}
    for piece in pieces:
        table = tables.setdefault(piece.name, piece)
        if table is not piece:
            table.sources += piece.sources
            table.words |= piece.words
            for original, candidates in piece.candidates.items():
                known = table.candidates.setdefault(original, {})
                known |= {c: max(value, known.get(c, 0)) for c, value in candidates.items()}
    return tables


def _apply(entries: Sequence[UserEntry], tables: Mapping[str, BuiltTable], strict: bool) -> None:
    open_tables = {name: table for name, table in tables.items() if not table.words}
    for entry in (entry for entry in entries if entry.action == "add"):
        if table := open_tables.get(entry.table):
            table.candidates.setdefault(entry.original, {})[entry.candidate] = entry.closeness
            table.sources = (*dict.fromkeys((*table.sources, USER)),)
            continue
        problem = f"{entry.place}: {unknown_name('table', entry.table, open_tables)}"
        if strict:
            raise ZhadvError(problem)
        # The plugin that wrote the table has gone, which must not stop every command.
        logging.getLogger("zhadv").warning("Skipped %s", problem)
    for entry in (entry for entry in entries if entry.action == "ban"):
        for name, table in open_tables.items():
            if name != "antonym":  # a ban forbids an edit, and must not lift a guard
                table.candidates.get(entry.original, {}).pop(entry.candidate, None)


def _ranked(candidates: Mapping[str, float]) -> str:
    ranked = sorted(candidates.items(), key=lambda item: (-item[1], item[0]))
    pairs = [(text, round(100 * closeness)) for text, closeness in ranked]
    return json.dumps(pairs, ensure_ascii=False, separators=(",", ":"))


def _rows(build: Build, tables: Mapping[str, BuiltTable]) -> Rows:
    characters = build.characters
    sizes = [
        (
            name,
            len(t.candidates) + len(t.words),
            sum(map(len, t.candidates.values())) + len(t.words),
        )
        for name, t in tables.items()
    ]
    sizes += [
        ("lexicon", len(build.lexicon), len(build.lexicon)),
        ("readings", len(characters.readings), sum(map(len, characters.readings.values()))),
    ]
    credits = {name: table.sources for name, table in tables.items()} | {
        "lexicon": (sources.JIEBA, sources.CEDICT),
        "readings": (sources.PYPINYIN, sources.CEDICT, sources.OWN),
    }
    return {
        "tables": sizes,
        "sources": [(name, *s) for name, found in credits.items() for s in dict.fromkeys(found)],
        "candidates": sorted(
            (name, original, _ranked(candidates))
            for name, table in tables.items()
            for original, candidates in table.candidates.items()
        ),
        "word_lists": sorted((name, word) for name, t in tables.items() for word in t.words),
        "words": sorted((word, *info) for word, info in build.lexicon.items()),
        "characters": [
            (
                char,
                " ".join(readings),
                characters.main_part.get(char, char),
                characters.simplified.get(char, char),
            )
            for char, readings in sorted(characters.readings.items())
            if is_han(char)
        ],
        "phrases": sorted(characters.phrases.items()),
    }


def _write(path: Path, rows: Rows) -> None:
    with (
        replacing(path) as draft,
        closing(sqlite_utils.Database(draft, execute_plugins=False)) as database,
    ):
        database.executescript(SCHEMA)
        for name, records in rows.items():
            # `insert_all` takes several times as long over the lexicon.
            marks = ",".join("?" * len(database[name].columns))
            with database.conn:
                database.conn.executemany(f"INSERT INTO {name} VALUES ({marks})", records)
        database.vacuum()
        database.execute(f"PRAGMA user_version = {checksum_of(draft)}")
