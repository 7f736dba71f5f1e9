"""Says whether the second of two victims is better than the first."""

from typing import Literal, NamedTuple

from zhadv.auditing.estimates import Estimate
from zhadv.auditing.results import AuditSummary, Comparison
from zhadv.reporting.wording import Wording, points

# A sentence that names more classes is too long to read. The table below it has them all.
MOST_NAMED = 3

#: "mixed" is better in one respect and worse in another. "unknown" is for an incomplete result,
#: and "unfair" for a victim that flags more than `--fpr`, which raises its recall.
Outcome = Literal["better", "worse", "mixed", "unclear", "unknown", "unfair"]


class Judgement(NamedTuple):
    outcome: Outcome
    #: The answer, and then the figures behind it.
    sentences: list[str]


def compare(summary: AuditSummary, change: Comparison, say: Wording) -> Judgement:
    """Only a difference whose interval leaves out zero counts.

    The measure is the recall under attack of the classes in the gate or, if it names none, the
    accuracy under attack. A model that gains there and loses elsewhere is not simply better,
    whichever of the two comes first.
    """
    places = change["first"], change["second"]
    first, second = (summary["victims"][place] for place in places)
    accuracy, classes = change["accuracy"], change["classes"]
    gated = [label for label in second["gated"] or () if label in classes]
    measures = {say("recall_of", label=label): classes[label]["attacked"] for label in gated}
    measures = measures or {say("accuracy"): accuracy["attacked"]}
    gains, loses = (any(_sign(each) == sign for each in measures.values()) for sign in (1, -1))
    dropped, risen = (
        [
            label
            for label, both in classes.items()
            if sign in (_sign(both["clean"]), _sign(both["attacked"]))
        ]
        for sign in (-1, 1)
    )
    clean = _sign(accuracy["clean"])

    outcome: Outcome
    if first["incomplete"] or second["incomplete"]:
        outcome = "unknown"
    elif "fpr" in (*first["failed"], *second["failed"]):
        outcome = "unfair"
    elif gains:
        outcome = "mixed" if loses or dropped or clean < 0 else "better"
    elif loses or clean < 0:
        outcome = "mixed" if risen or clean > 0 else "worse"
    else:
        outcome = "unclear"

    def figures(key: str, estimate: Estimate, **values: str) -> str:
        low, high = map(points, estimate["interval"])
        return say(key, change=points(estimate["value"]), low=low, high=high, **values)

    names = [say("quoted", text=name) for name in say.victims(summary["victims"])]
    sentences = [say(f"compared_{outcome}", first=names[places[0]], second=names[places[1]])]
    largest = sorted(measures, key=lambda name: -abs(measures[name]["value"]))[:MOST_NAMED]
    sentences += [figures("changed_attacked", measures[name], measure=name) for name in largest]
    sentences.append(figures("changed_clean", accuracy["clean"]))
    if dropped:
        key = "dropped_classes" if len(dropped) <= MOST_NAMED else "dropped_many"
        sentences.append(say(key, names=say.labels(dropped), count=len(dropped)))
    return Judgement(outcome, sentences)


def _sign(difference: Estimate) -> int:
    low, high = difference["interval"]
    return (low > 0) - (high < 0)
