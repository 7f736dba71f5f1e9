"""The options that describe a classifier, for the commands that train one."""

from functools import partial
from pathlib import Path

import click

from zhadv.cli.options import option_group, setting
from zhadv.core.train_settings import MODELS, SAMPLERS, TRAIN_VECTORS, TrainSettings

_setting = partial(setting, TrainSettings)

#: Gives the command `settings: TrainSettings`.
train_settings = option_group(
    "settings",
    TrainSettings,
    [
        _setting("--model", click.Choice(MODELS), "The kind of classifier."),
        _setting(
            "--unit", click.Choice(["char", "word"]), "The input unit. BERT has its own tokens."
        ),
        _setting("--spelled", bool, "Let a word network see each word's characters.", is_flag=True),
        _setting(
            "--vectors",
            str,
            f"A word2vec file to start from, or '{TRAIN_VECTORS}' to learn vectors from DATA.",
            metavar="FILE",
        ),
        _setting("--sampler", click.Choice(SAMPLERS), "How to balance the training rows."),
        _setting("--keep", float, "The share of the largest class that ssu and random keep."),
        _setting("--holdout", float, "Without --dev, the share of DATA to set aside as dev rows."),
        _setting("--epochs", int, "The maximum epochs (30; BERT 3), or XGBoost's rounds (100)."),
        _setting("--patience", int, "Stop after this many epochs with no gain on the dev rows."),
        _setting("--batch-size", int, "Rows per step. By default it grows with the data."),
        _setting("--learning-rate", float, "By default 0.003; BERT 0.0001; XGBoost 0.3."),
        _setting("--label-smoothing", float, "For networks. By default 0; 0.2 in harden."),
        _setting("--max-length", int, "Tokens of a text that networks learn from and BERT reads."),
        _setting("--dimensions", int, "The size of an embedding."),
        _setting(
            "--hidden", int, "Filters for each width, and recurrent units for each direction."
        ),
        click.option(
            "--position/--no-position", default=True, help="Use PEAGCNN's position encoding."
        ),
        _setting("--pretrained", str, "The Hugging Face encoder to fine-tune.", metavar="NAME"),
        _setting("--layers", int, "How many of BERT's top layers to fine-tune."),
        _setting("--seed", int, "The same seed gives the same model."),
    ],
)

out_folder = click.option(
    "--out",
    type=Path,
    required=True,
    metavar="DIR",
    help="The model folder to write. An older model there is replaced.",
)
dev_file = click.option(
    "--dev",
    type=Path,
    metavar="FILE",
    help="Labelled rows for early stopping and for measuring.",
)
