"""Times every command, recipe, scorer, strategy, model and victim kind, and the peers beside."""

import shutil
from functools import partial
from itertools import cycle, islice, product
from statistics import median
from tempfile import TemporaryDirectory

import hf_speed
import speed_jobs as jobs
from common import PROTECT, Table, half_file, parser, read_pairs, sample_file, shuffled, write_pairs
from peers import ATTACKS, run_nlpcda, run_peer, textattack_help_seconds
from timing import run_zhadv, seconds_of
from victims import victim_folder

import zhadv
from zhadv.core.files import home

# No attack or model was tuned on hotel, nor on either test split.
TEXTS = {"titles": "thucnews", "reviews": "hotel"}
SIZES = (1, 10, 100, 1000, 10_000)
REPEATS = 5
ENCODER = zhadv.AttackSettings.masked_lm
GROUPS = ("command", "recipe", "scorer", "strategy", "model", "victim")


def rows_file(given, corpus, count):
    pairs = [pair for split in (given.split, "dev") for pair in shuffled(given.data, corpus, split)]
    return write_pairs(jobs.SCRATCH / f"{count}.jsonl", islice(cycle(pairs), count))


def with_empty_cache(*arguments):
    with TemporaryDirectory() as folder:
        shutil.copy(home() / "dictionary.db", folder)
        return run_zhadv(*arguments, ZHADV_HOME=folder)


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
    cold = with_empty_cache(*job.arguments(rows_file(given, corpus, 1))) if job.learns else None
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
    encoder = hf_speed.classifier_folder(ENCODER)
    for name in given.texts:
        corpus = TEXTS[name]
        train = half_file(given.data, corpus, "surrogate")
        linear, textcnn = (str(victim_folder(given.data, corpus, n)) for n in ("linear", "textcnn"))
        table = Table(name, "1 row", "100 rows", "Most rows", "Those", "Growth", "Peak MB", "Cold")
        with jobs.loopback_service() as address:
            for job in (
                *jobs.commands(train, linear),
                *jobs.attacks(train, linear),
                *jobs.models(),
                *jobs.victims(train, linear, textcnn, encoder, address),
            ):
                if job.group in given.groups and job.name not in given.skip:
                    table.row(f"{job.group} {job.name}", *time_job(given, corpus, job))


def start_up(given):
    theirs = median(textattack_help_seconds() for _ in range(3))
    table = Table("Command", "Seconds", "Peak MB", "Against textattack --help")
    table.row("textattack --help", f"{theirs:.2f}", "", "")
    for arguments in (["--help"], ["plugins"], ["dict", "银行"], ["rank", "请立即转账"]):
        seconds, peak = sorted(run_zhadv(*arguments) for _ in range(5))[2]
        table.row(" ".join(arguments), f"{seconds:.2f}", peak, f"{theirs / seconds:.0f}×")
    for arguments in (["build-dicts"], ["attack"]):
        with TemporaryDirectory() as folder:
            seconds, peak = run_zhadv(*arguments, ZHADV_HOME=folder)
        table.row(f"{arguments[0]}, in an empty home", f"{seconds:.2f}", peak, "")


def peer_attacks(given):
    columns = "Start-up, s", "Attack, s", "Total, s", "Total, cold"
    table = Table("Corpus", "Victim", "Attack", *columns)
    for corpus, model in product(given.corpora, given.victims):
        rows = sample_file(given.data, corpus, given.split, 200)
        victim, protect = victim_folder(given.data, corpus, model), PROTECT.get(corpus, ())
        query = ["attack", rows, "--recipe", "query", "--unit", "char", "--rate", 0.25]
        query += ["--victim", victim, "--out", jobs.RUN, *(f"--protect={p}" for p in protect)]
        train = ["--train", half_file(given.data, corpus, "surrogate")]
        for name, options in (("query", train), ("query --no-train", ["--no-train"])):
            cold = with_empty_cache(*query, *options).seconds
            run_zhadv(*query, *options, "--limit", 1)
            total = run_zhadv(*query, *options).seconds
            own = zhadv.RunFile(jobs.RUN).meta["seconds"]["attack"]
            table.row(corpus, model, name, *(f"{s:.2f}" for s in (total - own, own, total, cold)))
        for name in ATTACKS:
            run = run_peer(name, rows, victim, 0.25, protect, rerun=True)
            times = run.startup_seconds, run.seconds, run.startup_seconds + run.seconds
            table.row(corpus, model, name, *(f"{s:.2f}" for s in times), "")


def peer_augment(given):
    """Once started, each is a loaded augmenter that is given texts for the first time."""
    columns = "Once started", "Whole process", "Whole process, cold"
    table, count = Table("Texts", "Augmenter", *columns), 5
    for kind, size in (("titles", 10_000), ("reviews", 1600)):
        rows = rows_file(given, TEXTS[kind], size)
        texts = [text for text, _ in read_pairs(rows)]

        def show(name, made, *times):
            rates = (f"{made / median(each):,.0f}" if each else "" for each in times)
            table.row(f"{size:,} {kind}", name, *rates)  # noqa: B023

        runs = [run_nlpcda(rows, count, 0.15, rerun=True) for _ in range(REPEATS)]
        made = sum(len(row["variants"]) for row in runs[0].rows)
        whole = [run.seconds + run.startup_seconds for run in runs]
        show("nlpcda", made, [run.seconds for run in runs], whole, [])
        for name, options in (("homophone", {"strategies": ("homophone",)}), ("all", {})):
            options |= {"unit": "char", "rate": 0.15}
            settings = zhadv.AttackSettings(**options)
            made = sum(map(len, zhadv.augment(texts, settings, variants=count)))
            fresh = (zhadv.open_augmenter(settings) for _ in range(REPEATS))
            own = [seconds_of(partial(each.variants, texts, count)) for each in fresh]
            command = "augment", rows, "-n", count, "--out", jobs.OUT, *jobs.flags(options)
            whole = [run_zhadv(*command).seconds for _ in range(REPEATS)]
            show(name, made, own, whole, [with_empty_cache(*command).seconds])


def peer_pipeline(given):
    hf_speed.report(given, ENCODER, 64, [8, 32])


PARTS = {
    "start-up": start_up,
    "attacks": peer_attacks,
    "augment": peer_augment,
    "pipeline": peer_pipeline,
    "matrix": matrix,
}

if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    arguments.add_argument("--corpora", nargs="+", default=["thucnews", "waimai"])
    arguments.add_argument("--victims", nargs="+", default=["linear", "textcnn"])
    arguments.add_argument("--texts", nargs="+", choices=TEXTS, default=list(TEXTS))
    arguments.add_argument("--groups", nargs="+", choices=GROUPS, default=GROUPS)
    arguments.add_argument("--skip", nargs="+", default=[], help="names of jobs to leave out")
    arguments.add_argument("--seconds", type=float, default=20, help="about the longest one run")
    given = arguments.parse_args()
    jobs.SCRATCH.mkdir(parents=True, exist_ok=True)
    zhadv.open_dictionary()
    for part in given.parts:
        PARTS[part](given)
