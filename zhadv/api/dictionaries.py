"""Building the dictionary, opening it, and listing a text's candidates."""

import hashlib
import json
import logging
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from filelock import FileLock

from zhadv.builders.user_entries import UserEntry, keep_entries, kept_entries, read_entries
from zhadv.core.components import Strategy
from zhadv.core.edits import apply_edits
from zhadv.core.errors import ZhadvError
from zhadv.core.files import PathLike, home
from zhadv.core.garbage import collecting_rarely
from zhadv.core.settings import AttackSettings
from zhadv.core.text import Document
from zhadv.core.version import VERSION
from zhadv.dictionaries.dictionary import Dictionary
from zhadv.dictionaries.schema import SCHEMA_VERSION
from zhadv.plugins.context import Context
from zhadv.plugins.registry import BUILT_IN, registry

LONGEST_LOOK_UP = 50


@dataclass(frozen=True)
class Disguise:
    candidate: str
    strategy: str
    closeness: float
    #: The other strategies that give the same candidate.
    also: tuple[str, ...] = ()


def open_dictionary() -> Dictionary:
    """The dictionary, built first if it is missing, damaged or stale."""
    if not _is_current():
        with _lock():
            if not _is_current():  # another command may have built it while this one waited
                logging.getLogger("zhadv").info("Building the dictionaries in %s.", home())
                _build(kept_entries(), strict=False)
    return Dictionary(_path())


def build_dictionary(
    entries: PathLike | None = None, *, forget_entries: bool = False
) -> Dictionary:
    """Rebuild. A file of `entries` replaces the user's earlier ones, and is kept for rebuilds."""
    given = read_entries(Path(entries)) if entries else [] if forget_entries else None
    with _lock():
        if given is None:
            _build(kept_entries(), strict=False)
        else:
            _build(given, strict=True)
            keep_entries(given)
    return Dictionary(_path())


def look_up(texts: Iterable[str]) -> dict[str, list[Disguise]]:
    """Every candidate for each character or word as a whole, closest first."""
    texts = [texts] if isinstance(texts, str) else list(texts)
    for text in texts:
        if not 0 < len(text) <= LONGEST_LOOK_UP:
            raise ZhadvError(
                f"Give a character or a word of 1 to {LONGEST_LOOK_UP} characters, not {len(text)}."
            )
        if text.encode(errors="ignore").decode() != text:
            raise ZhadvError(f"{text!r} is not valid text. Check the terminal's encoding.")
    context = Context(AttackSettings(unit="word"), open_dictionary)
    with closing(context.dictionary):
        strategies = _dictionary_strategies(context)
        return {text: _disguises(text, strategies, context.dictionary) for text in texts}


def _dictionary_strategies(context: Context) -> dict[str, Strategy]:
    strategies = {}
    for name in registry().names("strategy"):
        if name != "mlm":  # it needs a sentence, and a model
            try:
                strategies[name] = registry().load("strategy", name)(context)
            except ZhadvError as error:
                logging.getLogger("zhadv").warning("Left out the strategy %r: %s", name, error)
    return strategies


def _disguises(
    text: str, strategies: dict[str, Strategy], dictionary: Dictionary
) -> list[Disguise]:
    document = Document(text, "word")
    document.words = [text]
    found = [
        (apply_edits(text, proposal.edits), name, proposal.closeness)
        for name, strategy in strategies.items()
        for proposal in strategy.propose(document, [], [0])[0]
    ]
    givers: dict[str, dict[str, float]] = {}
    for candidate, name, closeness in sorted(found, key=lambda item: -item[2]):
        if (text, candidate) not in dictionary.banned:
            givers.setdefault(candidate, {}).setdefault(name, closeness)
    return [
        Disguise(candidate, name, round(names[name], 2), tuple(others))
        for candidate, names in givers.items()
        for name, *others in [names]
    ]


def _path() -> Path:
    return home() / "dictionary.db"


def _lock() -> FileLock:
    home().mkdir(parents=True, exist_ok=True)
    return FileLock(home() / "dictionary.lock")


def _stamp(entries: Sequence[UserEntry]) -> str:
    builders = sorted((c.name, c.provider) for c in registry().components if c.kind == "builder")
    inputs = json.dumps([SCHEMA_VERSION, VERSION, builders, entries])
    return hashlib.sha256(inputs.encode()).hexdigest()


def _is_current() -> bool:
    try:
        with closing(Dictionary(_path())) as dictionary:
            return dictionary.is_intact() and dictionary.stamp == _stamp(kept_entries())
    except sqlite3.DatabaseError:
        return False


@collecting_rarely()
def _build(entries: Sequence[UserEntry], *, strict: bool) -> None:
    from zhadv.builders.compile import Builder, compile_dictionary

    def loaded_on_use(factory: Any) -> Builder:
        # So that a builder that fails to import is one more builder that fails.
        return lambda build: (resolve_name(factory) if isinstance(factory, str) else factory)(build)

    for leftover in home().glob(f"{_path().name}.*.partial*"):  # from a build that was killed
        leftover.unlink()
    built_in, third_party = {}, {}
    for builder in (c for c in registry().components if c.kind == "builder"):
        if builder.provider == BUILT_IN:
            built_in[builder.name] = loaded_on_use(builder.factory)
        else:
            third_party[f"{builder.name} ({builder.provider})"] = loaded_on_use(builder.factory)
    compile_dictionary(_path(), built_in, third_party, entries, _stamp(entries), strict=strict)
