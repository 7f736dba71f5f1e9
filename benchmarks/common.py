"""What the benchmarks share: the corpora, their halves, and printing results."""

import argparse
import json
import random
from pathlib import Path

from zhadv.data.dataset import open_dataset

WORK = Path(__file__).parent / "work"
# The publisher's placeholders in fraud_sms, which an attack must leave alone.
PROTECT = {"fraud_sms": ("[A-Z]{3,}",)}


def parser(description):
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("data", type=Path, help="folder that holds the corpora")
    arguments.add_argument("--split", default="test", choices=["dev", "test"])
    return arguments


def split_file(data, corpus, split):
    return next((data / corpus).glob(f"{split}.*"))


def read_pairs(path):
    return [(row.text, row.label) for row in open_dataset(path).rows()]


def write_pairs(path, pairs):
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = (json.dumps({"text": t, "label": label}, ensure_ascii=False) for t, label in pairs)
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def shuffled(data, corpus, split):
    pairs = read_pairs(split_file(data, corpus, split))
    random.Random(0).shuffle(pairs)
    return pairs


def sample_file(data, corpus, split, rows):
    """The first rows of the shuffled split."""
    path = WORK / corpus / f"{split}-{rows}.jsonl"
    return path if path.exists() else write_pairs(path, shuffled(data, corpus, split)[:rows])


def half_file(data, corpus, role):
    """The half of the training split that the "victim" or the "surrogate" learns from."""
    path = WORK / corpus / f"{role}-half.jsonl"
    start = ["victim", "surrogate"].index(role)
    return path if path.exists() else write_pairs(path, shuffled(data, corpus, "train")[start::2])


class Table:
    """Prints a Markdown table a row at a time, so that a long run shows what it has."""

    #: A file that every table is also added to.
    copy_to = None

    def __init__(self, *columns):
        self._print("")
        self.row(*columns)
        self._print("|" + "---|" * len(columns))

    def row(self, *cells):
        shown = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells)
        self._print("| " + " | ".join(shown) + " |")

    def _print(self, line):
        print(line, flush=True)
        if self.copy_to:
            with self.copy_to.open("a", encoding="utf-8") as file:
                print(line, file=file)
