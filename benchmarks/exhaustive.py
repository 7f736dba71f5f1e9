"""How many of the rows that one or two edits can break does the audit find?

At one edit, every candidate is tried. At two, every pair is tried if `--first-edits` is 0.
Otherwise the first edit is one of that many best, and the second is any.
"""

import tempfile

from common import PROTECT, Table, half_file, parser, shuffled
from runs import attack_records
from victims import victim_folder

import zhadv
from zhadv.core.chunks import by_count
from zhadv.engine.task import edit_budget

RATE = 0.15
DRAFTS_AT_ONCE = 2000


class Exhaustive:
    def __init__(self, first_edits):
        self.first_edits = first_edits or None

    def search(self, task):
        offered = task.proposals(task.original, task.editable)
        proposals = list(dict.fromkeys(proposal for group in offered for proposal in group))
        distances = {}
        found = yield from self.extend(task, task.original, proposals, distances)
        firsts = sorted(distances, key=distances.get)[: self.first_edits]
        for count, first in enumerate(firsts if task.edit_budget > 1 else ()):
            if not found:
                seconds = proposals if self.first_edits else firsts[count + 1 :]
                found = yield from self.extend(task, task.original.plus(first), seconds, {})
        return (found, "flipped") if found else (task.original, "resisted")

    def extend(self, task, draft, proposals, distances):
        for some in by_count(task.allowed(draft, proposals), DRAFTS_AT_ONCE):
            drafts = list(map(draft.plus, some))
            for proposal, tried, answer in zip(some, drafts, (yield drafts), strict=True):
                if task.goal.met_by(answer):
                    return tried
                distances[proposal] = task.goal.distance(answer)
        return None


def measure(given, corpus, name, edits):
    pairs = shuffled(given.data, corpus, given.split)
    rows = [row for row in pairs if edit_budget(RATE, len(row[0])) == edits][: given.rows]
    victim = victim_folder(given.data, corpus, name)
    limits = {"protect": PROTECT.get(corpus, ()), "strategies": given.strategies}
    settings = zhadv.AuditSettings(rates=(RATE,), rows_per_class=len(rows), **limits)
    with tempfile.TemporaryDirectory() as out:
        train = half_file(given.data, corpus, "surrogate")
        records = attack_records(zhadv.audit(rows, victim, out, settings, train=train), out)
    broken = {record["id"] for record in records if record["status"] == "success"}
    rest = [rows[index] for index in sorted({record["id"] for record in records} - broken)]
    search = Exhaustive(given.first_edits)
    exhaustive = zhadv.AttackSettings(
        "thorough", search=search, unit="char", rate=RATE, query_budget=10**9, **limits
    )
    with zhadv.open_victim(victim) as opened:
        # One row at a time, since each holds all of its answers.
        runs = (zhadv.attack([row], exhaustive, victim=opened, train=False) for row in rest)
        missed = sum(run.summary["success"] for run in runs)
    return len(rows), len(broken) + missed, len(broken)


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--corpora", nargs="+", default=["thucnews", "waimai", "cold"])
    arguments.add_argument("--victims", nargs="+", default=["linear"])
    arguments.add_argument("--edits", nargs="+", type=int, default=[1, 2], choices=[1, 2])
    arguments.add_argument("--rows", type=int, default=100)
    arguments.add_argument("--strategies", nargs="+")
    arguments.add_argument("--first-edits", type=int, default=10)
    given = arguments.parse_args()
    table = Table("Corpus", "Victim", "Edits", "Rows", "Can be broken", "The audit finds")
    for corpus in given.corpora:
        for name in given.victims:
            for edits in given.edits:
                table.row(corpus, name, edits, *measure(given, corpus, name, edits))


if __name__ == "__main__":
    main()
