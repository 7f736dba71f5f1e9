"""What to do next. Each step follows from the figures, and each command can be run as it is."""

from collections.abc import Iterator, Sequence

from zhadv.auditing.findings import Findings
from zhadv.auditing.results import AuditSummary
from zhadv.reporting.commands import Command, unused_name
from zhadv.reporting.comparing import compare
from zhadv.reporting.mending import MendingAdvice
from zhadv.reporting.origin import Origin
from zhadv.reporting.steps import Adviser, Step
from zhadv.reporting.terminal import percent
from zhadv.reporting.wording import Wording

# A wider interval than this says little about a recall.
WIDE_INTERVAL = 0.2
# This many times the rows give an interval half as wide.
MORE_ROWS = 4
# The name that an exported model is imported under.
PACKAGE = "text_filter"


def next_steps(
    findings: Sequence[Findings], summary: AuditSummary, say: Wording
) -> list[list[Step]]:
    """The steps for each victim. One that lost a comparison is only told which to use instead."""
    origins, names = list(map(Origin, findings)), say.victims(summary["victims"])
    beaten_by: dict[int, int] = {}
    #: The victims that were compared with a hardened one.
    hardening_tried = set()
    for change in summary["comparisons"]:
        first, second = change["first"], change["second"]
        outcome = compare(summary, change, say).outcome
        beaten_by |= {"better": {first: second}, "worse": {second: first}}.get(outcome, {})
        hardening_tried |= {a for a, b in ((first, second), (second, first)) if origins[b].hardened}

    advice: list[list[Step]] = []
    for place, (victim, origin) in enumerate(zip(summary["victims"], origins, strict=True)):
        general = GeneralAdvice(victim, origin, say)
        if origin.is_outdated:
            steps = [general.renew()]
        elif place in beaten_by:
            steps = [general.step("prefer", name=names[beaten_by[place]])]
        elif victim["victim"] is None:
            steps = [general.step("evaluate", Command.new("evaluate", origin.out, victim="SPEC"))]
        else:
            steps = list(general.to_complete())
            # A row with an error counts as lost, so the losses would say nothing about disguises.
            if victim["attacked"] and not victim["errors"]:
                steps += MendingAdvice(victim, origin, say).steps(place in hardening_tried)
                steps += general.to_release(won=place in beaten_by.values())
        # What is done once for a whole audit is said once.
        said = [step.commands for earlier in advice for step in earlier if step.commands]
        advice.append([step for step in steps if step.commands not in said or step.notes])
    return advice


class GeneralAdvice(Adviser):
    def renew(self) -> Step:
        again = self.origin.stored.changed(out=unused_name("audit"), baseline=None)
        return self.step("renew", again)

    def to_complete(self) -> Iterator[Step]:
        """A resumed audit keeps all of its victims."""
        victim, origin, queries = self.victim, self.origin, self.victim["queries"]
        resumed = origin.stored.changed(out=origin.out, resume=True)
        if error := victim["first_error"]:
            explained = self.say.error(error.partition(": ")[2])
            yield self.step("errors", explained=explained)._replace(quote=error)
        if (more := victim["unfinished"]) and queries:
            total = max(queries["total"], queries["spent"] + 2 * more["more_queries"])
            budget = more["survivor_budget"]
            yield self.step("finish", resumed.changed(survivor_budget=budget, total_queries=total))
        if self.reopened:
            yield self.step("bans", self.again("banned", bans="BANS"))
        if queries and {"untested", "weaker_than_baseline"} & {*victim["incomplete"]}:
            # Without a total, an audit allows what every row could take at worst.
            yield self.step("budget", resumed.changed(total_queries=None))
        elif {"nothing_attacked", "class_unedited"} & {*victim["incomplete"]} and not error:
            yield self.step("check")

        for gate in ("baseline", "fpr"):
            if gate in victim["failed"] and not error:
                yield self.step(f"failed_{gate}")

    def to_release(self, *, won: bool) -> Iterator[Step]:
        """`won` says that the victim did better than another in the report."""
        victim, origin = self.victim, self.origin
        if not origin.is_audit:
            yield self.step("audit", origin.whole_audit())
        elif not origin.is_whole_audit:
            yield self.step("whole", Command.new("report", origin.out))
        elif not victim["incomplete"]:
            yield from self._more_rows()
            # A model that fails these would fail in CI at once, and is no standard for the next.
            if origin.has_own_name and not {"baseline", "fpr"} & {*victim["failed"]}:
                yield self._gate()
            is_robust = victim["passed"] or (won and not victim["failed"])
            # A package cannot hold a --defence, whether it was given to `audit` or to `harden`.
            defended = origin.defences or "defence" in (origin.hardened or ())
            if is_robust and origin.model and not defended:
                model, out = origin.spec.argument, unused_name("package")
                yield self.step("export", Command.new("export", model, name=PACKAGE, out=out))

    def _more_rows(self) -> Iterator[Step]:
        victim = self.victim
        sample, weakest, classes = victim["sample"], victim["weakest"], victim["classes"]
        assert sample and weakest and classes
        (low, high), rows = weakest["interval"], classes[weakest["label"]]["rows"]
        # More rows cannot change a verdict whose gate lies outside the interval.
        matters = victim["fail_under"] is None or low < victim["fail_under"] <= high
        if (
            matters
            and high - low > WIDE_INTERVAL
            and rows < sample["strata"].get(weakest["label"], 0)
        ):
            total = self.origin.command.get("total_queries")
            larger = self.again(
                "larger",
                rows_per_class=MORE_ROWS * rows,
                total_queries=total and MORE_ROWS * int(total),
                baseline=None,
            )
            yield self.step("more_rows", larger, low=percent(low), high=percent(high))

    def _gate(self) -> Step:
        """A command for CI that this victim passes today."""
        gate = self.again("ci", baseline=self.origin.out)
        # The texts that broke the audit's other victims are replayed too, and may cost it rows.
        alone = self.origin.command == self.origin.stored
        if self.victim["failed"] or not alone:
            gate = gate.changed(fail_under=None)
        # A total that was just enough would not cover the replay. Without one, the stronger
        # searches still get only what they had in the baseline.
        if gate.get("total_queries"):
            gate = gate.changed(total_queries=None, survivor_budget=None)
        return self.step("gate", gate)
