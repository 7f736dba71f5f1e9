"""How strong transfer and query are, beside aegp and the peers on the same rows and victim."""

from itertools import chain
from statistics import fmean

from common import PROTECT, WORK, Table, parser, sample_file
from peers import ATTACKS, run_peer
from peers.edit_cap import EditCap, cost
from runs import CORPORA, accuracy_drops, attack
from victims import victim_folder

import zhadv

QUERY = {"recipe": "query", "unit": "char", "rate": 0.25}
QUERY_ROWS = 200
# textfooler breaks few rows, so it needs more of them for a steady figure.
TEXTFOOLER_ROWS = 600


def blind(given):
    table = Table("Corpus", "Victim", "aegp, points lost", "transfer, points lost", "Ratio")
    totals = []
    for corpus in given.corpora:
        names = ["textcnn", "bigru", "linear", *["bert"] * (corpus in ("thucnews", "waimai"))]
        victims = [victim_folder(given.data, corpus, name) for name in names]
        settings = {"unit": "char", "rate": 0.15, "out": WORK / "blind.jsonl"}
        drops = [
            accuracy_drops(attack(given, corpus, 1000, recipe=recipe, **settings), victims)
            for recipe in ("aegp", "transfer")
        ]
        for name, weak, strong in zip(names, *drops, strict=True):
            table.row(corpus, name, weak, strong, strong / weak if weak > 0 else "n/a")
            totals.append((weak, strong))
    weak, strong = map(fmean, zip(*totals, strict=True))
    table.row("Mean", "", weak, strong, strong / weak)


def figures(rows):
    attacked = [row for row in rows if row["status"] != "skipped"]
    wins = 100 * fmean(row["status"] == "success" for row in attacked)
    return len(attacked), wins, fmean(row["queries"] for row in attacked)


def recount(row, protect):
    """Hold our edits to the cap that the peers get, without trusting the record's own count."""
    cap = EditCap(row["text"], QUERY["rate"], protect)
    spans = [(edit["start"], edit["end"]) for edit in row["edits"]]
    assert cost(spans) <= cap.limit and not any(cap.protects(*span) for span in spans), row


def query(given):
    table = Table("Corpus", "Attack", "Rows", "Success, %", "Mean queries")
    for corpus in given.corpora:
        victim, protect = victim_folder(given.data, corpus, "linear"), PROTECT.get(corpus, ())
        labels_only = zhadv.VictimSpec(str(victim), output="labels")
        ours = {
            "query": {"victim": victim},
            "query --query-budget 20": {"victim": victim, "query_budget": 20},
            "query --no-train": {"victim": victim, "trained": False},
            "query, labels only, 100": {"victim": labels_only, "query_budget": 100},
        }
        results = {
            name: list(attack(given, corpus, QUERY_ROWS, **QUERY, **options).records())
            for name, options in ours.items()
        }
        for row in chain(*results.values()):
            recount(row, protect)
        rows = sample_file(given.data, corpus, given.split, QUERY_ROWS)
        results |= {n: run_peer(n, rows, victim, QUERY["rate"], protect).rows for n in given.peers}
        for name, found in results.items():
            table.row(corpus, name, *figures(found))
        for name, found in results.items() if corpus == "cold" else ():
            table.row("cold, offensive", name, *figures([r for r in found if r["label"] == "1"]))


def textfooler(given):
    """Without `--vectors`. The successes are saved, because some change the meaning."""
    settings = {**QUERY, "recipe": "textfooler", "unit": "word"}
    victim = victim_folder(given.data, "thucnews", "linear")
    rows = list(attack(given, "thucnews", TEXTFOOLER_ROWS, victim=victim, **settings).records())
    table = Table("Corpus", "Attack", "Rows", "Success, %", "Mean queries")
    table.row("thucnews", "textfooler", *figures(rows))
    broken = (f"{r['text']}\t{r['adversarial']}\n" for r in rows if r["status"] == "success")
    (WORK / "textfooler.tsv").write_text("".join(broken), encoding="utf-8")


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--parts", nargs="+", default=["blind", "query"])
    arguments.add_argument("--corpora", nargs="+", default=CORPORA)
    arguments.add_argument("--peers", nargs="*", choices=ATTACKS, default=list(ATTACKS))
    given = arguments.parse_args()
    for part in given.parts:
        {"blind": blind, "query": query, "textfooler": textfooler}[part](given)
