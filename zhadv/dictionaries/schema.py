"""The layout of the dictionary file, and the checksum that shows it is undamaged."""

import zlib
from pathlib import Path

SCHEMA_VERSION = 1

SCHEMA = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT);
CREATE TABLE sources (name TEXT, source TEXT, version TEXT, licence TEXT);
CREATE TABLE failures (builder TEXT, error TEXT);
CREATE TABLE tables (name TEXT PRIMARY KEY, originals INTEGER, entries INTEGER);
-- `ranked` is JSON, closest first: [[candidate, closeness in hundredths], ...]
CREATE TABLE candidates (
    name TEXT, original TEXT, ranked TEXT, PRIMARY KEY (name, original)
) WITHOUT ROWID;
CREATE TABLE banned (original TEXT, candidate TEXT);
CREATE TABLE word_lists (name TEXT, word TEXT);
CREATE TABLE words (word TEXT PRIMARY KEY, frequency INTEGER, pos TEXT) WITHOUT ROWID;
-- `readings` is "xing2 hang2", the usual one first. `base` is the simplified form.
CREATE TABLE characters (
    character TEXT PRIMARY KEY, readings TEXT, part TEXT, base TEXT
) WITHOUT ROWID;
-- Only the words that are not read as their characters usually are: "yin hang".
CREATE TABLE phrases (phrase TEXT PRIMARY KEY, syllables TEXT) WITHOUT ROWID;
"""

_HEADER_BYTES = 100


def checksum_of(path: Path) -> int:
    """A checksum of all but SQLite's header, whose `user_version` field stores it.

    Far quicker than `PRAGMA quick_check`, and it sees damage inside values too.
    """
    checksum = 0
    with path.open("rb") as file:
        file.seek(_HEADER_BYTES)
        while block := file.read(1 << 18):
            checksum = zlib.crc32(block, checksum)
    return checksum >> 1  # the field is signed
