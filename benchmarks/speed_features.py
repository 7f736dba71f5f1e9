"""The jobs of speed.py that need more than rows: a block list, pairs, or an earlier audit."""

import json
import shutil
from collections import Counter

from common import read_pairs
from speed_jobs import FOLDER, OUT, SCRATCH, WORDS, Job, flags

import zhadv
from zhadv.core.text import segment

AUDIT, EARLIER, PACKAGE = SCRATCH / "audit", SCRATCH / "earlier-audit", SCRATCH / "package"
PAIRS, SHEET = SCRATCH / "pairs.jsonl", SCRATCH / "review.xlsx"
LISTED_WORDS = 1000


def write_words(train):
    words = Counter(word for text, _ in read_pairs(train)[:2000] for word in segment(text))
    long = [word for word, _ in words.most_common() if len(word) > 1 and word.isalpha()]
    # The commonest words would flag every row.
    WORDS.parent.mkdir(parents=True, exist_ok=True)
    WORDS.write_text("\n".join(long[100 : 100 + LISTED_WORDS]), "utf-8")


def write_disguises(rows):
    """One pair for each row."""
    texts, labels = zip(*read_pairs(rows), strict=True)
    variants = zhadv.augment(list(texts), variants=1)
    records = (
        {"text": text, "disguised": some[0], "label": label}
        for text, some, label in zip(texts, variants, labels, strict=True)
        if some
    )
    PAIRS.write_text("\n".join(map(json.dumps, records)))


def guarded(rows):
    """The class that a filter must catch. Every sample holds the first row's."""
    return read_pairs(rows)[0][1]


def audits(train, linear):
    def job(name, own=lambda rows: {}, victim=lambda rows: linear, baseline=None, **details):
        def options(rows):
            return {"rows_per_class": len(read_pairs(rows))} | own(rows)

        def arguments(rows):
            files = {"train": train, "out": AUDIT} | ({"baseline": baseline} if baseline else {})
            spec = victim(rows)
            chosen = ["--victim", spec] if isinstance(spec, str) else spec.arguments()
            return ["audit", rows, *chosen, *flags(files | options(rows))]

        def call(rows, out=AUDIT, baseline=baseline):
            settings = zhadv.AuditSettings(**options(rows))
            zhadv.audit(rows, victim(rows), out, settings, train=train, baseline=baseline)

        return Job("audit", name, arguments, call, **details)

    def only(rows):
        return {"only_label": (guarded(rows),)}

    def block_list(rows):
        labels = tuple(dict.fromkeys(label for _, label in read_pairs(rows)))
        return zhadv.VictimSpec(f"keywords:{WORDS}", labels=(labels[1], labels[0]))

    plain = job("default")

    def audit_before(rows):
        plain.call(rows, EARLIER)

    yield plain
    yield job("baseline", baseline=EARLIER, prepare=audit_before)
    yield job("pairs", lambda rows: {"pairs": str(PAIRS)}, prepare=write_disguises)
    yield job("fpr", lambda rows: only(rows) | {"fpr": 0.2}, smallest=10)
    yield job("block-list", only, block_list, smallest=10)

    def new_sheet():
        SHEET.unlink(missing_ok=True)
        return SHEET

    def audit_and_write(rows):
        audit_before(rows)
        zhadv.write_review(EARLIER, new_sheet())

    # Their audit takes far longer than they do.
    yield Job(
        "command",
        "review",
        lambda rows: ["review", EARLIER, "--out", new_sheet()],
        lambda rows: zhadv.write_review(EARLIER, new_sheet()),
        audit_before,
        largest=10,
    )
    yield Job(
        "command",
        "review-read",
        lambda rows: ["review", EARLIER, "--read", SHEET],
        lambda rows: zhadv.read_review(EARLIER, SHEET),
        audit_and_write,
        largest=10,
    )


def defences(train, linear):
    def restore(name, prepare=lambda rows: None, **options):
        return Job(
            "command",
            name,
            lambda rows: ["restore", rows, "--out", OUT, *flags({"train": train} | options)],
            lambda rows: zhadv.write_restorations(rows, OUT, train=train, **options),
            prepare,
            learns=True,
        )

    def harden(name, own):
        return Job(
            "command",
            name,
            lambda rows: ["harden", rows, "--model", "linear", "--out", FOLDER, *flags(own(rows))],
            lambda rows: zhadv.harden(
                rows, FOLDER, zhadv.TrainSettings("linear"), zhadv.HardenSettings(**own(rows))
            ),
            smallest=100,
        )

    def new_package():
        shutil.rmtree(PACKAGE, ignore_errors=True)
        return PACKAGE

    def padding(rows):
        return {"recipe": "padding", "only_label": (guarded(rows),)}

    yield restore("restore")
    yield restore("restore-words", words=WORDS)
    # The same pairs at every size, or each would be timed with its learning.
    yield restore("restore-pairs", lambda rows: write_disguises(train), pairs=PAIRS)
    # Its check is an audit of two models, and audits have jobs of their own.
    yield harden("harden", lambda rows: {"check_rows": 0})
    yield harden(
        "harden-only-label", lambda rows: {"check_rows": 0, "only_label": (guarded(rows),)}
    )
    yield Job(
        "command",
        "match",
        lambda rows: ["match", rows, *flags({"words": WORDS, "train": train, "out": OUT})],
        lambda rows: zhadv.write_matches(rows, WORDS, OUT, train=train),
        learns=True,
    )
    yield Job(
        "command",
        "evaluate-pairs",
        lambda rows: ["evaluate", "--pairs", PAIRS, "--victim", linear],
        lambda rows: zhadv.evaluate(None, [linear], pairs=PAIRS),
        write_disguises,
    )
    yield Job(
        "command",
        "export",
        lambda rows: ["export", linear, "--name", "mine", "--out", new_package(), "--check", rows],
        lambda rows: zhadv.export(linear, "mine", new_package(), check=rows),
    )
    for group, name, defence in (("recipe", "padding", None), ("defence", "padding", "padding")):
        victim = zhadv.VictimSpec(linear, defence=defence)
        yield Job(
            group,
            name,
            lambda rows, victim=victim: [
                *("attack", rows, *victim.arguments()),
                *flags({"train": train, "out": OUT} | padding(rows)),
            ],
            lambda rows, victim=victim: zhadv.attack(
                rows, zhadv.AttackSettings(**padding(rows)), victim=victim, train=train, out=OUT
            ),
            smallest=100,
        )
