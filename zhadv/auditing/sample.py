"""Draws rows class by class, so that a rare class is measured as well as a common one."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import chain, zip_longest

from zhadv.auditing.keys import key_of
from zhadv.auditing.results import SampleInfo
from zhadv.core.rows import Label, Row, label_names

# A recall over this many rows is good to about ten points.
MOST_ROWS_PER_CLASS = 100
# With fewer, one row moves a recall by over five points.
FEWEST_ROWS_PER_CLASS = 20
# Shared among the classes, this keeps an audit to a few minutes.
USUAL_ROWS = 500


@dataclass(frozen=True)
class Sample:
    #: The classes take turns, in random order within each, so any first part is a sample too.
    rows: list[Row]
    #: How many rows of the data each class has, and each stratum.
    classes: dict[str, int]
    strata: dict[str, int]
    #: How many rows could not be drawn, because a victim was trained on them.
    left_out: int

    @property
    def info(self) -> SampleInfo:
        return SampleInfo(
            rows=len(self.rows),
            classes=self.classes,
            strata=self.strata,
            training_rows=self.left_out,
        )


def default_rows_per_class(classes: int) -> int:
    return max(FEWEST_ROWS_PER_CLASS, min(MOST_ROWS_PER_CLASS, USUAL_ROWS // classes))


def stratum(label: Label | None, classes: Mapping[str, int]) -> str:
    """The class that a row is drawn for: of several labels, the rarest. "" if it has none."""
    return min(label_names(label), key=lambda name: (classes[name], name), default="")


def draw_sample(
    rows: Iterable[Row],
    classes: Mapping[str, int],
    rows_per_class: int,
    seed: int,
    was_learnt: Callable[[str], bool] = lambda text: False,
    earlier: Mapping[str, int] | None = None,
) -> Sample:
    """One pass, with a reservoir for each class.

    Multi-label rows with no label are a class of their own, since false labels show on them.
    `earlier` counts the keys of a baseline's rows. Those come first, and the draw fills the rest.
    """
    rng, left_out = random.Random(seed), 0
    sizes: Counter[str] = Counter()
    drawn: defaultdict[str, list[Row]] = defaultdict(list)
    wanted, kept = Counter(earlier), defaultdict[str, list[Row]](list)
    for row in rows:
        if was_learnt(row.text):
            left_out += 1
        elif row.label is not None:
            name = stratum(row.label, classes)
            sizes[name] += 1
            seen = sizes[name] - len(kept[name])
            if earlier and wanted[key := key_of(row.label, row.text)]:
                wanted[key] -= 1
                kept[name].append(row)
            elif seen <= rows_per_class:
                drawn[name].append(row)
            elif (place := rng.randrange(seen)) < rows_per_class:
                drawn[name][place] = row
    groups = [
        [row for some in (kept[name], drawn[name]) for row in rng.sample(some, len(some))]
        for name in sorted(sizes)
    ]
    groups = [group[:rows_per_class] for group in groups]
    turns = chain.from_iterable(zip_longest(*groups))
    return Sample(
        [row for row in turns if row], dict(classes), dict(sorted(sizes.items())), left_out
    )
