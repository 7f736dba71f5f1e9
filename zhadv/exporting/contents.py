"""What a package carries, and how the original answers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

#: For each of the package's functions, the original's answers to a list of texts, as plain data.
Answers = dict[str, Callable[[list[str]], list[Any]]]


@dataclass(frozen=True)
class Contents:
    kind: Literal["model", "restorer", "matcher"]
    #: A few words, such as "a hardened textcnn model".
    summary: str
    #: Writes the package's data into an empty folder.
    write: Callable[[Path], None]
    answers: Answers
    #: What it imports beside what every package does.
    libraries: tuple[str, ...] = ()
    #: Whether its data is derived from zhadv's dictionary, whose sources then need credit.
    has_dictionary_data: bool = True
    labels: tuple[str, ...] = ()
    multi_label: bool = False
    #: Sentences that credit what else it learnt from.
    credits: list[str] = field(default_factory=list)
    #: Texts of its own to check it on.
    probes: list[str] = field(default_factory=list)
