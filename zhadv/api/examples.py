"""The bundled example as files, to try every command on."""

from pathlib import Path

from zhadv.core.errors import ZhadvError
from zhadv.core.files import PathLike
from zhadv.data.dataset import open_dataset
from zhadv.data.example import EXAMPLE
from zhadv.data.output import write_records

# The classes take turns in the file. This is coprime with their count, so each is split evenly.
HELD_OUT_EVERY = 5


def write_example(folder: PathLike = ".") -> tuple[Path, Path]:
    """Write `train.csv` and `test.csv` in `folder`, and return their paths.

    Example:
        train, test = write_example("example")
    """
    train, test = Path(folder, "train.csv"), Path(folder, "test.csv")
    for path in (train, test):
        if path.exists():
            raise ZhadvError(f"{path} exists. Name another folder.")
    rows = list(open_dataset(EXAMPLE).rows())
    for path in (train, test):
        part = (row for row in rows if (row.id % HELD_OUT_EVERY == 0) == (path is test))
        write_records(path, ({"text": row.text, "label": row.label} for row in part))
    return train, test
