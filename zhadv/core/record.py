"""One line of a run file."""

from typing import Literal, NotRequired, TypedDict

from zhadv.core.rows import Label

Status = Literal["generated", "success", "failed", "skipped", "error"]
StopReason = Literal[
    "flipped",
    "resisted",
    "out_of_edits",
    "out_of_queries",
    "out_of_candidates",
    "already_wrong",
    "already_target",
    "no_label",
    "other_label",
    "not_attacked",
    "already_broken",
    "refused",
    "rejected",
    "victim_error",
    "broken_rule",
]


class EditRecord(TypedDict):
    start: int
    end: int
    replacement: str
    strategy: str


class Verdict(TypedDict):
    """The victim's label, and the true label's probability."""

    label: Label
    score: float | None


class Record(TypedDict):
    id: int
    text: str
    label: Label | None
    adversarial: str
    edits: list[EditRecord]
    #: How many units the edits count as, and how many units the text has.
    cost: int
    units: int
    status: Status
    stop_reason: StopReason
    queries: int
    before: Verdict | None
    after: Verdict | None
    error: NotRequired[str]
    #: How many of the row's candidates the victim's content filter declined, if any.
    refused: NotRequired[int]
