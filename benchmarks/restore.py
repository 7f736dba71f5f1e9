"""What `restore` recovers, what it changes in clean text, and its speed beside jieba's."""

import csv
import logging
import random
import tempfile
import time
import unicodedata
from collections import Counter, defaultdict
from difflib import SequenceMatcher
from functools import cache

import jieba
import opencc
from common import Table, parser, sample_file, shuffled, split_file

from zhadv.api.attacking import attack
from zhadv.api.restoring import open_restorer
from zhadv.core.edits import Edit, apply_edits
from zhadv.core.settings import AttackSettings
from zhadv.core.text import is_han

CORPORA = ("thucnews", "waimai", "hotel", "cold")
SIMPLIFIER = opencc.OpenCC("t2s")
#: Messages share a template if they share this much of the shorter one's Han trigrams.
SAME_TEMPLATE = 0.5


def baseline(texts):
    return [SIMPLIFIER.convert(unicodedata.normalize("NFKC", text)) for text in texts]


def restoring(restorer):
    return lambda texts: list(map(apply_edits, texts, restorer.restore(texts)))


def opcodes(wanted, got):
    return SequenceMatcher(None, wanted, got, autojunk=False).get_opcodes()


def aligned(wanted, got):
    """The offsets of `wanted` that `got` has right, and those before which it has extra text."""
    right, extra = set(), set()
    for tag, start, end, other_start, other_end in opcodes(wanted, got):
        if tag == "equal":
            right.update(range(start, end))
        elif other_end - other_start > end - start:
            extra.update(range(start, end + 1))
    return right, extra


def recovery(records, restored):
    """By strategy, the share of disguised characters recovered; an inserted symbol counts as one.

    Under "spoilt" is the share of the other characters that came out wrong.
    """
    disguised, recovered = Counter(), Counter()
    for record, text in zip(records, restored, strict=True):
        # Synonyms are not disguises, so the text to get back is the original with them in it.
        original, edits = record["text"], [Edit(**edit) for edit in record["edits"]]
        synonyms = [edit for edit in edits if edit.strategy == "synonym"]
        wanted = apply_edits(original, synonyms)
        right, extra = aligned(wanted, text)
        untouched = set(range(len(wanted)))
        shift = 0
        for start, end, new, strategy in edits:
            if strategy == "synonym":
                shift += len(new) - (end - start)
                continue
            untouched -= set(range(start + shift, end + shift))
            same_length = len(new) == end - start
            found = [
                at + shift in right
                for at in range(start, end)
                if not (same_length and original[at] == new[at - start])
            ] or [start + shift not in extra]
            if strategy == "swap":  # one of the two aligns even if nothing is done
                found = [all(found)] * len(found)
            for name in (strategy, "all"):
                disguised[name] += len(found)
                recovered[name] += sum(found)
        disguised["spoilt"] += len(untouched)
        recovered["spoilt"] += len(untouched - right)
    return {name: 100 * recovered[name] / count for name, count in disguised.items()}


def changed_share(texts, restored):
    changed = sum(
        max(end - start, other_end - other_start)
        for text, result in zip(texts, restored, strict=True)
        if text != result
        for tag, start, end, other_start, other_end in opcodes(text, result)
        if tag != "equal"
    )
    return 100 * changed / sum(map(len, texts))


def template_halves(pairs):
    """Two halves such that no message in one shares a template with any in the other."""
    han = ["".join(filter(is_han, intended)) for _, intended in pairs]
    grams = [{text[i : i + 3] for i in range(max(len(text) - 2, 1))} for text in han]
    parent = list(range(len(pairs)))

    def root(index):
        while parent[index] != index:
            parent[index] = index = parent[parent[index]]
        return index

    holders = defaultdict(list)
    for index, own in enumerate(grams):
        for other, shared in Counter(o for gram in own for o in holders[gram]).items():
            # A few characters are a stock phrase, not a template, unless they are all there is.
            shorter = min(len(own), len(grams[other]))
            if own == grams[other] or shared >= max(SAME_TEMPLATE * shorter, 8):
                parent[root(other)] = root(index)
        for gram in own:
            holders[gram].append(index)
    groups = defaultdict(list)
    for index, pair in enumerate(pairs):
        groups[root(index)].append(pair)
    templates = list(groups.values())
    random.Random(0).shuffle(templates)
    halves = [], []
    for template in sorted(templates, key=len, reverse=True):
        min(halves, key=len).extend(template)
    return halves


def substitution_recovery(pairs, restored):
    """The shares of substituted Han characters put right, and of untouched ones spoilt."""
    substituted = recovered = untouched = spoilt = 0
    for (written, intended), text in zip(pairs, restored, strict=True):
        right, _ = aligned(intended, text)
        # The intended side folds punctuation and drops spaces, which must not upset the alignment.
        places = [at for at, char in enumerate(intended) if char.isalnum()]
        letters = ["".join(filter(str.isalnum, side)) for side in (intended, written)]
        for tag, start, end, other_start, other_end in opcodes(*letters):
            found = [at in right for at in places[start:end] if is_han(intended[at])]
            if tag == "equal":
                untouched += len(found)
                spoilt += found.count(False)
            elif tag == "replace" and end - start == other_end - other_start:
                substituted += len(found)
                recovered += sum(found)
    return substituted, 100 * recovered / substituted, 100 * spoilt / untouched


def evasion_halves(data, split):
    """The half to learn from, and the half to measure on. `dev` stays inside the former."""
    with (data / "real_variants" / "evasion.csv").open(encoding="utf-8", newline="") as file:
        halves = template_halves(list(csv.reader(file))[1:])
    return halves if split == "test" else template_halves(halves[0])


def speed(work, texts):
    """Thousands of characters a second, at the best of three runs."""
    seconds = []
    for _ in range(3):
        started = time.perf_counter()
        work(texts)
        seconds.append(time.perf_counter() - started)
    return sum(map(len, texts)) / min(seconds) / 1000


def main():
    arguments = parser(__doc__)
    parts = ["aegp", "evasion", "clean", "speed"]
    arguments.add_argument("--parts", nargs="+", choices=parts, default=parts)
    arguments.add_argument("--corpora", nargs="+", default=CORPORA)
    arguments.add_argument("--rows", type=int, default=1000, help="rows to disguise")
    arguments.add_argument("--clean-rows", type=int, help="clean rows to read (default: all)")
    arguments.add_argument("--masked-lm", help="also measure with this model")
    options = arguments.parse_args()
    data, split = options.data, options.split

    def methods(train):
        yield "opencc + NFKC", baseline
        yield "restore", restoring(open_restorer())
        yield "restore --train", restoring(open_restorer(train))
        if options.masked_lm:
            yield "restore --masked-lm", restoring(open_restorer(masked_lm=options.masked_lm))
            both = open_restorer(train, masked_lm=options.masked_lm)
            yield "restore --train --masked-lm", restoring(both)

    @cache
    def disguised(corpus):
        sample = sample_file(data, corpus, split, options.rows)
        train = split_file(data, corpus, "train")
        return list(attack(sample, AttackSettings(recipe="aegp"), train=train).records())

    def clean(corpus):
        return [text for text, _ in shuffled(data, corpus, split)[: options.clean_rows]]

    if "aegp" in options.parts:
        kinds = ["all", "pinyin", "split", "radical", "shape", "homophone", "dialect"]
        kinds += ["noise", "swap", "traditional", "martian", "spoilt"]
        table = Table("Recovered, %", "Method", *kinds)
        for corpus in options.corpora:
            records = disguised(corpus)
            for name, method in methods(split_file(data, corpus, "train")):
                found = recovery(records, method([record["adversarial"] for record in records]))
                table.row(corpus, name, *(found.get(kind, "") for kind in kinds))
    if "evasion" in options.parts:
        learnt, measured = evasion_halves(data, split)
        table = Table("Real evasion", "Substituted", "Recovered, %", "Others spoilt, %")
        for name, method in methods([intended for _, intended in learnt]):
            restored = method([written for written, _ in measured])
            table.row(name, *substitution_recovery(measured, restored))
    if "clean" in options.parts:
        table = Table("Clean text", "Method", "Characters changed, %", "Rows changed, %")
        for corpus in options.corpora:
            texts = clean(corpus)
            for name, method in methods(split_file(data, corpus, "train")):
                restored = method(texts)
                rows = 100 * sum(map(str.__ne__, texts, restored)) / len(texts)
                table.row(corpus, name, f"{changed_share(texts, restored):.2f}", rows)
    if "speed" in options.parts:
        jieba.setLogLevel(logging.WARNING)
        with tempfile.TemporaryDirectory() as jieba.dt.tmp_dir:
            jieba.initialize()
        table = Table("Thousand characters a second", "Text", "jieba", "restore --train", "Ratio")
        for corpus in options.corpora:
            method = restoring(open_restorer(split_file(data, corpus, "train")))
            attacked = [record["adversarial"] for record in disguised(corpus)]
            for name, texts in (("clean", clean(corpus)), ("disguised", attacked)):
                theirs = speed(lambda texts: [jieba.lcut(text) for text in texts], texts)
                ours = speed(method, texts)
                table.row(corpus, name, theirs, ours, f"{ours / theirs:.2f}")


if __name__ == "__main__":
    main()
