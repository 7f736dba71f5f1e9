"""What every input format is read as: numbered records, before any column is chosen."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import closing
from functools import cached_property
from itertools import islice
from typing import Any

from zhadv.core.errors import ZhadvError

# A row's cells, or a JSON object.
Cells = list[Any] | dict[str, Any]
# A position in a row, or a key of an object.
Column = int | str

SAMPLE_ROWS = 1_000
MAX_TITLE_ROWS = 20


def cell(record: Cells, column: Column) -> Any:
    try:
        return record[column]  # type: ignore[index]
    except LookupError:
        return None


class Table(ABC):
    #: How messages name the source, and what they call one of its numbered records.
    name: str
    unit = "row"
    #: Whether the first record is data unless it is clearly a header.
    usually_headerless = False
    in_memory = False
    #: Whether a cell can hold half of a character. Text that was decoded whole cannot.
    may_hold_surrogates = True

    @abstractmethod
    def records(self) -> Iterator[tuple[int, Cells]]:
        """The records that are not blank, each with the number that the user can find it by."""

    @cached_property
    def sample(self) -> list[Cells]:
        """The first records, from which the columns are detected."""
        with closing(self.records()) as records:  # type: ignore[type-var]
            return [record for _, record in islice(records, SAMPLE_ROWS)]

    def how_to_choose(self, role: str) -> str:
        """How the user says which column holds the "text" or the "label"."""
        return f"Name that column {role!r}." if self.in_memory else f"Give --{role}-column."

    def error(self, number: int, cause: object) -> ZhadvError:
        return ZhadvError(f"{self.name}, {self.unit} {number}: {cause}")
