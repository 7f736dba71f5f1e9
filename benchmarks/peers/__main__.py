"""The peers' attacks on the linear victim. From benchmarks/: python -m peers DATA"""

from common import PROTECT, Table, parser, sample_file

from peers import ATTACKS, linear_victim, run_peer

options = parser(__doc__)
options.add_argument("--corpora", nargs="+", default=["thucnews", "waimai", "cold", "fraud_sms"])
options.add_argument("--peers", nargs="+", default=list(ATTACKS), choices=list(ATTACKS))
options.add_argument("--rows", type=int, default=200)
options.add_argument("--rate", type=float, default=0.25)
options.add_argument("--rerun", action="store_true", help="ignore kept results")
given = options.parse_args()

table = Table(
    "Corpus", "Peer", "Attacked", "Success %", "Mean queries", "Start-up CPU s", "Attack CPU s"
)
for name in given.peers:
    for corpus in given.corpora:
        rows = sample_file(given.data, corpus, given.split, given.rows)
        victim = linear_victim(given.data, corpus)
        run = run_peer(name, rows, victim, given.rate, PROTECT.get(corpus, ()), given.rerun)
        figures = 100.0 * run.success_rate, float(run.mean_queries)
        times = run.startup_cpu_seconds, run.cpu_seconds
        table.row(corpus, name, len(run.attacked), *figures, *times)
