"""Where a dataset comes from: a file, or texts held in memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from zhadv.core.files import PathLike
from zhadv.core.rows import Label


@dataclass(frozen=True)
class DataFile:
    """A data file, and the settings that cannot be detected from its content.

    A column or sheet is given by name, or by position from "1". A tuple as `label_column` means
    multi-label data: several names are one 0/1 column per label, and one is a column of lists.
    `delimiter` may have several characters; "" means that each line is one text. `encoding` is
    the name of a Python codec.

    Example: `DataFile("news.txt", text_column="4", label_column="3", delimiter="_!_")`.
    """

    path: PathLike
    text_column: str | None = None
    label_column: str | tuple[str, ...] | None = None
    sheet: str | None = None
    delimiter: str | None = None
    encoding: str | None = None


class Frame(Protocol):
    """A pandas or Polars DataFrame or Series. zhadv needs neither library itself."""

    def head(self) -> Any: ...


Source = DataFile | PathLike | Frame | Sequence[str] | Sequence[tuple[str, Label]]
