"""Runs in the peers' environment: feeds rows to a peer, and counts and times it from outside."""

import json
import sys
import time
from pathlib import Path

import numpy as np
from edit_cap import EditCap

JOB = json.loads(sys.argv[1])


class CountedVictim:
    """The model folder, loaded by zhadv's own code. `asked` holds the current row's texts."""

    def __init__(self):
        from zhadv.models.folder import load_classifier

        self.model = load_classifier(Path(JOB["victim"]), "cpu")
        self.labels = list(self.model.labels)
        self.asked = set()

    def __call__(self, texts):
        self.asked.update(texts)
        return np.asarray(self.model.predict(list(texts)))


class TimedCap(EditCap):
    """The cap is this benchmark's rule, so the time spent checking it is not the peer's."""

    spent = np.zeros(2)

    def allows(self, adversarial):
        started = _clocks()
        allowed = super().allows(adversarial)
        TimedCap.spent += _clocks() - started
        return allowed


def _clocks():
    return np.array([time.time(), time.process_time()])


def run_rows(handle):
    """Write `handle(row)` for each row, with the seconds before the first and over all."""
    lines = Path(JOB["rows"]).read_text(encoding="utf-8").split("\n")
    rows = [json.loads(line) for line in lines if line]
    ready = _clocks()
    results = [handle(row) for row in rows]
    seconds, cpu_seconds = _clocks() - ready - TimedCap.spent
    times = {
        "startup_seconds": ready[0] - JOB["started"],
        "startup_cpu_seconds": ready[1],
        "seconds": seconds,
        "cpu_seconds": cpu_seconds,
    }
    Path(JOB["out"]).write_text(json.dumps({"rows": results, **times}), encoding="utf-8")


def run_attack(victim, attack):
    """`attack(cap, label_index)` gives its last text, for a row that the victim gets right."""

    def handle(row):
        text, label = row["text"], victim.labels.index(row["label"])
        victim.asked.clear()
        adversarial = text
        if victim([text])[0].argmax() == label:
            adversarial = attack(TimedCap(text, JOB["rate"], JOB["protect"]), label)
        return {**row, "adversarial": adversarial, "queries": len(victim.asked)}

    run_rows(handle)
