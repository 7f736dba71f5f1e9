"""A pickled scikit-learn pipeline that takes raw texts. Loading a pickle runs its code."""

from pathlib import Path
from typing import Any

import joblib
import numpy as np

from zhadv.core.errors import ZhadvError
from zhadv.core.victim import Victim
from zhadv.core.victim_spec import VictimSpec


class PickledVictim(Victim):
    batch_size = 1024

    def __init__(self, argument: str, spec: VictimSpec) -> None:
        try:
            self._model = joblib.load(Path(argument))
        except Exception as error:  # Unpickling can raise anything.
            raise ZhadvError(
                f"The victim {spec.name} failed to load: {type(error).__name__}: {error}"
            ) from error
        if not hasattr(self._model, "predict") or not hasattr(self._model, "classes_"):
            raise ZhadvError(
                f"{argument} holds a {type(self._model).__name__}, not a fitted classifier. "
                "Save a whole Pipeline, from its vectoriser to its classifier."
            )
        last = self._model.steps[-1][1] if hasattr(self._model, "steps") else self._model
        classes = self._model.classes_
        # A decision function is no logit, so a model without probabilities gives labels alone.
        self._scored = hasattr(self._model, "predict_proba")
        if np.ndim(classes[0]) or getattr(last, "multilabel_", False):
            self.output, self.labels = "sigmoids", list(map(str, range(len(classes))))
        else:
            self.output = "probabilities" if self._scored else "labels"
            self.labels = np.asarray(classes).tolist()
            self.thresholds = _thresholds(last, self.labels) if self._scored else {}

    def predict(self, texts: list[str]) -> Any:
        if not self._scored:
            return self._model.predict(texts)
        scores = self._model.predict_proba(texts)
        if isinstance(scores, list):  # a (no, yes) matrix for each label
            return np.stack([matrix[:, -1] for matrix in scores], axis=1)
        return scores


def _thresholds(model: Any, labels: Any) -> dict[Any, float]:
    """The cut-off of a `FixedThresholdClassifier` or a `TunedThresholdClassifierCV`."""
    threshold = getattr(model, "best_threshold_", getattr(model, "threshold", None))
    if not isinstance(threshold, float):
        return {}
    positive = getattr(model, "pos_label", None)
    return {labels[-1] if positive is None else positive: threshold}
