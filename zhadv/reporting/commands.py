"""Makes new commands out of the one that a run stored."""

import re
import shlex
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import Self

#: Stands for the whole of a call that was made from Python, and so stored no command.
PYTHON_CALL = "…"
_OPTION = re.compile("--[a-z][a-z-]*")

#: A switch has no value.
Option = tuple[str, str | None]


@dataclass(frozen=True)
class Command:
    """Options are named as in Python: `fail_under` is `--fail-under`.

    Example:
        str(Command.parse("zhadv audit a.csv --out a --json").changed(out="b", json=None))
    """

    words: tuple[str, ...]
    options: tuple[Option, ...] = ()

    @classmethod
    def parse(cls, stored: str | None) -> Self:
        """A stored command gives its arguments first, and then each option by its long name."""
        words: list[str] = []
        options: list[Option] = []
        for word in shlex.split(stored or PYTHON_CALL):
            if _OPTION.fullmatch(word):
                options.append((word[2:].replace("-", "_"), None))
            elif options:
                options[-1] = options[-1][0], word
            else:
                words.append(word)
        return cls(tuple(words), tuple(options))

    @classmethod
    def new(cls, *words: str, **options: object) -> Self:
        return cls(("zhadv", *words)).changed(**options)

    def __str__(self) -> str:
        words = list(self.words)
        for name, value in self.options:
            words.append("--" + name.replace("_", "-"))
            if value is not None:
                words.append(value)
        return " ".join(map(_quoted, words))

    @property
    def data(self) -> str | None:
        """The file of rows that it reads."""
        return self.words[2] if len(self.words) > 2 else None

    def values(self, option: str) -> list[str]:
        return [value for name, value in self.options if name == option and value is not None]

    def get(self, option: str) -> str | None:
        return next(iter(self.values(option)), None)

    def changed(self, **changes: object) -> Self:
        """None removes an option, True is a switch, and a list gives an option for each item."""
        options = list(self.options)
        for option, wanted in changes.items():
            values = [] if wanted is None else wanted if isinstance(wanted, list) else [wanted]
            at = next((at for at, each in enumerate(options) if each[0] == option), len(options))
            new = [(option, None if value is True else str(value)) for value in values]
            options[at:] = [*new, *(each for each in options[at:] if each[0] != option)]
        return replace(self, options=tuple(options))

    def only_victim(self, place: int) -> Self:
        """For the victim at `place` alone, with its own thresholds."""
        if len(victims := self.values("victim")) < 2:
            return self
        by_label: dict[str, list[str]] = {}
        for threshold in self.values("threshold"):
            by_label.setdefault(threshold.rpartition("=")[0], []).append(threshold)
        own = (each[place % len(each)] for each in by_label.values())
        thresholds = [threshold for threshold in own if not threshold.endswith("=none")]
        return self.changed(victim=victims[place], threshold=thresholds)

    def without_victim(self) -> Self:
        """Without the victims and their options, which a stored command gives last."""
        kept = takewhile(lambda option: option[0] != "victim", self.options)
        return replace(self, options=tuple(kept))


def unused_name(stem: str, suffix: str = "") -> str:
    """A name for a command's output, so that following the advice replaces nothing."""
    name, number = stem + suffix, 1
    while Path(name).exists():
        number += 1
        name = f"{stem}-{number}{suffix}"
    return name


def _quoted(word: str) -> str:
    """`shlex` quotes every Chinese word, but no shell needs that."""
    return word if re.fullmatch(r"[\w@%+=:,./…-]+", word) else shlex.quote(word)
