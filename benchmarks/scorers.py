"""The AEGP paper's comparisons: proto against other scorers, and its WMD against WordHandling."""

from functools import cache
from itertools import product
from statistics import fmean

import numpy as np
from common import WORK, Table, parser, split_file
from runs import attack
from victims import victim_folder

import zhadv
from zhadv.models.folder import load_classifier
from zhadv.plugins.scorers.attention import AttentionScorer

SCORERS = ("proto", "tfidf", "attention", "random")
RATES = (0.1, 0.2, 0.3)


def remembering(folder):
    """Right or wrong for each pair. No text is read twice, which matters with BERT."""
    model, labels = load_classifier(folder), {}

    def accuracy(pairs):
        new = list({text for text, _ in pairs} - labels.keys())
        labels.update(zip(new, np.array(model.labels)[model.predict(new).argmax(1)], strict=True))
        return 100 * fmean(labels[text] == label for text, label in pairs)

    return accuracy


def remember_attention():
    """A text's attention is the same at every unit, rate and seed, and is slow to work out."""
    read, known = AttentionScorer._attention, {}

    def remembered(scorer, text):
        if text not in known:
            known[text] = read(scorer, text)
        return known[text]

    AttentionScorer._attention = remembered


def compare(given):
    remember_attention()

    @cache
    def records(corpus, unit, scorer, rate, seed):
        settings = {"scorer": scorer, "unit": unit, "rate": rate, "seed": seed}
        return list(attack(given, corpus, given.rows, **settings).records())

    table = Table("Corpus", "Victim", "Clean", "Unit", "Rate", *SCORERS)
    for corpus, name in product(("thucnews", "waimai"), given.victims):
        accuracy = remembering(victim_folder(given.data, corpus, name))
        # BERT reads a few dozen rows a second.
        rates, seeds = (RATES[1:2], range(2)) if name == "bert" else (RATES, range(3))
        for unit, rate in product(("word", "char"), rates):
            cells = []
            for scorer in SCORERS:
                runs = [records(corpus, unit, scorer, rate, seed) for seed in seeds]
                left = [accuracy([(r["adversarial"], r["label"]) for r in run]) for run in runs]
                cells.append(f"{fmean(left):.1f} ± {np.std(left, ddof=1):.1f}")
            clean = accuracy([(r["text"], r["label"]) for r in runs[0]])
            table.row(corpus, name, clean, unit, str(rate), *cells)


def wmd(given):
    victim = victim_folder(given.data, "thucnews", "textcnn")
    methods = {"aegp": {}, "WordHandling": {"scorer": "deletion", "strategies": ("homophone",)}}
    table = Table("Method", "Rows edited", "Mean WMD", "Accuracy after, %")
    for name, settings in methods.items():
        run = attack(given, "thucnews", 2000, victim=victim, out=WORK / "wmd.jsonl", **settings)
        measured = zhadv.measure_wmd(run.path, train=split_file(given.data, "thucnews", "train"))
        after = 100 * run.summary["accuracy_after"]
        table.row(name, measured["rows"], f"{measured['mean']:.3f}", after)


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--parts", nargs="+", default=["compare", "wmd"])
    arguments.add_argument("--victims", nargs="+", default=["textcnn", "bert"])
    arguments.add_argument("--rows", type=int, default=400)
    given = arguments.parse_args()
    for part in given.parts:
        {"compare": compare, "wmd": wmd}[part](given)
