"""A pickled scikit-learn pipeline that takes raw texts. Loading a pickle runs its code."""

import sys
from contextlib import redirect_stdout
from copy import copy
from numbers import Real
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from scipy.sparse import issparse
from scipy.special import expit
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    RandomizedSearchCV,
    TunedThresholdClassifierCV,
)
from sklearn.pipeline import Pipeline

from zhadv.core.errors import ZhadvError
from zhadv.core.victim import Decided, Victim
from zhadv.core.victim_spec import VictimSpec
from zhadv.plugins.victims.python import allow_imports_beside

_THRESHOLDED = (FixedThresholdClassifier, TunedThresholdClassifierCV)


class PickledVictim(Victim):
    """The label is the one that the model's `predict` gives. Scores only guide a search."""

    batch_size = 1024

    def __init__(self, argument: str, spec: VictimSpec) -> None:
        model = _load(Path(argument), spec)
        self._transformers, self._classifier = _split(model)
        last, classes = _last_step(model), model.classes_
        # A decision function is no logit, so a model without probabilities gives labels alone.
        self._scored = hasattr(model, "predict_proba")
        self._by_margin = False
        if np.ndim(classes[0]) or getattr(last, "multilabel_", False):
            self.output, self.labels = "sigmoids", list(map(str, range(len(classes))))
            return
        self.output = "probabilities" if self._scored else "labels"
        self.labels = np.asarray(classes).tolist()
        self._columns = {label: column for column, label in enumerate(self.labels)}
        # The user's --threshold replaces the model's own, and always applies to probabilities.
        if self._scored and isinstance(last, _THRESHOLDED) and not spec.thresholds:
            self._by_margin = last.response_method == "decision_function"
            self.thresholds = _thresholds(last, self.labels[-1], self._by_margin)

    def predict(self, texts: list[str]) -> Any:
        features = texts
        with redirect_stdout(sys.stderr):
            for transformer in self._transformers:
                features = transformer.transform(features)
            predicted = self._classifier.predict(features)
            if issparse(predicted):
                predicted = predicted.toarray()
            if not self._scored:
                return predicted
            scores = self._scores(features)
        if self.output == "sigmoids":
            chosen = [np.flatnonzero(row).tolist() for row in predicted]
        else:
            chosen = [[self._columns[label]] for label in np.ravel(predicted).tolist()]
        return list(map(Decided, scores.tolist(), chosen))

    def _scores(self, features: Any) -> np.ndarray:
        if self._by_margin:
            # The threshold is on the margin. The sigmoid puts both on the scale of probabilities.
            margins = np.asarray(self._classifier.decision_function(features), dtype=float)
            return expit(np.stack([-margins, margins], axis=1))
        scores = self._classifier.predict_proba(features)
        if isinstance(scores, list):  # a (no, yes) matrix for each label
            return np.stack([matrix[:, -1] for matrix in scores], axis=1)
        return np.asarray(scores)


def _load(path: Path, spec: VictimSpec) -> Any:
    allow_imports_beside(path)  # A pickle names its tokenizer's module, but does not hold it.
    try:
        with redirect_stdout(sys.stderr):
            model = joblib.load(path)
    except (Exception, SystemExit) as error:  # Unpickling can raise anything.
        cause = f"{type(error).__name__}: {error}"
        if isinstance(error, AttributeError) and "__main__" in cause:
            cause += (
                "\nThe pickle names a function or class of the script that saved it, which no "
                "other program can import. Move that to a module beside the pickle, import it in "
                "the script, and save the model again."
            )
        raise ZhadvError(f"The victim {spec.name} failed to load: {cause}") from error
    if not hasattr(model, "predict") or not hasattr(model, "classes_"):
        raise ZhadvError(
            f"{path} holds a {type(model).__name__}, not a fitted classifier. "
            "Save a whole Pipeline, from its vectoriser to its classifier."
        )
    return model


def _split(model: Any) -> tuple[list[Any], Any]:
    """The transformers and the classifier, so that labels and scores share one vectorising.

    A subclass is not split, because it may have a `predict` of its own.
    """
    if type(model) is Pipeline:
        *first, last = (step for _, step in model.steps if step not in (None, "passthrough"))
        transformers, classifier = _split(last)
        return first + transformers, classifier
    if type(model) in (GridSearchCV, RandomizedSearchCV):
        return _split(model.best_estimator_)
    if type(model) in _THRESHOLDED:
        model = copy(model)
        transformers, model.estimator_ = _split(getattr(model, "estimator_", model.estimator))
        return transformers, model
    return [], model


def _last_step(model: Any) -> Any:
    if hasattr(model, "best_estimator_"):
        return _last_step(model.best_estimator_)
    return _last_step(model.steps[-1][1]) if hasattr(model, "steps") else model


def _thresholds(model: Any, default_label: Any, by_margin: bool) -> dict[Any, float]:
    """The model's own cut-off, which tells a search how far it has to go."""
    threshold = getattr(model, "best_threshold_", getattr(model, "threshold", None))
    if not isinstance(threshold, Real):
        return {}
    # A tuned model keeps its positive label in its scorer, and has no public way to read it.
    from_scorer = getattr(getattr(model, "_curve_scorer", None), "_get_pos_label", None)
    positive = from_scorer() if from_scorer else getattr(model, "pos_label", None)
    label = default_label if positive is None else np.asarray(positive).item()
    cutoff = float(threshold)
    return {label: float(expit(cutoff) if by_margin else np.clip(cutoff, 0, 1))}
