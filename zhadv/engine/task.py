"""One row's attack as a search sees it, and the protocol that searches follow."""

import math
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from operator import and_
from typing import Protocol, TypeVar, runtime_checkable

from zhadv.core.components import Case, Constraint, Scorer, Strategy, with_defaults
from zhadv.core.edits import Edit, Proposal
from zhadv.core.parts import part_name
from zhadv.core.record import StopReason
from zhadv.core.settings import AttackSettings
from zhadv.core.text import Document, Span
from zhadv.core.victim import Answer
from zhadv.engine.answers.gradients import Gradients
from zhadv.engine.draft import Draft, footprint
from zhadv.engine.goal import Goal

T = TypeVar("T")
#: Yields drafts to try, or bare strings that only probe, and is sent the victim's answers.
Asking = Generator[Sequence[Draft | str], list[Answer], T]
#: The draft that the search settles on, and why it stopped.
Outcome = tuple[Draft, StopReason]


@runtime_checkable
class BlindSearch(Protocol):
    """Chooses a row's edits without asking the victim.

    Example:
        def edit(self, task):
            offered = chain(*task.proposals(task.original, task.ranked()))
            return task.exhausted(task.fill(task.original, offered, task.edit_budget))
    """

    def edit(self, task: "Task") -> Outcome: ...


class QuerySearch(Protocol):
    """Chooses a row's edits from the victim's answers.

    Example:
        def search(self, task):
            for draft in promising_drafts(task):
                (answer,) = yield [draft]
                if task.goal.met_by(answer):
                    return draft, "flipped"
            return task.original, "resisted"
    """

    def search(self, task: "Task") -> Asking[Outcome]:
        """The runner ends the search when it asks past the budget, and keeps its best draft."""


@runtime_checkable
class QueryScorer(Protocol):
    """Ranks a row's units by asking the victim.

    Example:
        def probe(self, task):
            text = task.document.text
            answers = yield [text[:start] + text[end:] for start, end in task.document.spans]
            return [-task.goal.distance(answer) for answer in answers]
    """

    def probe(self, task: "Task") -> Asking[Sequence[float]]:
        """A scorer that asks the victim."""


@dataclass(frozen=True)
class Attack:
    """The assembled parts."""

    settings: AttackSettings
    search: BlindSearch | QuerySearch
    scorer: Scorer | QueryScorer
    strategies: Sequence[Strategy]
    constraints: Sequence[Constraint]
    #: (original, replacement) pairs that the user has ruled out.
    banned: frozenset[tuple[str, str]] = frozenset()

    def __post_init__(self) -> None:
        # A plugin's parts need not inherit from the base classes.
        object.__setattr__(
            self, "strategies", [with_defaults(s, Strategy) for s in self.strategies]
        )
        guards = [with_defaults(guard, Constraint) for guard in self.constraints]
        object.__setattr__(self, "constraints", guards)

    @cached_property
    def blind(self) -> bool:
        return isinstance(self.search, BlindSearch)

    @cached_property
    def scorer_asks(self) -> bool:
        return isinstance(self.scorer, QueryScorer)

    @cached_property
    def judging_alone(self) -> list[Constraint]:
        return [guard for guard in self.constraints if guard.judges_alone]

    @cached_property
    def judging_together(self) -> list[Constraint]:
        return [guard for guard in self.constraints if not guard.judges_alone]

    @property
    def asks(self) -> bool:
        """Whether the edits depend on the victim's answers."""
        return self.scorer_asks or not self.blind

    def locked(self, document: Document) -> list[Span]:
        """The spans that no edit may enter."""
        spans = [span for guard in self.constraints for span in guard.locked(document)]
        return spans + document.whole_spans


def edit_budget(rate: float, units: int) -> int:
    # The nudge keeps 0.29 × 100, which is 28.999..., at 29.
    return max(1, math.floor(rate * units + 1e-9))


class Task:
    """One row under attack: its text, its budgets, and the edits that it may get.

    Example:
        (offered,) = task.proposals(task.original, task.ranked()[:1])
        drafts = map(task.original.plus, task.allowed(task.original, offered))
    """

    #: Set by the runner before a search that asks the victim starts.
    goal: Goal
    #: Set with `goal`. It stays None if the victim offers no gradients.
    gradients: Gradients | None = None

    def __init__(self, attack: Attack, case: Case, scores: Sequence[float] = ()) -> None:
        self.attack = attack
        self.case = case
        self.document = case.document
        self.original = Draft(case.document)
        self.scores = scores
        self.edit_budget = edit_budget(attack.settings.rate, len(self.document.units))
        self.queries_left = attack.settings.query_budget or 10**9
        self._alone: dict[Proposal, tuple[list[int], int] | None] = {}

    @cached_property
    def editable(self) -> list[int]:
        """Positions outside every locked span. Symbols count only if a strategy edits them.

        A text with no open letter or digit has nothing to disguise, and so has none.
        """
        is_open = [True] * len(self.document.text)
        for start, end in self.attack.locked(self.document):
            is_open[start:end] = [False] * (end - start)
        letters = list(map(and_, is_open, map(str.isalnum, self.document.text)))
        symbols_too = any(letters) and any(each.edits_symbols for each in self.attack.strategies)
        chosen = is_open if symbols_too else letters
        return list(dict.fromkeys(compress(self.document.unit_at, chosen)))

    def ranked(self) -> list[int]:
        """Editable positions, most important first."""
        return sorted(self.editable, key=lambda position: -self.scores[position])

    def proposals(
        self, draft: Draft, positions: Sequence[int], strategies: Sequence[Strategy] | None = None
    ) -> list[list[Proposal]]:
        """For each position, what the strategies offer. Pass those worth trying to `allowed`."""
        floor = self.attack.settings.min_closeness or 0.0
        merged: list[list[Proposal]] = [[] for _ in positions]
        for strategy in strategies or self.attack.strategies:
            offered = strategy.propose(self.document, draft.edits, positions)
            for kept, proposals in zip(merged, offered, strict=True):
                kept += [proposal for proposal in proposals if proposal.closeness >= floor]
        return merged

    def allowed(self, draft: Draft, proposals: Sequence[Proposal]) -> list[Proposal]:
        """Those that fit beside the draft, within the edit budget and every constraint."""
        return self.keeps(draft, [p for p in proposals if self._fits(draft, p)])

    def allows(self, draft: Draft, proposal: Proposal) -> bool:
        """As `allowed`, for one proposal. What does not depend on the draft is worked out once."""
        try:
            found = self._alone[proposal]
        except KeyError:
            found = self._alone[proposal] = self._judge_alone(proposal)
        if found is None:
            return False
        slots, cost = found
        if draft.cost + cost > self.edit_budget or not draft.taken.isdisjoint(slots):
            return False
        return self._passes(self.attack.judging_together, draft.edits, proposal)

    def keeps(self, draft: Draft, proposals: Sequence[Proposal]) -> list[Proposal]:
        """Those that keep every constraint beside the draft, whatever they cost."""
        kept = list(proposals)
        for constraint in self.attack.constraints:
            if not kept:
                break
            kept = list(compress(kept, constraint.allows(self.document, draft.edits, kept)))
        return kept

    def fill(self, draft: Draft, proposals: Iterator[Proposal], cost: int) -> Draft:
        """A copy with the proposals that are allowed added in order, until it costs `cost`."""
        draft = draft.copy()
        while draft.cost < cost and (proposal := next(proposals, None)):
            if self.allows(draft, proposal):
                draft.add(proposal)
        return draft

    def broken_rule(self, draft: Draft) -> str | None:
        """The rule that `draft` breaks, if any. It is rebuilt, so nothing in it is trusted."""
        rebuilt, floor = Draft(self.document), self.attack.settings.min_closeness or 0
        for proposal in draft.proposals:
            if proposal.closeness < floor:
                return "--min-closeness"
            if not self.allows(rebuilt, proposal):
                return self._rule_against(rebuilt, proposal)
            rebuilt.add(proposal)
        same = rebuilt.edits == draft.edits and rebuilt.text == draft.text
        return None if same else "the rule that a draft changes only through proposals"

    def exhausted(self, draft: Draft) -> Outcome:
        return draft, "out_of_edits" if draft.cost >= self.edit_budget else "out_of_candidates"

    def _judge_alone(self, proposal: Proposal) -> tuple[list[int], int] | None:
        """The proposal's footprint, or None if no draft may take it."""
        fits = self._in_bounds(proposal) and self._changes_something(proposal)
        if fits and self._passes(self.attack.judging_alone, (), proposal):
            return footprint(self.document, proposal)
        return None

    def _passes(self, guards: list[Constraint], edits: Sequence[Edit], proposal: Proposal) -> bool:
        document, proposals = self.document, [proposal]
        for guard in guards:  # noqa: SIM110 - a generator would double the cost of a check
            if not guard.allows(document, edits, proposals)[0]:
                return False
        return True

    def _rule_against(self, draft: Draft, proposal: Proposal) -> str:
        if not self._in_bounds(proposal):
            return "the bounds of the text"
        if self._fits(draft, proposal):
            for index, guard in enumerate(self.attack.constraints):
                if not self._passes([guard], draft.edits, proposal):
                    name = part_name((self.attack.settings.constraints or ())[index])
                    return f"the constraint {name}"
        return "the edit rate, a ban, or the rule that no unit is edited twice"

    def _in_bounds(self, proposal: Proposal) -> bool:
        return all(0 <= e.start <= e.end <= len(self.document.text) for e in proposal.edits)

    def _fits(self, draft: Draft, proposal: Proposal) -> bool:
        slots, cost = footprint(self.document, proposal)
        if draft.cost + cost > self.edit_budget or not draft.taken.isdisjoint(slots):
            return False
        return self._changes_something(proposal)

    def _changes_something(self, proposal: Proposal) -> bool:
        """Whether each edit is a change that is not banned, and leaves emoji whole."""
        text, banned = self.document.text, self.attack.banned
        for start, end, new, _ in proposal.edits:
            if (old := text[start:end]) == new or (banned and (old, new) in banned):
                return False
            if self.document.breaks_whole_span(start, end):
                return False
        return True
