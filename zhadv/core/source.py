"""Where a dataset comes from: a file, or texts held in memory."""

from collections.abc import Sequence
from dataclasses import dataclass

from zhadv.core.files import PathLike
from zhadv.core.rows import Label


@dataclass(frozen=True)
class DataFile:
    """A data file, and what cannot be told from the file itself.

    A column or sheet is given by name, or by position from "1". A tuple as `label_column` means
    multi-label data: several names are a 0/1 column a label, and one name is a column of lists.
    """

    path: PathLike
    text_column: str | None = None
    label_column: str | tuple[str, ...] | None = None
    sheet: str | None = None


Source = DataFile | PathLike | Sequence[str] | Sequence[tuple[str, Label]]
