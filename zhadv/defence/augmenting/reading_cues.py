"""Tells, without segmenting, the few characters of a text that may not be read as usual."""

from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path
from typing import Self

import numpy as np

from zhadv.core.files import read_json, write_json
from zhadv.dictionaries.dictionary import Dictionary

# Cues are hashed to this many bits. A collision only costs a look at the word.
BITS = 20


def _hashes(before: np.ndarray | int, own: np.ndarray, after: np.ndarray | int) -> np.ndarray:
    mixed = before * np.uint32(0x85EBCA6B) + own * np.uint32(0x9E3779B1)
    return (mixed + after * np.uint32(0xC2B2AE35)) >> 32 - BITS


class ReadingCues:
    """A cue is a character with the neighbour before it, or after it, or with none."""

    def __init__(self, hashes: Iterable[int], examples: Sequence[tuple[str, int, str]]) -> None:
        self._is_cue = np.zeros(1 << BITS, dtype=bool)
        self._is_cue[list(hashes)] = True
        #: (phrase, place, syllable), once for each way to read a character other than alone.
        self.examples = examples

    @classmethod
    def fit(cls, dictionary: Dictionary) -> Self:
        def codes(char: str) -> list[int]:
            forms = (form.text for form in dictionary.candidates("traditional", char))
            return [ord(form) for form in (char, *forms) if len(form) == 1] if char else [0]

        cues: list[tuple[int, ...]] = []
        examples: dict[tuple[str, str], tuple[str, int, str]] = {}
        for phrase, syllables in sorted(dictionary.phrases.items()):
            for place, (char, syllable) in enumerate(zip(phrase, syllables.split(), strict=True)):
                if syllable != dictionary.usual_syllable(char):
                    around = (phrase[place - 1], char, "") if place else ("", char, phrase[1:2])
                    cues += product(*map(codes, around))
                if (syllable,) != dictionary.syllables(char):
                    examples.setdefault((char, syllable), (phrase, place, syllable))
        return cls(_hashes(*np.array(cues, np.uint32).T), list(examples.values()))

    def save(self, folder: Path) -> None:
        saved = [np.flatnonzero(self._is_cue).tolist(), self.examples]
        write_json(folder / "cues.json", saved)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(*read_json(folder / "cues.json"))

    def are_at(self, codes: np.ndarray, at: np.ndarray) -> np.ndarray:
        own, is_cue = codes.take(at), self._is_cue.take
        before, after = _hashes(codes.take(at - 1), own, 0), _hashes(0, own, codes.take(at + 1))
        return is_cue(before) | is_cue(after) | is_cue(_hashes(0, own, 0))
