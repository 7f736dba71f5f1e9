"""A classifier's settings, as plain data."""

import math
from dataclasses import dataclass

from zhadv.core.errors import ZhadvError, unknown_name
from zhadv.core.settings import require_at_least, require_seed
from zhadv.core.text import UNITS, Unit

NETWORKS = (
    "textcnn",
    "bigru",
    "bilstm",
    "bigru-att",
    "bilstm-att",
    "rcnn",
    "peagcnn",
    "ssu-bg",
)
TFIDF_MODELS = ("linear", "nbsvm", "xgboost")
MODELS = (*NETWORKS, "bert", *TFIDF_MODELS)
SAMPLERS = ("none", "ssu", "random", "smote")
#: As `vectors`, asks for Word2Vec vectors learnt from the training rows.
TRAIN_VECTORS = "train"

_COUNTS = ("epochs", "patience", "batch_size", "max_length", "dimensions", "hidden", "layers")


@dataclass(frozen=True)
class TrainSettings:
    """Everything that decides a trained classifier. For None, zhadv chooses a suitable value.

    Example: `TrainSettings("textcnn", unit="word", epochs=5)`.
    """

    model: str = "textcnn"
    unit: Unit = "char"
    seed: int = 0
    sampler: str = "none"
    #: The share of the largest class that `ssu` and `random` keep.
    keep: float | None = None
    #: The share of the training rows that is set aside when there are no dev rows.
    holdout: float = 0.1
    epochs: int | None = None
    patience: int = 2
    batch_size: int | None = None
    learning_rate: float | None = None
    #: The share of each label that a single-label network spreads over all classes. None is 0,
    #: except that `harden` chooses its own.
    label_smoothing: float | None = None
    #: The units of a text that a network learns from, and the tokens that BERT ever reads.
    max_length: int = 512
    dimensions: int = 128
    hidden: int = 64
    #: A word2vec file, or `TRAIN_VECTORS`.
    vectors: str | None = None
    #: Adds its characters' vectors to each word's.
    spelled: bool = False
    #: PEAGCNN's position encoding.
    position: bool = True
    #: The Hugging Face encoder that `bert` starts from, and how many of its top layers learn.
    pretrained: str = "google-bert/bert-base-chinese"
    layers: int = 4

    def __post_init__(self) -> None:
        for kind, valid in (("model", MODELS), ("unit", UNITS), ("sampler", SAMPLERS)):
            if getattr(self, kind) not in valid:
                raise unknown_name(kind, getattr(self, kind), valid)
        self._check_ranges()
        self._check_fit()

    def _check_ranges(self) -> None:
        require_at_least(1, self, *_COUNTS)
        require_seed(self.seed)
        if not 0 <= self.holdout <= 0.5:
            raise ZhadvError(f"--holdout must be from 0 to 0.5, not {self.holdout}.")
        if not 0 <= (self.label_smoothing or 0) < 1:
            raise ZhadvError(f"--label-smoothing must be from 0 to 1, not {self.label_smoothing}.")
        if self.keep is not None and not 0 < self.keep <= 1:
            raise ZhadvError(f"--keep must be above 0 and at most 1, not {self.keep}.")
        if self.learning_rate is not None and not 0 < self.learning_rate < math.inf:
            raise ZhadvError(f"--learning-rate must be above 0, not {self.learning_rate}.")

    def _check_fit(self) -> None:
        if self.sampler == "smote" and self.model not in TFIDF_MODELS:
            raise ZhadvError(
                f"SMOTE makes points between feature vectors, but {self.model} reads tokens, and "
                "no text lies between two texts. Use --sampler ssu or random, or one of these "
                f"models: {', '.join(TFIDF_MODELS)}."
            )
        if self.keep is not None and self.sampler not in ("ssu", "random"):
            raise ZhadvError("--keep needs --sampler ssu or random.")
        if (self.vectors or self.spelled) and self.model not in NETWORKS:
            option = "--vectors" if self.vectors else "--spelled"
            raise ZhadvError(f"{option} needs one of these models: {', '.join(NETWORKS)}.")
        if self.spelled and self.unit != "word":
            raise ZhadvError("--spelled needs --unit word.")
        if not self.position and self.model != "peagcnn":
            raise ZhadvError("--no-position needs --model peagcnn.")
        if self.pretrained != TrainSettings.pretrained and self.model != "bert":
            raise ZhadvError("--pretrained needs --model bert.")
