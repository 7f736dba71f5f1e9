"""How memory grows with rows, time with the length of a text, and speed with workers."""

import json
import time
from itertools import cycle, islice

from common import WORK, Table, half_file, parser, shuffled, write_pairs
from speed_features import write_words
from speed_jobs import WORDS
from timing import run_zhadv
from victims import victim_folder

import zhadv
from zhadv.models.folder import load_classifier
from zhadv.plugins.assembly import load_recipe
from zhadv.plugins.recipes import RECIPES

OUT = WORK / "scaling" / "out.jsonl"
# Characters in one text. The first size fills the caches, and the second shows the start-up.
SIZES = (10, 10, 9000, 90_000)
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def titles(given, rows):
    """Distinct rows, so that no cache can stand in for the work."""
    pairs = islice(cycle(shuffled(given.data, "thucnews", "train")), rows)
    numbered = ((f"{text} {number // 30_000}", label) for number, (text, label) in enumerate(pairs))
    return write_pairs(OUT.with_name(f"titles-{rows}.jsonl"), numbered)


def streaming_commands(given, corpus):
    """Each one's options."""
    train = half_file(given.data, corpus, "surrogate")
    write_words(train)
    return {
        "attack": ["--train", train],
        "augment": ["--variants", 1],
        "restore": ["--train", train],
        "match": ["--train", train, "--words", WORDS],
        "predict": ["--victim", victim_folder(given.data, corpus, "linear")],
    }


def memory(given):
    files = [titles(given, rows) for rows in (1, 50_000, 500_000)]
    table = Table("Command", "50,000 rows, MB", "500,000 rows, MB", "Ratio")
    for name, options in streaming_commands(given, "thucnews").items():
        _, small, large = (run_zhadv(name, f, *options, "--out", OUT).megabytes for f in files)
        table.row(name, small, large, f"{large / small:.2f}")


def workers(given):
    options = ["--train", half_file(given.data, "thucnews", "surrogate"), "--out", OUT]
    run_zhadv("attack", titles(given, 1), *options)
    data, seconds, written = titles(given, 100_000), [], []
    for count in (1, 2):
        seconds.append(
            run_zhadv("attack", data, *options, "--workers", count, **ONE_THREAD).seconds
        )
        written.append(OUT.read_bytes())
    table = Table("Rows", "One worker, s", "Two workers, s", "Ratio", "Same records")
    table.row(100_000, *seconds, f"{seconds[0] / seconds[1]:.2f}", written[0] == written[1])


class Timed(zhadv.Victim):
    """Keeps the time that is spent inside a victim."""

    def __init__(self, folder):
        self.model = load_classifier(folder)
        self.labels, self.batch_size, self.seconds = self.model.labels, self.model.batch_size, 0.0

    def predict(self, texts):
        started = time.perf_counter()
        answers = self.model.predict(texts)
        self.seconds += time.perf_counter() - started
        return answers


def length(given):
    """One long negative review, which the victim is sure of, so that no search ends early."""
    text = "".join(t for t, label in shuffled(given.data, "waimai", given.split) if label == "0")
    train = half_file(given.data, "waimai", "surrogate")
    table = Table("Recipe", "500 characters, s", "5,000 characters, s", "Ratio", "Queries")
    for recipe in given.recipes:
        own, queries = [], []
        # The first size only fills the caches. A backward pass counts as the search's own time.
        for size in (50, 500, 5000):
            victim = Timed(victim_folder(given.data, "waimai", "linear"))
            asked = victim
            if load_recipe(recipe).needs_gradients:
                asked = victim_folder(given.data, "waimai", "textcnn")
            settings = zhadv.AttackSettings(recipe)
            run = zhadv.attack([(text[:size], "0")], settings, victim=asked, train=train)
            own.append(run.meta["seconds"]["attack"] - victim.seconds)
            queries.append(next(run.records())["queries"])
        table.row(recipe, *(f"{s:.2f}" for s in own[1:]), own[2] / own[1], json.dumps(queries[1:]))


def long_text(given):
    """The commands that stream rows, on one text of hotel reviews, less their start-up."""
    text = "".join(text for text, _ in shuffled(given.data, "hotel", given.split))
    table = Table("Command", "9,000 characters, s", "90,000 characters, s", "Ratio", "Peak MB")
    for name, options in streaming_commands(given, "hotel").items():
        files = (write_pairs(OUT.with_name("long.jsonl"), [(text[:size], "0")]) for size in SIZES)
        _, start, short, long = (run_zhadv(name, f, *options, "--out", OUT) for f in files)
        spent = [max(cost.seconds - start.seconds, 0.01) for cost in (short, long)]
        table.row(name, *(f"{s:.2f}" for s in spent), spent[1] / spent[0], long.megabytes)


def inside_bert(given):
    victim = Timed(victim_folder(given.data, "thucnews", "bert"))
    run = zhadv.attack(
        shuffled(given.data, "thucnews", given.split)[:60],
        zhadv.AttackSettings("query", unit="char", rate=0.25),
        victim=victim,
        train=half_file(given.data, "thucnews", "surrogate"),
    )
    total = run.meta["seconds"]["attack"]
    table = Table("query against BERT, s", "Inside the victim, %", "Success, %")
    table.row(total, 100 * victim.seconds / total, 100 * run.summary["success_rate"])


PARTS = {
    "memory": memory,
    "workers": workers,
    "length": length,
    "long-text": long_text,
    "inside-bert": inside_bert,
}

if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    searches = [name for name in RECIPES if name != "padding"]  # which edits only the two ends
    arguments.add_argument("--recipes", nargs="+", default=searches, help="for length")
    given = arguments.parse_args()
    for part in given.parts:
        PARTS[part](given)
