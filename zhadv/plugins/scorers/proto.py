"""AEGP's importance: the change in distance to the label's prototype when a unit is deleted."""

from collections.abc import Sequence

import numpy as np

from zhadv.core.components import Case
from zhadv.core.rows import label_names
from zhadv.plugins.context import Context
from zhadv.plugins.learnt import prototype_network


class PrototypeScorer:
    def __init__(self, context: Context) -> None:
        self._network = prototype_network(context, context.settings.unit)

    def score(self, cases: Sequence[Case]) -> list[list[float]]:
        return [self._score(case) for case in cases]

    def _score(self, case: Case) -> list[float]:
        network = self._network
        distances = network.distances(network.leave_one_out(case.document.units))
        # A text with no label is taken to be of its nearest class.
        own = [network.classes.index(n) for n in label_names(case.label)] or [distances[0].argmin()]
        return np.abs(distances[1:, own] - distances[0, own]).max(axis=1).tolist()
