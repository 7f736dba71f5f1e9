"""Times every command, recipe, scorer, strategy, model and victim kind, and the peers beside.

Two parts run only if --parts names them: same-jobs, and the matrix, which takes about an hour.
"""

import compileall
from argparse import BooleanOptionalAction
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

import hf_speed
import speed_features as features
import speed_jobs as jobs
import speed_peers
from common import Table, half_file, parser
from peers import ATTACKS
from speed_jobs import TEXTS, rows_file, with_empty_cache
from timing import run_zhadv, seconds_of
from victims import victim_folder

import zhadv

SIZES = (1, 10, 100, 1000, 10_000)
ENCODER = zhadv.AttackSettings.masked_lm


def time_job(given, corpus, job):
    """Rows grow tenfold at a time up to 10,000, while the next step should fit in `--seconds`."""
    spent = {}
    for count in (size for size in SIZES if job.smallest <= size <= job.largest):
        rows = rows_file(given, corpus, count)
        job.prepare(rows)
        if not spent:
            job.call(rows)  # fills the caches, and imports what the job needs
        spent[count] = seconds_of(partial(job.call, rows))
        # The first step's time may be all start-up.
        before = spent.get(count // 10, spent[count])
        if spent[count] + 10 * (spent[count] - before) > given.seconds:
            break

    cells = {}
    for shown in sorted({1, 100, count} & set(spent)):
        rows = rows_file(given, corpus, shown)
        job.prepare(rows)
        cost = run_zhadv(*job.arguments(rows))
        cells[shown] = f"{cost.seconds:.2f} / {spent[shown]:.2f}"
    cold = None
    if job.learns and given.cold:
        job.prepare(rows := rows_file(given, corpus, 1))
        cold = with_empty_cache(*job.arguments(rows))
    return (
        cells.get(1, ""),
        cells.get(100, ""),
        f"{count:,}",
        cells[count],
        f"{spent[count] / before:.1f}×" if len(spent) > 1 else "",
        cost.megabytes,
        cold.seconds if cold else "",
    )


def matrix(given):
    """A time is the command's, and then that of the same call in a running Python."""
    columns = "1 row, s", "100 rows, s", "Most rows", "Those, s", "Growth", "Peak MB", "Cold, s"
    for name in given.texts:
        corpus = TEXTS[name]
        train = half_file(given.data, corpus, "surrogate")
        linear, textcnn = (str(victim_folder(given.data, corpus, n)) for n in ("linear", "textcnn"))
        features.write_words(train)
        table = Table(f"Job, on {name}", *columns)
        with jobs.loopback_service() as address:
            for job in (
                *jobs.commands(train, linear),
                *features.audits(train, linear),
                *features.defences(train, linear),
                *jobs.attacks(train, linear, textcnn),
                *jobs.models(),
                *jobs.victims(train, linear, textcnn, ENCODER, address),
            ):
                title = f"{job.group}:{job.name}"
                if _is_among(title, given.jobs) and not _is_among(title, given.skip):
                    table.row(title, *time_job(given, corpus, job))


def _is_among(title, patterns):
    return any(fnmatch(title, pattern) for pattern in patterns)


def peer_pipeline(given):
    hf_speed.report(given, ENCODER, 64, [8, 32])


PARTS = {
    "start-up": speed_peers.start_up,
    "attacks": speed_peers.peer_attacks,
    "same-jobs": speed_peers.same_jobs,
    "aegp": speed_peers.first_aegp,
    "audit": speed_peers.audit_own_time,
    "augment": speed_peers.peer_augment,
    "pipeline": peer_pipeline,
    "matrix": matrix,
}
PUBLISHED = ("start-up", "attacks", "aegp", "audit", "augment", "pipeline")

if __name__ == "__main__":
    arguments = parser(__doc__)
    add = arguments.add_argument
    add("--parts", nargs="+", choices=PARTS, default=PUBLISHED)
    add("--corpora", nargs="+", default=["thucnews", "waimai"])
    add("--victims", nargs="+", default=["linear"])
    add("--peers", nargs="*", choices=ATTACKS, default=["openattack-pwws", "textattack"])
    add("--other", type=Path, help="another checkout of zhadv, to time beside this one")
    add("--other-libraries", type=Path, help="a folder of packages that only the other one needs")
    add("--other-home", type=Path, help="a ZHADV_HOME that the other checkout has filled")
    add("--texts", nargs="+", choices=TEXTS, default=list(TEXTS))
    add("--jobs", nargs="+", default=["*"], help="of the matrix, such as command:match 'audit:*'")
    add("--skip", nargs="+", default=[], help="jobs to leave out, in the same form")
    add("--seconds", type=float, default=20, help="about the longest one run")
    add("--cold", action=BooleanOptionalAction, default=True, help="time an empty cache too")
    add("--out", type=Path, default=jobs.SCRATCH / "speed.md", help="the tables are added to it")
    given = arguments.parse_args()
    jobs.SCRATCH.mkdir(parents=True, exist_ok=True)
    # pip compiles what it installs, the peers included. A checkout may not be compiled yet.
    compileall.compile_dir(Path(zhadv.__file__).parent, quiet=1)
    zhadv.open_dictionary()
    Table.copy_to = given.out
    for part in given.parts:
        PARTS[part](given)
