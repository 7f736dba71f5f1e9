"""What the default audit misses: the rows that only the independent attacker breaks."""

import tempfile
import time
from pathlib import Path

import outsider
from common import PROTECT, Table, half_file, parser, sample_file
from runs import CORPORA, attack_records
from victims import victim_folder

import zhadv


def audited_rows(given, corpus, folder, out):
    """The rows that the victim got right, the ids of those that the audit broke, and its result."""
    data = sample_file(given.data, corpus, given.split, 1000)
    classes = len(zhadv.open_dataset(data).profile.classes)
    settings = zhadv.AuditSettings(
        rows_per_class=max(1, given.rows // classes), protect=PROTECT.get(corpus, ())
    )
    train = half_file(given.data, corpus, "surrogate")
    summary = zhadv.audit(data, folder, out, settings, train=train)
    right, broken = {}, set()
    for record in attack_records(summary, out):
        if record["before"] and record["before"]["label"] == record["label"]:
            right[record["id"]] = record["text"], record["label"]
        if record["status"] == "success":
            broken.add(record["id"])
    return right, broken, summary["victims"][0]


def outsider_successes(folder, rows, corpus):
    with zhadv.open_victim(folder) as victim:

        def predict(texts):
            return [answer.scores for answer in victim.ask(texts)]

        protect = PROTECT.get(corpus, ())
        results = outsider.attack(rows, predict, tricks=outsider.ALL, protect=protect)
    return [result for result in results if result.broken]


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--corpora", nargs="+", default=CORPORA)
    arguments.add_argument("--victims", nargs="+", default=["linear", "linear-hardened"])
    arguments.add_argument("--rows", type=int, default=100)
    arguments.add_argument("--show", action="store_true", help="print what the audit missed")
    arguments.add_argument("--keep", type=Path, help="a folder to keep the audits in")
    given = arguments.parse_args()
    table = Table(
        *("Corpus", "Victim", "Right rows", "Broken by the audit, %"),
        *("More by the outsider, %", "Queries per row", "Audit CPU, s"),
    )
    for corpus in given.corpora:
        for name in given.victims:
            folder, started = victim_folder(given.data, corpus, name), time.process_time()
            with tempfile.TemporaryDirectory() as scratch:
                out = Path(given.keep or scratch, f"{corpus}-{name}")
                right, broken, result = audited_rows(given, corpus, folder, out)
            seconds = time.process_time() - started
            survivors = [row for key, row in right.items() if key not in broken]
            missed = outsider_successes(folder, survivors, corpus)
            shares = (100 * len(rows) / len(right) for rows in (broken, missed))
            spent = result["queries"]["spent"] / result["rows"]
            table.row(corpus, name, len(right), *shares, spent, seconds)
            for each in missed if given.show else ():
                print(" ", each.text[:200], each.queries, [(e.trick, e.new) for e in each.edits])


if __name__ == "__main__":
    main()
