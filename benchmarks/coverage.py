"""How many of the substitutions that people really write `zhadv dict` lists.

The ranking was tuned on the pairs of one half, chosen by a hash. `--split dev` shows that half
alone; `--split test` shows the held-out half, and all pairs.
"""

import csv
import zlib

from common import Table, parser

from zhadv.api.disguises import look_up

DEPTHS = (5, 30)


def substitutions(path):
    with path.open(encoding="utf-8", newline="") as file:
        return [(r["intended"], r["written"], int(r["count"])) for r in csv.DictReader(file)]


def is_held_out(intended, written):
    return zlib.crc32((intended + written).encode()) % 2 == 1


def coverage(pairs, listed, depth):
    """Percentages of the counted substitutions, and of the distinct pairs."""
    hits = [count for intended, written, count in pairs if written in listed[intended][:depth]]
    return 100 * sum(hits) / sum(count for *_, count in pairs), 100 * len(hits) / len(pairs)


def report_coverage(data, split):
    columns = [f"{what} in first {depth}, %" for depth in DEPTHS for what in ("Counted", "Pairs")]
    table = Table("Source", "Part", "Pairs", *columns)
    for source in ("evasion", "typo"):
        pairs = substitutions(data / "real_variants" / f"{source}_substitutions.csv")
        listed = {
            text: [found.candidate for found in disguises if len(found.candidate) == 1]
            for text, disguises in look_up({intended for intended, *_ in pairs}).items()
        }
        half = [pair for pair in pairs if is_held_out(*pair[:2]) == (split == "test")]
        parts = {"all": pairs, "held out": half} if split == "test" else {"tuning": half}
        for name, part in parts.items():
            figures = [figure for depth in DEPTHS for figure in coverage(part, listed, depth)]
            table.row(source, name, len(part), *figures)


if __name__ == "__main__":
    arguments = parser(__doc__).parse_args()
    report_coverage(arguments.data, arguments.split)
