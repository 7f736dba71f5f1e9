"""What a hardened model reads in place of a text."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple, Self

from zhadv.core.components import Defence
from zhadv.core.edits import Edit, apply_edits
from zhadv.core.files import read_json, write_json
from zhadv.core.text import is_han
from zhadv.runtime.denoiser import Denoiser, same_letters
from zhadv.runtime.normalizer import GAP, Normalizer

READER = "reader.json"


class Restored(NamedTuple):
    """One text on its way through a reader."""

    folded: str
    #: With no noise. `edits` are the restorer's, to this text.
    denoised: str
    edits: Sequence[Edit]


@dataclass
class Reader:
    """Gives the Chinese that a text may mean, and then what is known of how it was written.

    The second part holds the other words, numbers and emoji of the training rows, and the
    spellings that the restorer would hide. They come last, so they split no Chinese word.

    Example:
        reader.read(["Wi-Fi很很 hǎo，不x错"])  # ["很好不错 wifi"]
    """

    normalizer: Normalizer
    denoiser: Denoiser
    restorer: Defence | None = None
    #: Pairs of characters that the restorer changed in many training rows, such as slang.
    spellings: Collection[str] = frozenset()

    def read(self, texts: Sequence[str]) -> list[str]:
        return list(map(self.reading, self.restored(texts)))

    def restored(self, texts: Sequence[str]) -> list[Restored]:
        """The restorer runs last on text with no noise, so that noise cannot sway it."""
        normalizer, denoiser = self.normalizer, self.denoiser
        folded = [normalizer.fold(denoiser.with_asides_last(text, normalizer)) for text in texts]
        denoised = {text: denoiser.denoised(text, normalizer) for text in set(folded)}
        noisy = [text for text, clean in denoised.items() if not same_letters(text, clean)]
        for text, edits in self._edits([] if normalizer.foreign else noisy).items():
            if read := [
                e for e in edits if denoiser.is_doubtful(text[e.start : e.end], normalizer)
            ]:
                meant = normalizer.fold(apply_edits(text, read))
                denoised[text] = denoiser.denoised(meant, normalizer)
        found = self._edits(denoised.values())
        return [Restored(text, denoised[text], found[denoised[text]]) for text in folded]

    def reading(self, text: Restored) -> str:
        normalizer = self.normalizer
        meant = normalizer.fold(apply_edits(text.denoised, text.edits))
        spellings = [pair for pair in changed_pairs(text) if pair in self.spellings]
        written = [*normalizer.known_words(text.folded), *spellings]
        return GAP.join(filter(None, [self.denoiser.spelt(meant, normalizer), *written]))

    def restore(self, texts: Sequence[str]) -> list[list[Edit]]:
        """`read` as edits, for whatever must trace a reading back to its text. It is slower."""
        return [
            [
                Edit(start, end, read[first:stop], "normalize")
                for kind, start, end, first, stop in SequenceMatcher(None, text, read).get_opcodes()
                if kind != "equal"
            ]
            for text, read in zip(texts, self.read(texts), strict=True)
        ]

    def _edits(self, texts: Iterable[str]) -> dict[str, list[Edit]]:
        distinct = sorted(set(texts))
        if not (self.restorer and distinct):
            return {text: [] for text in distinct}
        found = zip(distinct, self.restorer.restore(distinct), strict=True)
        return {text: self.denoiser.believed(text, edits, self.normalizer) for text, edits in found}

    def save(self, folder: Path) -> None:
        """Write all but the restorer into a model's folder."""
        parts = {"normalizer": asdict(self.normalizer), "denoiser": asdict(self.denoiser)}
        write_json(folder / READER, parts | {"spellings": sorted(self.spellings)})

    @classmethod
    def load(cls, folder: Path, restorer: Defence | None) -> Self:
        parts = read_json(folder / READER)
        normalizer, denoiser = Normalizer(**parts["normalizer"]), Denoiser(**parts["denoiser"])
        return cls(normalizer, denoiser, restorer, frozenset(parts["spellings"]))


def changed_pairs(text: Restored) -> list[str]:
    """The pairs of neighbouring Chinese characters that the restorer touched, as written."""
    starts = {start for edit in text.edits for start in range(max(edit.start - 1, 0), edit.end)}
    pairs = (text.denoised[start : start + 2] for start in sorted(starts))
    return [pair for pair in pairs if len(pair) == 2 and is_han(pair[0]) and is_han(pair[1])]
