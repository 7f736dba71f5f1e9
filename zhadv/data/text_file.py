"""Streams a text file's lines, whichever encoding it is in."""

import codecs
import io
import re
from collections.abc import Iterator
from functools import cached_property, partial
from pathlib import Path

from zhadv.core.errors import ZhadvError
from zhadv.data.compression import reading

MAX_LINE_LENGTH = 5_000_000
_BLOCK = 1 << 16
# No byte below "0" is part of a longer character, in UTF-8, GB18030 or Big5.
_MAYBE_MID_CHARACTER = bytes(range(0x30, 0x100))
_SURROGATE = re.compile("[\ud800-\udfff]")
# Around a table that was copied from a chat or from Markdown.
_FENCE = re.compile(r"```\w*\s*")
# UTF-32 comes first, because its mark starts with UTF-16's.
_MARKED = ("utf-32-le", "utf-32-be", "utf-8", "utf-16-le", "utf-16-be")
# The detector's names are the web's. These are Python's codecs for the same code pages.
_CODECS = {"big5": "cp950", "shift_jis": "cp932", "euc-kr": "cp949", "windows-874": "cp874"}
# The detector takes its hint as a domain. Singapore's makes it expect GB18030 or Big5.
_CHINESE_IN_EITHER_SCRIPT = b"sg"
# Four Chinese characters in a row do not decode as UTF-8 by chance.
_CHINESE_RUN = re.compile("[\u3000-\u9fff]{4}")
_THREE_BYTES_OR_MORE = re.compile("[\u0800-\ufffc\U00010000-\U0010ffff]")


def has_surrogate(text: str) -> bool:
    return _SURROGATE.search(text) is not None


def _is_damaged_utf8(sample: bytes) -> bool:
    """One cut character rules UTF-8 out for the detector, and the rest passes for GB18030."""
    text = sample.decode(errors="replace")
    whole = len(_THREE_BYTES_OR_MORE.findall(text))
    return whole >= text.count("\ufffd") or _CHINESE_RUN.search(text) is not None


class TextFile:
    """A byte-order mark decides the encoding; then `encoding`, if given; then the detector."""

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.path = path
        self._given = encoding
        with reading(path) as file:
            start = file.read(4)
        self._marked = next((e for e in _MARKED if start.startswith("\ufeff".encode(e))), None)
        self.has_bom = self._marked is not None

    @cached_property
    def _sample(self) -> bytes:
        """Bounded, and ends on a whole character. ASCII tells nothing, so it is skipped."""
        sample = b""
        with reading(self.path) as file:
            while block := file.read(_BLOCK):
                if sample or not block.isascii():
                    sample += block
                if len(sample) >= 4 * _BLOCK:
                    return sample.rstrip(_MAYBE_MID_CHARACTER) or sample
        return sample

    @cached_property
    def detected(self) -> str:
        """The encoding that the file seems to be in."""
        if self._marked:
            return self._marked
        if "\ufffd" not in self._sample.decode(errors="replace") or _is_damaged_utf8(self._sample):
            return "utf-8"
        from chardetng_py import detect

        name = detect(self._sample, tld=_CHINESE_IN_EITHER_SCRIPT).lower()
        return _CODECS.get(name, name)

    @cached_property
    def encoding(self) -> str:
        if self._given and not self._marked:
            try:
                "".join(io.TextIOWrapper(io.BytesIO(), self._given))
            except (LookupError, ValueError):
                raise ZhadvError(
                    f"{self.path}: there is no text encoding named {self._given!r}. Usual ones "
                    "are utf-8, gb18030, big5 and utf-16-le."
                ) from None
            return codecs.lookup(self._given).name
        if self.detected in _MARKED:
            return self.detected
        if b"\0" in self._sample:
            raise self._unreadable("is not text, or is UTF-16 with no byte-order mark")
        return self.detected

    def lines(self, limit: int = MAX_LINE_LENGTH) -> Iterator[str]:
        """Each line with its own ending."""
        # Undecodable bytes become surrogates, so that the error can name their line.
        with (
            reading(self.path) as raw,
            io.TextIOWrapper(raw, self.encoding, "surrogateescape", newline="") as file,
        ):
            number, fenced = 0, False
            try:
                file.read(self.has_bom)
                for number, line in enumerate(iter(partial(file.readline, limit), ""), 1):
                    if len(line) == limit:
                        raise ZhadvError(
                            f"{self.path}, line {number}: longer than {limit:,} characters."
                        )
                    line.encode()
                    if line[0] == "`" and (fenced or number == 1) and _FENCE.fullmatch(line):
                        fenced, line = not fenced, "\n"
                    yield line
            except UnicodeError as error:
                near = "" if isinstance(error, UnicodeEncodeError) else "or a later one "
                raise ZhadvError(
                    f"{self.path}, line {max(number, 1)} {near}is not valid {self.encoding} text. "
                    "Repair the line if a character was cut. If the file has another encoding, "
                    "save it as UTF-8, or give --encoding for a data file."
                ) from error

    def _unreadable(self, cause: str) -> ZhadvError:
        return ZhadvError(
            f"{self.path} {cause}. Save it as UTF-8, or give --encoding for a data file."
        )
