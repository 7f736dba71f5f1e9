"""Chooses the query search's next draft from what is believed of each candidate."""

import math
from functools import cached_property

import numpy as np

from zhadv.core.victim import Answer
from zhadv.engine.draft import Draft, footprint
from zhadv.engine.searches.belief import Belief
from zhadv.engine.searches.gain_model import numbered
from zhadv.engine.searches.priors import Prior
from zhadv.engine.searches.shortlist import READABILITY, positive_order, temperature
from zhadv.engine.task import Task

# A candidate is valued at its mean gain plus this many deviations, as in an upper confidence bound.
OPTIMISM = 0.3
# Noise on that number, in deviations, so that attempts differ. Probes should differ more.
JITTER = 0.1
PROBE_JITTER = 0.5
# A row is out of reach when even this many deviations on every candidate would not break it.
GIVE_UP_DEVIATIONS = 0.9
# Draws that may repeat an earlier draft before the planner gives up.
MAX_REPEATS = 20
# The belief starts again when the victim turns out this many times surer than it seemed.
RECALIBRATION = 1.5
# Past this, the scale of the victim's scores is too uncertain to leave a row by.
TRUSTED_TEMPERATURE = 1.5
# A draft's gain is not exactly the sum of its edits' gains. This is the error, as a share of it.
MISFIT = 0.05
# The same error, in log-odds, when the answer gives only a bound.
LABEL_NOISE = 0.15
# The prior's deviation along each surrogate's gains, as a share of those gains.
MEMBER_SHARE = 0.4
# The deviation, in log-odds, that all the edits of one strategy share.
STRATEGY = 0.1
# The deviation that the edits at one place share: in log-odds, plus a share of the expected gain.
PLACE = 0.2
PLACE_SHARE = 0.3
# The same two for what is each edit's own.
OWN = 0.1
OWN_SHARE = 0.2


class Planner:
    """Every attempt may spend the whole edit budget, so each one both tries and measures."""

    def __init__(self, task: Task, prior: Prior, seen: dict[str, tuple[Draft, Answer]]) -> None:
        """`seen` holds the answers so far, by text, and gains those that are learnt here."""
        self._task, self._prior, self._seen = task, prior, seen
        self._shortlist = prior.shortlist
        self._penalty = READABILITY / 2 * (1 - prior.shortlist.closeness)
        self._repeats = 0
        self._calibrate(1.0)

    @cached_property
    def _rng(self) -> np.random.Generator:
        return np.random.default_rng(self._task.case.rng.getrandbits(64))

    @cached_property
    def _belief(self) -> Belief:
        """Made when it is first needed, since most rows fall to the first attempt."""
        return _initial_belief(self._task, self._prior)

    def next_attempt(self) -> Draft | None:
        """The most promising draft that is new, or None if none turns up."""
        task, shortlist = self._task, self._shortlist
        for repeats in range(self._repeats, MAX_REPEATS):
            bounds = self._upper_bounds(JITTER * (1 + repeats), 0.02 * repeats) - self._penalty
            values = bounds[self._nearest_rival(bounds)] / shortlist.costs
            order = positive_order(values) if values.max() > 0 else values.argmax(keepdims=True)
            draft = shortlist.fill(task, task.original, order, task.edit_budget)
            if draft.text not in self._seen:
                # The next draw starts with nearly the noise that this one needed.
                self._repeats = max(repeats - 1, 0)
                return draft
        return None

    def next_probe(self) -> Draft | None:
        """As many edits as should just reach the boundary, where a bare label tells the most."""
        document, mean = self._task.document, self._belief.mean
        rival = self._nearest_rival(mean)
        values = self._upper_bounds(PROBE_JITTER)[rival] / self._shortlist.costs
        probe, left = Draft(document), self._distances[rival]
        for index in np.argsort(-values, kind="stable").tolist():
            if left <= 0 or values[index] <= 0:
                break
            proposal = self._shortlist.proposal(index)
            if probe.taken.isdisjoint(footprint(document, proposal)[0]):
                probe.add(proposal)
                left -= mean[rival, index]
        return (
            probe if probe.cost > self._task.edit_budget and probe.text not in self._seen else None
        )

    def learn(self, draft: Draft, answer: Answer) -> None:
        self._seen[draft.text] = draft, answer
        least, most = self._ranges(answer)
        if (wanted := self._temperature_for(least)) > RECALIBRATION * self._temperature:
            self._calibrate(wanted)
        else:
            self._observe(draft, least, most)

    def _calibrate(self, lowest: float) -> None:
        """Start the belief again, with the victim's log-odds scaled to the surrogates'."""
        before = self._ranges(self._task.goal.before)
        seen = [(draft, self._ranges(answer)) for draft, answer in self._seen.values()]
        leasts = [before[0], *(ranges[0] for _, ranges in seen)]
        self._temperature = max(lowest, *map(self._temperature_for, leasts))
        self._distances = self._prior.distances.clip(*np.divide(before, self._temperature))
        vars(self).pop("_belief", None)
        for draft, ranges in seen:
            self._observe(draft, *ranges)

    def _ranges(self, answer: Answer) -> list[list[float]]:
        return self._task.goal.distance_ranges(answer, self._prior.rivals).tolist()

    def _temperature_for(self, least: list[float]) -> float:
        return temperature(min(least), min(self._prior.distances.tolist()))

    def _observe(self, draft: Draft, least: list[float], most: list[float]) -> None:
        chosen = list(map(self._shortlist.index, draft.proposals))
        if -1 in chosen:
            return  # from an earlier stage, and aimed at a rival since dropped
        starts = self._distances.tolist()
        low, high = (
            [start - left / self._temperature for start, left in zip(starts, bound, strict=True)]
            for bound in (most, least)
        )
        noise = LABEL_NOISE
        if all(map(math.isfinite, low + high)):
            noise = MISFIT * (1 + max(0, *low, -min(high)))
        self._belief.observe(chosen, low, high, noise)

    def out_of_reach(self) -> bool:
        if self._temperature > TRUSTED_TEMPERATURE:
            return False
        belief = self._belief
        return (
            self._shortfalls(belief.mean + GIVE_UP_DEVIATIONS * np.sqrt(belief.variance)).min() > 0
        )

    def _upper_bounds(self, jitter: float, noise: float = 0.0) -> np.ndarray:
        """(rivals, candidates). `noise` moves even those that are known for sure."""
        if not self._seen:
            return self._prior.gains
        deviations = OPTIMISM + jitter * self._rng.standard_normal(len(self._shortlist))
        return self._belief.mean + deviations * (np.sqrt(self._belief.variance) + noise)

    def _nearest_rival(self, gains: np.ndarray) -> int:
        return int(self._shortfalls(gains).argmin()) if len(gains) > 1 else 0

    def _shortfalls(self, gains: np.ndarray) -> np.ndarray:
        return self._distances - self._shortlist.reach(gains, self._task.edit_budget)


def _initial_belief(task: Task, prior: Prior) -> Belief:
    shortlist, word_at = prior.shortlist, task.document.word_at
    starts = np.minimum(shortlist.starts, len(word_at) - 1)
    size = np.abs(prior.gains).mean(axis=0)
    # An insertion leaves the characters in place, so it depends less on what they were worth.
    place = np.where(shortlist.starts < shortlist.ends, 1, 0.5) * (PLACE + PLACE_SHARE * size)
    groups = [
        (shortlist.strategies, np.full(len(shortlist), STRATEGY)),
        (np.take(word_at, starts), place),
        (starts, place),
        (numbered(shortlist.replacements), prior.deviation),
        (np.arange(len(shortlist)), OWN + OWN_SHARE * size),
    ]
    return Belief(prior.gains, MEMBER_SHARE * prior.member_gains, groups)
