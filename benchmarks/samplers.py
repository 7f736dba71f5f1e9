"""SSU against random undersampling, SMOTE and none, cross-validated on jigsaw; and SSU's memory."""

import resource
import statistics
import subprocess
import sys
import time

import numpy as np
from common import WORK, Table, parser, read_pairs, split_file, write_pairs

from zhadv.core.rows import Corpus
from zhadv.core.train_settings import TFIDF_MODELS, TrainSettings
from zhadv.models.classifiers.indicators import indicators
from zhadv.models.classifiers.quality import measure_quality
from zhadv.models.classifiers.training import train_classifier

MODELS = ("linear", "nbsvm", "xgboost", "bilstm", "bigru")
FIGURES = {
    "Accuracy": "accuracy",
    "Loss": "loss",
    "Macro-F1": "macro_f1",
    "Macro-AUC": "macro_auc",
    "Macro PR-AUC": "macro_pr_auc",
}
LARGE = 150_000


def folds(corpus, count):
    """Rows are dealt out in order of their rarest label, so that every fold gets some of each."""
    truth = indicators(corpus.labels, corpus.classes)
    rarity = np.where(truth, truth.sum(0), len(corpus)).min(1)
    order = np.lexsort((np.random.default_rng(0).random(len(corpus)), rarity))
    for fold in range(count):
        test = order[fold::count]
        yield corpus.subset(np.setdiff1d(order, test)), corpus.subset(test)


def samplers(model, corpus):
    for sampler in ("none", "random", "ssu"):
        yield sampler, {"sampler": sampler}
    if model in TFIDF_MODELS:
        yield "smote", {"sampler": "smote"}
        # The paper's prose, read literally: the mean over labels of rows with it to rows with none.
        truth = indicators(corpus.labels, corpus.classes)
        keep = float(truth.sum(0).mean() / (~truth.any(1)).sum())
        for sampler in ("random", "ssu"):
            yield f"{sampler}, --keep {keep:.3f}", {"sampler": sampler, "keep": keep}


def compare(corpus, models, count):
    table = Table("Model", "Sampler", *(f"{name}, mean ± sd" for name in FIGURES))
    for model in models:
        for title, sampler in samplers(model, corpus):
            results = []
            for seed, (train, test) in enumerate(folds(corpus, count)):
                settings = TrainSettings(model, unit="word", seed=seed, **sampler)
                results.append(measure_quality(train_classifier(train, settings), test))
            columns = ([getattr(one, field) for one in results] for field in FIGURES.values())
            cells = (f"{statistics.mean(c):.3f} ± {statistics.stdev(c):.3f}" for c in columns)
            table.row(model, title, *cells)


def at_scale(pairs):
    """The whole command's peak memory, on distinct rows spliced from halves of real ones."""
    rng = np.random.default_rng(0)
    tails = [text[len(text) // 2 :] for text, label in pairs if not label]
    picks = zip(
        rng.integers(len(pairs), size=LARGE), rng.integers(len(tails), size=LARGE), strict=True
    )
    rows = [(pairs[i][0][: len(pairs[i][0]) // 2] + tails[j], pairs[i][1]) for i, j in picks]
    data = write_pairs(WORK / "jigsaw" / "large.jsonl", rows)
    command = [sys.executable, "-c", "from zhadv.cli.main import main; main()", "train", data]
    command += ["--model", "linear", "--unit", "word", "--sampler", "ssu"]
    started = time.perf_counter()
    subprocess.run([*command, "--out", WORK / "jigsaw" / "model"], check=True, capture_output=True)
    seconds = time.perf_counter() - started
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    table = Table("Command", "Rows", "Peak MB", "Seconds")
    table.row("train --model linear --unit word --sampler ssu", LARGE, round(megabytes), seconds)


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--models", nargs="*", default=MODELS)
    arguments.add_argument("--folds", type=int, default=5)
    arguments.add_argument("--skip-memory", action="store_true")
    options = arguments.parse_args()
    splits = ("train", "dev", "test") if options.split == "test" else ("train", "dev")
    pairs = [p for split in splits for p in read_pairs(split_file(options.data, "jigsaw", split))]
    # First, because a child's peak memory starts from this process's.
    if not options.skip_memory:
        at_scale(pairs)
    compare(Corpus(*zip(*pairs, strict=True)), options.models, options.folds)


if __name__ == "__main__":
    main()
