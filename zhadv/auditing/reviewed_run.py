"""A run as it stands after the user's review."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set

from zhadv.auditing.keys import disguise_key
from zhadv.auditing.measures import weakest_class
from zhadv.auditing.results import ReviewResult
from zhadv.auditing.survival import Survival
from zhadv.core.files import PathLike
from zhadv.core.record import Record
from zhadv.data.run_file import RunFile


class ReviewedRun(RunFile):
    """A success whose key is `rejected` reads as a skipped row. The file itself never changes."""

    def __init__(self, path: PathLike, rejected: Collection[str]) -> None:
        super().__init__(path)
        self._rejected = rejected

    def records(self) -> Iterator[Record]:
        for record in super().records():
            if record["status"] == "success" and disguise_key(record) in self._rejected:
                record |= {"status": "skipped", "stop_reason": "rejected", "after": None}
            yield record


def review_result(
    files: Iterable[RunFile],
    marks: Mapping[str, bool],
    survival: Survival,
    counted: Set[int],
    gated: Sequence[str] | None,
) -> ReviewResult | None:
    """`files` are the runs as they were written. None if none of their successes has a mark."""
    successes = {disguise_key(r) for f in files for r in f.records() if r["status"] == "success"}
    verdicts = [marks[key] for key in successes if key in marks]
    unbroken = survival.unbroken(counted)
    if not verdicts or not len(unbroken):
        return None
    before = unbroken & [counted.isdisjoint(each.rejected_in) for each in survival.outcomes]
    if not (weakest := weakest_class(survival.recalls(before), gated)):
        return None
    return {
        "successes": len(successes),
        "accepted": verdicts.count(False),
        "rejected": verdicts.count(True),
        "reopened": int((unbroken & ~before).sum()),
        "accuracy_before": survival.accuracy(before),
        "weakest_before": weakest,
    }
