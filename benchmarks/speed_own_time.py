"""Run as a script under any checkout of zhadv: one audit's CPU time, in and outside the victim."""

import json
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import zhadv
from zhadv.models.folder import load_classifier


class TimedVictim(zhadv.Victim):
    """A model folder that counts its texts and its own CPU time."""

    output = "probabilities"

    def __init__(self, folder):
        self._model = load_classifier(Path(folder), "cpu")
        self.labels = list(self._model.labels)
        self.texts, self.seconds = 0, 0.0

    def predict(self, texts):
        started = time.process_time()
        scores = self._model.predict(texts)
        self.texts += len(texts)
        self.seconds += time.process_time() - started
        return scores


def audited(rows, train, folder, rows_per_class):
    victim, started = TimedVictim(folder), time.process_time()
    with TemporaryDirectory() as out:
        settings = zhadv.AuditSettings(rows_per_class=int(rows_per_class))
        zhadv.audit(rows, victim, Path(out, "audit"), settings, train=train)
    own = time.process_time() - started - victim.seconds
    return {"queries": victim.texts, "own": own, "victim": victim.seconds}


if __name__ == "__main__":
    print(json.dumps(audited(*sys.argv[1:])))
