"""Victims that pass their work on to another victim."""

from collections.abc import Sequence
from typing import Any

from zhadv.core.surrogate import Change
from zhadv.core.victim import Victim


class WrappedVictim(Victim):
    """Behaves as `victim` does. A subclass changes one thing."""

    def __init__(self, victim: Victim) -> None:
        self.victim = victim
        self.labels = victim.labels
        self.output = victim.output
        self.batch_size = victim.batch_size
        self.thresholds = victim.thresholds
        self.is_remote, self.is_slow = victim.is_remote, victim.is_slow
        self.batches_at_once = victim.batches_at_once
        self.offers_gradients = victim.offers_gradients

    def predict(self, texts: list[str]) -> Any:
        # The victim may have been used before, and its own counts include that use.
        truncated, requests = self.victim.truncated, self.victim.requests
        answers = self.victim.predict(texts)
        self.truncated += self.victim.truncated - truncated
        self.requests += self.victim.requests - requests
        return answers

    def estimate_changes(
        self, text: str, changes: Sequence[Change], weights: Sequence[float]
    ) -> Any:
        return self.victim.estimate_changes(text, changes, weights)

    def was_trained_on(self, text: str) -> bool:
        return self.victim.was_trained_on(text)

    def close(self) -> None:
        self.victim.close()


class BorrowedVictim(WrappedVictim):
    """A victim that belongs to the caller, who may use it again afterwards."""

    def close(self) -> None:
        """Leave the victim open."""


def unwrapped(victim: Victim) -> Victim:
    """The model inside all of its wrappers."""
    return unwrapped(victim.victim) if isinstance(victim, WrappedVictim) else victim
