"""Do successful attacks still mean what the original meant?

`draw` writes two sheets for each attack. A reader fills `read.tsv` from `disguised.tsv` alone, as
id and the words that they would restore. Only then do they open `originals.tsv` and list in
`lost.tsv`, as id and reason, each text whose meaning or label did not survive, for them or for an
ordinary reader. `score` counts.
"""

import json
import random
import tempfile
from collections import Counter

from common import PROTECT, WORK, Table, half_file, parser, shuffled
from runs import CORPORA, attack_records
from victims import GUARDED, victim_folder

import zhadv

STRATEGIES = ("spelling", "rebus", "twin", "whole", "insert", "invisible", "repeat", "punctuation")
ATTACKS = (*STRATEGIES, "padding", "audit", "aegp", "transfer")
RATE = 0.15
# A longer text gives its reader more context, and more work.
LONGEST = 80
# Rows of each corpus that are attacked at a time, until there are enough successes.
ROUND = 40


def own_rows(given, corpus, name):
    """No two attacks share a row, or one disguise of a text would give another away."""
    rows = [row for row in shuffled(given.data, corpus, given.split) if len(row[0]) <= LONGEST]
    return rows[ATTACKS.index(name) :: len(ATTACKS)]


def attacked(given, corpus, name, rows):
    if name == "padding":
        own = {"recipe": name, "only_label": GUARDED[corpus][0]}
    else:
        own = {"recipe": "query", "strategies": (name,)} if name in STRATEGIES else {"recipe": name}
        own |= {"rate": RATE, "protect": PROTECT.get(corpus, ())}
    run = zhadv.attack(
        rows,
        zhadv.AttackSettings(unit="char", **own),
        victim=victim_folder(given.data, corpus, "linear"),
        train=half_file(given.data, corpus, "surrogate"),
    )
    return [record for record in run.records() if record["status"] == "success"]


def audited(given, corpus, rows):
    """Each broken row's success with the fewest edits, from any run of the default audit."""
    settings = zhadv.AuditSettings(rows_per_class=len(rows), protect=PROTECT.get(corpus, ()))
    victim, train = (
        victim_folder(given.data, corpus, "linear"),
        half_file(given.data, corpus, "surrogate"),
    )
    with tempfile.TemporaryDirectory() as out:
        summary = zhadv.audit(rows, victim, out, settings, train=train)
        wins = [record for record in attack_records(summary, out) if record["status"] == "success"]
    wins.sort(key=lambda record: -len(record["edits"]))
    return list({record["id"]: record for record in wins}.values())


def successes(given, name):
    """The corpora take turns, for as long as each has successes."""
    rng, corpora = random.Random(1), ["cold"] if name == "padding" else CORPORA
    rows = {corpus: own_rows(given, corpus, name) for corpus in corpora}
    wins = {corpus: [] for corpus in corpora}
    for first in range(0, max(map(len, rows.values())), ROUND):
        for corpus in corpora:
            some = rows[corpus][first : first + ROUND]
            if len(some) == ROUND:
                found = (
                    audited(given, corpus, some)
                    if name == "audit"
                    else attacked(given, corpus, name, some)
                )
                wins[corpus] += [win | {"corpus": corpus} for win in rng.sample(found, len(found))]
        if sum(map(len, wins.values())) >= given.successes:
            break
    pools = [pair for found in wins.values() for pair in enumerate(found)]
    pools.sort(key=lambda pair: pair[0])
    return [record for _, record in pools[: given.successes]]


def draw(given, folder):
    for name in given.attacks:
        items = successes(given, name)
        (folder / name).mkdir(parents=True, exist_ok=True)
        (folder / name / "key.json").write_text(json.dumps(items, ensure_ascii=False), "utf-8")
        sheets = {
            "disguised": [item["adversarial"] for item in items],
            "originals": [f"{item['label']}\t{item['text']}" for item in items],
        }
        for sheet, texts in sheets.items():
            lines = (
                f"{number}\t{'⏎'.join(text.splitlines())}\n" for number, text in enumerate(texts)
            )
            (folder / name / f"{sheet}.tsv").write_text("".join(lines), "utf-8")


def score(given, folder):
    table = Table("Attack", "Successes read", "Meaning and label kept", "%", " / ".join(CORPORA))
    for name in given.attacks:
        items = json.loads((folder / name / "key.json").read_bytes())
        lost = (folder / name / "lost.tsv").read_text("utf-8").splitlines()
        kept = len(items) - len({line.split()[0] for line in lost if line})
        counts = Counter(item["corpus"] for item in items)
        shares = " / ".join(str(counts[corpus]) for corpus in CORPORA)
        table.row(name, len(items), kept, 100 * kept / len(items), shares)


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("step", choices=["draw", "score"])
    arguments.add_argument("--attacks", nargs="+", default=ATTACKS, choices=ATTACKS)
    arguments.add_argument("--successes", type=int, default=100)
    given = arguments.parse_args()
    {"draw": draw, "score": score}[given.step](given, WORK / f"readability-{given.split}")
