"""PEAGCNN against its six baselines, and without its position encoding."""

import statistics
import time

from common import Table, parser, split_file

from zhadv.core.train_settings import TrainSettings
from zhadv.data.dataset import open_dataset
from zhadv.models.classifiers.quality import measure_quality
from zhadv.models.classifiers.training import train_classifier

BASELINES = ("textcnn", "bigru", "bilstm", "bigru-att", "bilstm-att", "rcnn")
# Enough to stop early on; all 10,000 of THUCNews's would cost as much as an epoch.
DEV_ROWS = 2000


def variants(unit):
    reading = {"unit": unit, "spelled": unit == "word"}
    yield "peagcnn", {"model": "peagcnn", **reading}
    yield "peagcnn, no position", {"model": "peagcnn", "position": False, **reading}
    for model in BASELINES:
        yield model, {"model": model, **reading}
    yield "linear, characters", {"model": "linear"}


def summary(values):
    if len(values) == 1:
        return f"{values[0]:.4f}"
    return f"{statistics.mean(values):.4f} ({min(values):.4f} to {max(values):.4f})"


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--corpora", nargs="+", default=["thucnews", "fraud_sms"])
    arguments.add_argument("--unit", default="word", choices=["word", "char"])
    arguments.add_argument("--seeds", type=int, default=1)
    arguments.add_argument("--models", nargs="+", default=["peagcnn", *BASELINES, "linear"])
    options = arguments.parse_args()

    table = Table("Corpus", "Model", "Accuracy, mean (range)", "Macro-F1", "CPU seconds a fit")
    for name in options.corpora:
        train, dev, test = (
            open_dataset(split_file(options.data, name, split)).corpus()
            for split in ("train", "dev", options.split)
        )
        dev = dev.subset(range(0, len(dev), max(1, len(dev) // DEV_ROWS)))
        for title, settings in variants(options.unit):
            if settings["model"] not in options.models:
                continue
            results, seconds = [], 0.0
            for seed in range(options.seeds):
                started = time.process_time()
                model = train_classifier(train, TrainSettings(seed=seed, **settings), dev)
                seconds += time.process_time() - started
                results.append(measure_quality(model, test))
            accuracy = summary([result.accuracy for result in results])
            f1 = statistics.mean(result.macro_f1 for result in results)
            table.row(name, title, accuracy, f"{f1:.4f}", seconds / options.seeds)


if __name__ == "__main__":
    main()
