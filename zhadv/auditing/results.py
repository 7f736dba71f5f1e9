"""What an audit finds. These are typed, and are also the JSON of `summary.json`."""

from typing import Literal, NotRequired, TypedDict

from zhadv.auditing.estimates import (
    ClassResult,
    CleanAndAttacked,
    Estimate,
    LabelEstimate,
    RateEstimate,
)
from zhadv.core.settings import Stage

AuditVerdict = Literal["incomplete", "fail", "measured", "pass", "no_victim"]
#: Why an audit is incomplete.
Gap = Literal[
    "errors",
    "untested",
    "nothing_attacked",
    "class_unedited",
    "class_missing",
    "unfinished",
    "weaker_than_baseline",
    "reopened",
]
#: A gate that a victim can fail, by the name of its option.
Gate = Literal["fail_under", "fpr", "baseline"]


class Curves(TypedDict):
    """Accuracy at each edit rate: under all attacks together, and under each recipe."""

    all: list[RateEstimate]
    recipes: dict[str, list[RateEstimate]]


class StrategyResults(TypedDict):
    #: Whether each strategy was run alone. If not, all those in a success share the credit.
    alone: bool
    #: By strategy and class, the share of the right rows that it broke.
    broken: dict[str, dict[str, float | None]]


class SampleInfo(TypedDict):
    rows: int
    #: How many rows of the data each class has, and how many could be drawn for each.
    classes: dict[str, int]
    strata: dict[str, int]
    #: How many were left out because a victim was trained on them.
    training_rows: NotRequired[int]


class Queries(TypedDict):
    total: int
    spent: int
    most_a_row: int


class Unfinished(TypedDict):
    """The search was still breaking rows of these classes, fast enough to change the verdict."""

    labels: list[str]
    #: How many rows it was still working on, and the budget to give each next.
    rows: int
    survivor_budget: int
    #: The most that would cost.
    more_queries: int


class Padding(TypedDict):
    """For one class, its recall when padded, and under disguises alone."""

    padded: Estimate
    disguised: Estimate


class Calibration(TypedDict):
    """The cut-off that `--fpr` chose for a victim, on clean rows outside the sample."""

    fpr: float
    #: The score from which each gated class is given. None if the victim gives only labels.
    threshold: float | None
    #: How many rows it was chosen on, and how many of them are still given a gated class.
    rows: int
    flagged: int


class Cutoff(Calibration):
    #: The false-positive rate on the sample's own rows of the other classes.
    held_out: Estimate | None
    met: bool


#: What is compared with a baseline: recall on clean text, under all attacks together, under the
#: average blind attack, on the texts that the baseline replayed too, and on the user's pairs; and,
#: in multi-label data, the share of clean texts that get no false label.
Measure = Literal["clean", "attacked", "average", "replayed", "pairs", "specific"]


class Change(TypedDict):
    """One recall, in the baseline and now, on the same rows."""

    #: None stands for all the gated classes together.
    label: str | None
    measure: Measure
    rows: int
    before: float
    after: float
    #: One-sided, and adjusted for the number of recalls that were compared.
    p_value: float
    worse: bool


class Replay(TypedDict):
    """The texts that broke earlier models."""

    texts: int
    #: How many break this victim, and how many of those the baseline withstood.
    breaking: int
    returned: int


class BaselineResult(TypedDict):
    folder: str
    victim: str
    #: How many of the baseline's rows were compared, and how many could not be.
    rows: int
    missing: int
    #: The largest drop that is let through even if it is real.
    tolerance: float
    #: The clearest drop first.
    changes: list[Change]
    replay: Replay


class MissedPair(TypedDict):
    text: str
    disguised: str
    #: The pair's label or, if it has none, the answer to `text`; and the answer to `disguised`.
    label: str
    given: str


class PairResults(TypedDict):
    """How a victim does on the user's real disguises."""

    file: str
    #: How many pairs were scored, and how many were left out: trained on, or past the limit.
    rows: int
    left_out: int
    #: For the labelled pairs. `clean` is the recall on `text`, and `attacked` on `disguised`.
    classes: dict[str, ClassResult]
    #: How many pairs have no label, and the share of them whose two sides get the same answer.
    unlabelled: int
    unchanged: Estimate | None
    #: The first few disguises that got a wrong answer.
    missed: list[MissedPair]


class ReviewResult(TypedDict):
    """What the user's review made of one victim's distinct successes."""

    successes: int
    accepted: int
    rejected: int
    #: The rows that only rejected texts broke. They count as survivors, but their search had ended.
    reopened: int
    #: The figures under attack as they were before the review.
    accuracy_before: Estimate
    weakest_before: LabelEstimate


class RunTotals(TypedDict):
    """As in a run's own summary."""

    rows: int
    generated: int
    success: int
    failed: int
    skipped: int
    errors: int
    first_error: str | None
    success_rate: float | None
    success_interval: list[float] | None
    edited_share: float | None
    mean_queries: float | None


class RunResult(RunTotals):
    file: str
    attack: str
    #: Set if the run used one strategy alone.
    strategy: str | None
    rate: float | None
    asks: bool
    stage: Stage | Literal["replay"]
    query_budget: int | None
    #: Pairs of a count of queries and the success rate within it.
    by_queries: list[list[float]]


class Measures(TypedDict):
    """All are None if no row was tested."""

    accuracy: CleanAndAttacked | None
    classes: dict[str, ClassResult] | None
    weakest: LabelEstimate | None
    least_specific: LabelEstimate | None
    by_rate: Curves | None
    strategies: StrategyResults | None
    #: For each class in the gate. None if no padding was tried.
    padding: dict[str, Padding] | None
    #: For each class, the words that the victim leans on, with their credit.
    words: dict[str, dict[str, float]] | None


class Facts(Measures):
    """One victim's figures, before any verdict. docs/audit.md describes each."""

    victim: str | None
    defence: str | None
    data: str | None
    unit: str | None
    target: str | None
    only_label: str | None
    #: The classes that an audit's gate is on, if that is not all of them.
    gated: list[str] | None
    unfinished: Unfinished | None
    rate: float | None
    fail_under: float | None
    rows: int
    untested: int
    errors: int
    first_error: str | None
    attacked: int
    unedited: int
    unedited_classes: list[str]
    sample: SampleInfo | None
    queries: Queries | None
    cutoff: Cutoff | None
    baseline: BaselineResult | None
    pairs: PairResults | None
    review: ReviewResult | None
    #: The stronger searches that got fewer queries per row than in the baseline.
    weaker_runs: list[str]
    runs: list[RunResult]


class Decision(TypedDict):
    verdict: AuditVerdict
    #: None without a gate.
    passed: bool | None
    incomplete: list[Gap]
    failed: list[Gate]


class VictimResult(Facts, Decision):
    """One victim's figures and verdict."""


class Difference(TypedDict):
    accuracy: CleanAndAttacked
    classes: dict[str, CleanAndAttacked]


class Comparison(Difference):
    """The `second` victim's figures less the `first`'s. Both are places in `victims`."""

    first: int
    second: int


class AuditSummary(TypedDict):
    """What `audit` and `report` return. For example, `summary["victims"][0]["weakest"]`."""

    format_version: int
    zhadv: str
    verdict: AuditVerdict
    passed: bool | None
    victims: list[VictimResult]
    comparisons: list[Comparison]
    commands: list[str]
