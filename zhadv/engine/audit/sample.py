"""Draws rows class by class, so that a rare class is measured as well as a common one."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain, zip_longest

from zhadv.core.rows import Label, Row, label_names

MOST_ROWS_A_CLASS, FEWEST_ROWS_A_CLASS, USUAL_ROWS = 100, 20, 500


@dataclass(frozen=True)
class Sample:
    #: The classes take turns, in random order within each, so any first part is a sample too.
    rows: list[Row]
    #: How many rows of the data each stratum has.
    strata: dict[str, int]


def default_rows_per_class(classes: int) -> int:
    return max(FEWEST_ROWS_A_CLASS, min(MOST_ROWS_A_CLASS, USUAL_ROWS // classes))


def stratum(label: Label | None, classes: Mapping[str, int]) -> str:
    """The class that a row is drawn for: of several labels, the rarest."""
    return min(label_names(label), key=lambda name: (classes[name], name))


def draw_sample(
    rows: Iterable[Row], classes: Mapping[str, int], rows_per_class: int, seed: int
) -> Sample:
    """One pass, with a reservoir a class. A row with no label has none to lose, and is left out."""
    rng = random.Random(seed)
    sizes: Counter[str] = Counter()
    drawn: defaultdict[str, list[Row]] = defaultdict(list)
    for row in rows:
        if label_names(row.label):
            name = stratum(row.label, classes)
            sizes[name] += 1
            if sizes[name] <= rows_per_class:
                drawn[name].append(row)
            elif (place := rng.randrange(sizes[name])) < rows_per_class:
                drawn[name][place] = row
    groups = [rng.sample(drawn[name], len(drawn[name])) for name in sorted(drawn)]
    turns = chain.from_iterable(zip_longest(*groups))
    return Sample([row for row in turns if row], dict(sorted(sizes.items())))
