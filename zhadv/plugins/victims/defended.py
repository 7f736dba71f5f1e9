"""Any victim, with a defence in front of it."""

from collections.abc import Sequence
from typing import Any

from zhadv.core.components import Defence
from zhadv.core.surrogate import Change
from zhadv.core.victim import Victim
from zhadv.plugins.victims.restored_changes import ChangeRestorer
from zhadv.plugins.victims.wrapped import WrappedVictim
from zhadv.runtime.preprocessing import preprocess
from zhadv.runtime.window_guard import WindowGuard

NO_CHANGE: Change = (0, 0, "")


class DefendedVictim(WrappedVictim):
    def __init__(self, victim: Victim, defence: Defence) -> None:
        super().__init__(victim)
        self.defence = defence
        self._changes = ChangeRestorer(defence)

    def predict(self, texts: list[str]) -> Any:
        self.victim.batch_size = self.batch_size
        return super().predict(preprocess(self.defence, texts))

    def estimate_changes(
        self, text: str, changes: Sequence[Change], weights: Sequence[float]
    ) -> Any:
        read, restored = self._changes.restored(text, changes)
        # The defence undoes most changes, and reads many of the others alike.
        restored = [each if each[2] or each[0] < each[1] else NO_CHANGE for each in restored]
        distinct = [*dict.fromkeys(restored)]
        estimates = super().estimate_changes(read, distinct, weights)
        by_change = dict(zip(distinct, estimates, strict=True))
        return [by_change[each] for each in restored]


class WindowedVictim(WrappedVictim):
    """A model that zhadv trained, with its guard against padding."""

    def __init__(self, victim: Victim, guard: WindowGuard) -> None:
        super().__init__(victim)
        self.guard = guard

    def predict(self, texts: list[str]) -> Any:
        self.victim.batch_size = self.batch_size
        return self.guard.scores(texts, super().predict)
