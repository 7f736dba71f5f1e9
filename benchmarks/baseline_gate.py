"""How often `audit --baseline` fails an unchanged model, and models that are ten points worse."""

import json
import random
import tempfile
from collections import Counter
from pathlib import Path
from statistics import fmean

from common import PROTECT, Table, half_file, parser, read_pairs, sample_file
from victims import SETTINGS, victim_folder

import zhadv

DROP = 0.10
QUICK = {
    "recipes": ("aegp",),
    "strategies": ("pinyin", "homophone", "split", "noise"),
    "rates": (0.15,),
}


def right(victim, rows):
    answers = zhadv.predict([text for text, _ in rows], victim)
    scores = [answer["scores"] for answer in answers]
    return [max(each, key=each.get) == label for each, (_, label) in zip(scores, rows, strict=True)]


def mislabelled(train, dev, model, folder):
    """A model trained on wrong labels, with the share that costs ten points of dev accuracy."""
    wanted, low, high = fmean(right(model, dev)) - DROP, 0.0, 1.0
    classes = sorted({label for _, label in train})
    for step in range(6):
        rng, share, out = random.Random(0), (low + high) / 2, folder / f"mislabelled-{step}"
        draws = [(rng.random(), rng.choice(classes)) for _ in train]
        rows = [(t, new if u < share else c) for (t, c), (u, new) in zip(train, draws, strict=True)]
        if not out.exists():
            zhadv.train(rows, out, SETTINGS["linear"])
        low, high = (share, high) if fmean(right(out, dev)) > wanted else (low, share)
    return out


def stricter(dev, model):
    """The same weights, with a threshold that costs the rarest class ten points of dev recall."""
    label = Counter(label for _, label in dev).most_common()[-1][0]
    own = [row for row in dev if row[1] == label]
    scores = [answer["scores"][label] for answer in zhadv.predict([t for t, _ in own], model)]
    kept = round((fmean(right(model, own)) - DROP) * len(own))
    return zhadv.VictimSpec(model, thresholds={label: sorted(scores)[-kept]})


def measure(given, folder):
    corpus = given.corpus
    model, dev = victim_folder(given.data, corpus, "linear"), (given.data, corpus, "dev", 1000)
    dev, train = read_pairs(sample_file(*dev)), read_pairs(half_file(given.data, corpus, "victim"))
    victims = {
        "Unchanged": model,
        "Trained on wrong labels": mislabelled(train, dev, model, folder),
    }
    if not given.fpr:  # which would choose the threshold again
        victims["One class's threshold raised"] = stricter(dev, model)
    options = {name: getattr(given, name) for name in ("survivor_budget", "only_label", "fpr")}
    options |= QUICK if given.quick else {}

    def audited(name, victims, seed, baseline=None):
        out = folder / name
        if not (out / "summary.json").exists():
            zhadv.audit(
                sample_file(given.data, corpus, given.split, 1000),
                victims,
                out,
                zhadv.AuditSettings(seed=seed, protect=PROTECT.get(corpus, ()), **options),
                train=not given.quick and half_file(given.data, corpus, "surrogate"),
                baseline=baseline and folder / baseline,
                lang=None,
                resume=True,
            )
        return json.loads((out / "summary.json").read_bytes())["victims"]

    results = []
    for rerun in range(given.reruns):
        # Several baselines, so that the result does not rest on one sample of rows.
        seed = rerun % given.baselines
        audited(baseline := f"baseline-{seed}", model, seed)
        results.append(audited(f"rerun-{rerun}", list(victims.values()), 100 + rerun, baseline))
    table = Table(
        *("Model", "Failed", "Change in clean recall", "Under attack", "Worst class, clean"),
        "Median p",
    )
    # A single gated class has no pooled figure.
    gated = given.only_label[0] if len(given.only_label) == 1 else None
    for name, reruns in zip(victims, zip(*results, strict=True), strict=True):
        failed = f"{sum(not each['passed'] for each in reruns)} of {len(reruns)}"
        tests = [each["baseline"]["changes"] for each in reruns]
        moves = [
            fmean(min(move(c) for c in changes if wanted(c)) for changes in tests)
            for wanted in (
                lambda c: c["label"] == gated and c["measure"] == "clean",
                lambda c: c["label"] == gated and c["measure"] == "attacked",
                lambda c: c["measure"] == "clean",
            )
        ]
        p_values = sorted(min(c["p_value"] for c in changes) for changes in tests)
        table.row(name, failed, *moves, f"{p_values[len(tests) // 2]:.2g}")


def move(change):
    return 100 * (change["after"] - change["before"])


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--corpus", default="waimai")
    arguments.add_argument("--reruns", type=int, default=20)
    arguments.add_argument("--baselines", type=int, default=4)
    arguments.add_argument("--survivor-budget", type=int)
    arguments.add_argument("--only-label", action="append", default=[])
    arguments.add_argument("--fpr", type=float)
    arguments.add_argument(
        "--quick", action="store_true", help="a few blind attacks, no surrogates"
    )
    arguments.add_argument("--keep", type=Path, help="a folder that keeps the audits")
    given = arguments.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(given, Path(given.keep or scratch))


if __name__ == "__main__":
    main()
