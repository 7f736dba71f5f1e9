"""Streams a text file's lines, whichever of the supported encodings it is in."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from zhadv.core.errors import ZhadvError

MAX_LINE_LENGTH = 5_000_000
_BLOCK = 1 << 16
# No byte below "0" is part of a longer character, in UTF-8 or in GB18030.
_MAYBE_MID_CHARACTER = bytes(range(0x30, 0x100))
_SURROGATE = re.compile("[\ud800-\udfff]")


def has_surrogate(text: str) -> bool:
    return _SURROGATE.search(text) is not None


def _telling_bytes(path: Path) -> bytes:
    """A bounded sample that ends on a whole character. ASCII tells nothing, so it is skipped."""
    sample = b""
    with path.open("rb") as file:
        while block := file.read(_BLOCK):
            if sample or not block.isascii():
                sample += block
            if len(sample) >= 4 * _BLOCK:
                return sample.rstrip(_MAYBE_MID_CHARACTER) or sample
    return sample


class TextFile:
    def __init__(self, path: Path) -> None:
        from bs4.dammit import UnicodeDammit

        self.path = path
        # The padding keeps an empty sample from being logged as undecodable.
        found = UnicodeDammit(_telling_bytes(path) + b"  ", user_encodings=["utf-8", "gb18030"])
        self.has_bom = found.detector.sniffed_encoding is not None
        self.encoding = found.detector.sniffed_encoding or (
            "gb18030" if found.original_encoding == "gb18030" else "utf-8"
        )

    def lines(self, limit: int = MAX_LINE_LENGTH) -> Iterator[str]:
        """Each line with its own ending."""
        # Undecodable bytes become surrogates, so that the error can name their line.
        with self.path.open(encoding=self.encoding, errors="surrogateescape", newline="") as file:
            number = 0
            try:
                file.read(self.has_bom)
                for number, line in enumerate(iter(partial(file.readline, limit), ""), 1):
                    if len(line) == limit:
                        raise ZhadvError(
                            f"{self.path}, line {number}: longer than {limit:,} characters."
                        )
                    line.encode()
                    yield line
            except UnicodeError as error:
                near = "or a later one " if isinstance(error, UnicodeDecodeError) else ""
                raise ZhadvError(
                    f"{self.path}, line {max(number, 1)} {near}is not valid {self.encoding} text. "
                    "Save the file as UTF-8, GB18030, or UTF-16 with a byte-order mark."
                ) from error
