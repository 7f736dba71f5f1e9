"""`xgboost`: gradient-boosted trees over TF-IDF."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from zhadv.core.errors import import_extra
from zhadv.core.rows import Corpus
from zhadv.core.train_settings import TrainSettings
from zhadv.models.classifiers.base import Classifier, Traits
from zhadv.models.classifiers.features import fit_features
from zhadv.models.classifiers.problems import problems
from zhadv.models.classifiers.tfidf import as_matrix
from zhadv.runtime.classifiers.features import Features, SparseRows
from zhadv.runtime.classifiers.linear import read_features

ROUNDS = 100
# Every split scans every feature, and trees make little use of rare ones.
MAX_FEATURES = 5000
PARAMETERS = {"max_depth": 6, "max_bin": 16, "min_child_weight": 0.5, "colsample_bytree": 0.5}


class BoostedClassifier(Classifier):
    def __init__(
        self,
        settings: TrainSettings,
        labels: Sequence[str],
        multi_label: bool,
        tfidf: Features,
        boosters: list[Any],
    ) -> None:
        super().__init__(settings, labels, multi_label)
        self.tfidf = tfidf
        self.boosters = boosters

    def logits(self, texts: Sequence[str]) -> np.ndarray:
        return self.tfidf.apply(self._margins, texts).reshape(len(texts), len(self.labels))

    def _margins(self, features: SparseRows) -> np.ndarray:
        matrix = csr_matrix(as_matrix(features, self.tfidf))  # XGBoost takes only the older type.
        return np.column_stack(
            [booster.inplace_predict(matrix, predict_type="margin") for booster in self.boosters]
        )

    def write_files(self, folder: Path) -> None:
        self.tfidf.write(folder)
        for number, booster in enumerate(self.boosters):
            _trees(folder, number).write_bytes(booster.save_raw("json"))


def _trees(folder: Path, number: int) -> Path:
    return folder / f"trees-{number}.json"


def read(
    folder: Path, settings: TrainSettings, labels: list[str], multi_label: bool, device: str
) -> BoostedClassifier:
    xgboost = import_extra("xgboost", "xgboost")
    boosters = [
        xgboost.Booster(model_file=bytearray(_trees(folder, number).read_bytes()))
        for number in range(len(labels) if multi_label else 1)
    ]
    tfidf = read_features(folder, settings.unit)
    return BoostedClassifier(settings, labels, multi_label, tfidf, boosters)


def fit(
    corpus: Corpus, settings: TrainSettings, traits: Traits | None, copies: int = 0
) -> BoostedClassifier:
    xgboost = import_extra("xgboost", "xgboost")
    tfidf, features = fit_features(corpus, settings.unit, traits, copies, MAX_FEATURES)
    parameters: dict[str, Any] = {"seed": settings.seed, "eta": settings.learning_rate or 0.3}
    if corpus.multi_label:
        parameters |= {"objective": "binary:logistic"}
    else:
        parameters |= {"objective": "multi:softprob", "num_class": len(corpus.classes)}
    rounds = settings.epochs or ROUNDS
    boosters = [
        xgboost.train(PARAMETERS | parameters, xgboost.DMatrix(csr_matrix(rows), targets), rounds)
        for rows, targets in problems(features, corpus, settings)
    ]
    return BoostedClassifier(settings, corpus.classes, corpus.multi_label, tfidf, boosters)
