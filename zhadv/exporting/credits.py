"""The credits and licence texts that travel with a package."""

import re
import tomllib
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path

from zhadv.plugins.dictionary import open_dictionary
from zhadv.plugins.registry import BUILT_IN, registry

LICENCES = Path(__file__).with_name("licences")
_LICENCE_FILE = re.compile("LICEN[CS]E|COPYING|NOTICE|AUTHORS")


@dataclass(frozen=True)
class Credit:
    """One source of data. `licences/sources.toml` explains the fields."""

    name: str
    licence: str
    by: str = ""
    address: str = ""
    package: str = ""
    text: str = ""
    copyright: str = ""

    @property
    def file_name(self) -> str:
        return f"{self.package}.txt" if self.package else ""

    def licence_text(self) -> str:
        parts = []
        if self.text:
            own = (LICENCES / self.text).read_text("utf-8")
            parts.append(own.replace("{copyright}", self.copyright))
        if not self.copyright:
            files = distribution(self.package).files or []
            parts += [f.read_text("utf-8") for f in sorted(files) if _LICENCE_FILE.match(f.name)]
        return "\n\n".join(parts)


def credits_for(has_dictionary_data: bool) -> list[Credit]:
    """zhadv's own, and those of the dictionary if a package holds anything derived from it."""
    listed = tomllib.loads((LICENCES / "sources.toml").read_text("utf-8"))
    own, sources = Credit(**listed["zhadv"]), [Credit(**each) for each in listed["source"]]
    return [own, *sources, *_of_plugins()] if has_dictionary_data else [own]


def _of_plugins() -> list[Credit]:
    """What the installed plugins' builders declare for their tables."""
    if all(c.provider == BUILT_IN for c in registry().components if c.kind == "builder"):
        return []
    from zhadv.builders import sources

    declared = {source for table in open_dictionary().tables.values() for source in table.sources}
    built_in = [each for each in vars(sources).values() if isinstance(each, tuple)]
    others = (each for each in sorted(declared) if each.licence and each not in built_in)
    return [Credit(f"{each.name} {each.version}", each.licence) for each in others]
