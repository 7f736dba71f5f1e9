"""Attacks as the benchmarks run them: surrogates and victims learn from opposite halves."""

from pathlib import Path

from common import PROTECT, half_file, sample_file

import zhadv

CORPORA = ("thucnews", "waimai", "cold", "fraud_sms")


def attack(given, corpus, rows, *, victim=None, trained=True, out=None, **settings):
    return zhadv.attack(
        sample_file(given.data, corpus, given.split, rows),
        zhadv.AttackSettings(protect=PROTECT.get(corpus, ()), **settings),
        victim=victim,
        train=half_file(given.data, corpus, "surrogate") if trained else False,
        out=out,
    )


def accuracy_drops(run, victims):
    """Points of accuracy that each victim loses."""
    summaries = zhadv.evaluate(run.path, victims)
    return [100 * (each["accuracy_before"] - each["accuracy_after"]) for each in summaries]


def attack_records(summary, folder):
    """The records of an audit's attacks on its first victim. Its further clean rows are not."""
    files = (Path(folder, run["file"]) for run in summary["victims"][0]["runs"])
    return [record for file in files for record in zhadv.RunFile(file).records()]
