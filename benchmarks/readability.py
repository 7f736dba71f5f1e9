"""Do successful attacks still mean what the original meant?

`draw` writes two sheets. A reader fills `read.tsv` from `disguised.tsv` alone, as
id, label, the text as it was meant. Only then do they open `originals.tsv` and fill `judged.tsv`,
as id, the original's label, and y or n for whether their reading kept its meaning. A second reader,
who sees only the originals, fills `second.tsv` as id, label. `score` counts.
"""

import json
import random

from common import WORK, Table, parser
from runs import CORPORA, attack
from victims import victim_folder

RATES = {"aegp": 0.15, "transfer": 0.15, "query": 0.25}
ROWS = {"aegp": 1500, "transfer": 500, "query": 100}
SUCCESSES = 100
LABELS = {
    "thucnews": "finance realty stocks education science society politics sports game "
    "entertainment",
    "waimai": "positive negative",
    "cold": "offensive safe",
    "fraud_sms": "advert fraud illegal",
}


def draw(given, folder):
    rng, items = random.Random(1), []
    for recipe, rate in RATES.items():
        pools = []
        for corpus in CORPORA:
            victim = victim_folder(given.data, corpus, "linear")
            settings = {"recipe": recipe, "unit": "char", "rate": rate}
            run = attack(given, corpus, ROWS[recipe], victim=victim, **settings)
            wins = [r | {"corpus": corpus} for r in run.records() if r["status"] == "success"]
            pools += enumerate(rng.sample(wins, len(wins)))
        # The corpora take turns, for as long as each has successes.
        pools.sort(key=lambda pair: pair[0])
        items += [record | {"recipe": recipe} for _, record in pools[:SUCCESSES]]
    rng.shuffle(items)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "key.json").write_text(json.dumps(items, ensure_ascii=False), "utf-8")
    # A sheet for each recipe, or one disguise of a text would give another away.
    for recipe in RATES:
        (folder / recipe).mkdir(exist_ok=True)
        for sheet, field in (("disguised", "adversarial"), ("originals", "text")):
            lines = [f"# {corpus}: {labels}" for corpus, labels in LABELS.items()]
            lines += [
                f"{number}\t{item['corpus']}\t{' '.join(item[field].split())}"
                for number, item in enumerate(items)
                if item["recipe"] == recipe
            ]
            (folder / recipe / f"{sheet}.tsv").write_text("\n".join(lines) + "\n", "utf-8")


def score(given, folder):
    def sheet(path):
        rows = (line.split("\t") for line in path.read_text("utf-8").splitlines() if line)
        return {int(number): cells for number, *cells in rows}

    table = Table(
        *("Recipe", "Successes read", "Meaning kept", "Label kept", "Both"),
        *("Second reader agrees", "Or the text was read back exactly"),
    )
    items = json.loads((folder / "key.json").read_bytes())
    for recipe in RATES:
        read, judged = sheet(folder / recipe / "read.tsv"), sheet(folder / recipe / "judged.tsv")
        meaning = {number for number, cells in judged.items() if cells[1] == "y"}
        label = {number for number, cells in judged.items() if cells[0] == read[number][0]}
        second = sheet(folder / recipe / "second.tsv")
        agreed = {number for number, cells in second.items() if cells[0] == read[number][0]}
        exact = {number for number in read if read[number][1] == items[number]["text"]}
        table.row(
            recipe, *map(len, (read, meaning, label, meaning & label, agreed, agreed | exact))
        )


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("step", choices=["draw", "score"])
    given = arguments.parse_args()
    {"draw": draw, "score": score}[given.step](given, WORK / f"readability-{given.split}")
