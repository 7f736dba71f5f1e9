"""How many disguised words `zhadv match` finds, and how many clean rows it newly hits.

    python benchmarks/match.py DATA [--split dev] [--parts spam peers c2tu long]

An occurrence is a listed word that a row's plain side holds and its written side does not. A clean
row is newly hit if a word is reported in it that an exact match does not find there.
"""

import csv
from collections import Counter

import numpy as np
from common import Table, parser, shuffled
from filters import FILTERS
from match_speed import lexicon_sample
from restore_measures import evasion_halves

import zhadv
from zhadv.core.edits import apply_edits
from zhadv.core.text import is_han, segment

LISTED = 60
CLEAN = {"thucnews": 2200, "waimai": 1000, "hotel": 800}
TRAIN = {"thucnews": 10_000, "waimai": 5000, "hotel": 2000}
THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.99)
#: In percent of the clean rows.
ALLOWED_HITS = 0.5


def most_disguised(pairs):
    """The words that are most often on the plain side of a row and not on its written side."""
    counts = Counter(
        word
        for written, plain in pairs
        for word in segment(plain)
        if len(word) > 1 and all(map(is_han, word)) and word not in written
    )
    return [word for word, _ in counts.most_common(LISTED)]


class Trial:
    """`pairs` are (written, plain)."""

    def __init__(self, words, pairs, clean):
        self.words, self.pairs, self.clean = words, pairs, clean
        self.texts = [written for written, _ in pairs] + clean

    def scores(self, found):
        """From {word: score} for each text: the score of each occurrence, and of each clean row."""
        occurrences = [
            scores.get(word, 0)
            for (written, plain), scores in zip(self.pairs, found, strict=False)
            for word in self.words
            if word in plain and word not in written
        ]
        hits = [
            max((score for word, score in scores.items() if word not in text), default=0)
            for text, scores in zip(self.clean, found[len(self.pairs) :], strict=True)
        ]
        return np.array(occurrences), np.array(hits)

    def of_matcher(self, more_words=(), **options):
        matcher = zhadv.open_matcher([*self.words, *more_words], threshold=0.01, **options)
        ranked = (sorted(found, key=lambda each: each.score) for found in matcher.find(self.texts))
        return self.scores([{each.word: each.score for each in found} for found in ranked])

    def of_filter(self, find):
        return self.scores([dict.fromkeys(found, 1) for found in find(self.words, self.texts)])


def at_threshold(scores, threshold):
    found, hit = (100 * np.mean(each >= threshold) for each in scores)
    return f"{found:.1f}", f"{hit:.2f}"


def found_at(scores, hits):
    """The most that any threshold finds with no more than this many clean rows hit."""
    return 100 * np.mean(scores[0] > np.sort(scores[1])[::-1][hits])


def curves(title, by_name):
    table = Table(title, *(f"{name}: {what}, %" for name in by_name for what in ("found", "hit")))
    for threshold in THRESHOLDS:
        table.row(
            str(threshold), *(c for s in by_name.values() for c in at_threshold(s, threshold))
        )
    hits = int(ALLOWED_HITS / 100 * len(next(iter(by_name.values()))[1]))
    table.row(
        "Best", *(c for s in by_name.values() for c in (found_at(s, hits), f"≤{ALLOWED_HITS}"))
    )


def restored_first(words, texts):
    edits = zhadv.open_restorer(words=words).restore(texts)
    return [{w for w in words if w in text} for text in map(apply_edits, texts, edits)]


def peers(trial, own):
    table = Table("Filter", "Missed, %", "Clean rows hit", "`match` misses, % at no more hits")
    for name, find in (FILTERS | {"`restore --words`, then exact": restored_first}).items():
        if name.startswith("pinyin-match") and len(trial.words) > LISTED:
            continue  # it scans each text once for each word, which takes many minutes
        found, hit = trial.of_filter(find)
        table.row(name, 100 - 100 * found.mean(), hit.sum(), 100 - found_at(own, hit.sum()))


def main():
    arguments = parser(__doc__)
    parts = ["spam", "peers", "c2tu", "long"]
    arguments.add_argument("--parts", nargs="+", choices=parts, default=parts)
    options = arguments.parse_args()
    data, split = options.data, options.split

    def texts(counts, split):
        return [t for name, rows in counts.items() for t, _ in shuffled(data, name, split)[:rows]]

    clean = texts(CLEAN, split)
    if {"spam", "peers", "long"} & set(options.parts):
        learnt, measured = evasion_halves(data, split)
        trial = Trial(most_disguised(measured), measured, clean)
        own = trial.of_matcher()
        print(f"Spam: {len(measured)} rows, {len(own[0])} occurrences, {len(clean)} clean rows.")
    if "spam" in options.parts:
        taught = trial.of_matcher(pairs=[(plain, written) for written, plain in learnt])
        trained = trial.of_matcher(train=texts(TRAIN, "train"))
        curves("Threshold", {"Alone": own, "`--train`": trained, "`--pairs`": taught})
    if "peers" in options.parts:
        peers(trial, own)
    if "long" in options.parts:
        table = Table("Other words in the list", "Found, %", "Clean rows hit by any word, %")
        for count in (0, 500, 5000, 50_000):
            table.row(count, *at_threshold(trial.of_matcher(lexicon_sample(count)), 0.5))
    if "c2tu" in options.parts:
        with (data / "toxicn" / f"c2tu_{split}.csv").open(encoding="utf-8", newline="") as file:
            pairs = [(row["disguised"], row["text"]) for row in csv.DictReader(file)]
        words = (data / "toxicn" / "c2tu_words.txt").read_text("utf-8").split()
        trial = Trial([*dict.fromkeys(words)], pairs, clean)
        own, train = trial.of_matcher(), texts(TRAIN | {"toxicn": None}, "train")
        print(f"\nC2TU: {len(trial.words)} words, {len(own[0])} occurrences.")
        curves("Threshold", {"Alone": own, "`--train`": trial.of_matcher(train=train)})
        peers(trial, own)


if __name__ == "__main__":
    main()
