"""Every job that speed.py times, as a command line and as the same call in Python."""

import json
import threading
from collections import Counter
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import joblib
from common import WORK, read_pairs
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import zhadv
from zhadv.core.train_settings import MODELS
from zhadv.plugins.registry import registry

SCRATCH = WORK / "speed"
OUT, FOLDER, RUN = SCRATCH / "out.jsonl", SCRATCH / "model", SCRATCH / "run.jsonl"


@dataclass(frozen=True)
class Job:
    group: str
    name: str
    #: Each takes the file of rows.
    arguments: Callable
    call: Callable
    prepare: Callable = lambda rows: None
    #: Training needs rows of two classes.
    smallest: int = 1
    #: A command line holds only so many texts.
    largest: int = 10_000
    #: Whether it is slower with an empty cache.
    learns: bool = False


def flags(options):
    pairs = ((f"--{k}", ",".join(v) if isinstance(v, tuple) else v) for k, v in options.items())
    return [word for pair in pairs for word in pair]


def attacks(train, linear):
    def job(group, name, victim=None, learns=False, **settings):
        options = {"train": train, "out": OUT} | ({"victim": victim} if victim else {})
        return Job(
            group,
            name,
            lambda rows: ["attack", rows, *flags(options | settings)],
            lambda rows: zhadv.attack(rows, zhadv.AttackSettings(**settings), **options),
            learns=learns,
        )

    for name in registry().names("recipe"):
        learns = name in ("aegp", "transfer", "query")
        yield job("recipe", name, linear, learns=learns, recipe=name)
    for name in registry().names("scorer"):
        victim = linear if name in ("deletion", "masking") else None
        yield job("scorer", name, victim, learns=name == "tfidf", scorer=name)
    for name in registry().names("strategy"):
        yield job("strategy", name, scorer="random", strategies=(name,))


def models():
    def job(name):
        # One epoch of BERT shows its speed; the others stop early by themselves.
        options = {"model": name} | ({"epochs": 1} if name == "bert" else {})
        return Job(
            "model",
            name,
            lambda rows: ["train", rows, "--out", FOLDER, *flags(options)],
            lambda rows: zhadv.train(rows, FOLDER, zhadv.TrainSettings(**options)),
            smallest=100,
        )

    return map(job, MODELS)


def commands(train, linear):
    def finished(rows):
        zhadv.attack(rows, victim=linear, train=train, out=RUN)

    def count(rows):
        return len(read_pairs(rows))

    audit, page = SCRATCH / "audit", SCRATCH / "report.html"

    def texts(rows):
        return [text for text, _ in read_pairs(rows)]

    def words(rows):
        return [text[:2] for text in texts(rows)]

    yield Job(
        "command",
        "rank",
        lambda rows: ["rank", "--train", train, "--", *texts(rows)],
        lambda rows: zhadv.rank(texts(rows), train=train),
        largest=1000,
    )
    yield Job(
        "command",
        "dict",
        lambda rows: ["dict", "--", *words(rows)],
        lambda rows: zhadv.look_up(words(rows)),
    )
    yield Job(
        "command",
        "evaluate",
        lambda rows: ["evaluate", RUN, "--victim", linear],
        lambda rows: zhadv.evaluate(RUN, [linear]),
        finished,
    )
    yield Job(
        "command",
        "report",
        lambda rows: ["report", RUN, "--out", page],
        lambda rows: zhadv.report(RUN, page),
        finished,
    )
    yield Job(
        "command",
        "augment",
        lambda rows: ["augment", rows, "--out", OUT],
        lambda rows: zhadv.write_augmented(rows, OUT),
        learns=True,
    )
    yield Job(
        "command",
        "restore",
        lambda rows: ["restore", rows, "--train", train, "--out", OUT],
        lambda rows: zhadv.write_restorations(rows, OUT, train=train),
        learns=True,
    )
    yield Job(
        "command",
        "audit",
        lambda rows: [
            *("audit", rows, "--rows-per-class", count(rows)),
            *flags({"train": train, "victim": linear, "out": audit}),
        ],
        lambda rows: zhadv.audit(
            rows, linear, audit, zhadv.AuditSettings(rows_per_class=count(rows)), train=train
        ),
    )
    yield Job(
        "command",
        "harden",
        lambda rows: ["harden", rows, "--model", "linear", "--out", FOLDER],
        lambda rows: zhadv.harden(rows, FOLDER, zhadv.TrainSettings("linear")),
        smallest=100,
    )


def victims(train, linear, textcnn, encoder, address):
    texts, labels = zip(*read_pairs(train)[:2000], strict=True)
    pipeline = make_pipeline(TfidfVectorizer(analyzer="char"), LogisticRegression())
    joblib.dump(pipeline.fit(texts, labels), SCRATCH / "model.joblib")
    common = Counter(text[:2] for text in texts if text[:2].isalpha()).most_common(1000)
    (SCRATCH / "words.txt").write_text("\n".join(word for word, _ in common), "utf-8")
    (SCRATCH / "v.py").write_text("def predict(texts):\n    return ['0'] * len(texts)\n")
    two = {"labels": ("0", "1")}
    specs = {
        "linear folder": zhadv.VictimSpec(linear),
        "textcnn folder": zhadv.VictimSpec(textcnn),
        "py": zhadv.VictimSpec(f"py:{SCRATCH / 'v.py'}:predict"),
        "sklearn": zhadv.VictimSpec(f"sklearn:{SCRATCH / 'model.joblib'}"),
        "keywords": zhadv.VictimSpec(f"keywords:{SCRATCH / 'words.txt'}", **two),
        "http": zhadv.VictimSpec(f"{address}/classify"),
        "openai": zhadv.VictimSpec("openai:local", base_url=f"{address}/v1", **two),
        "hf": zhadv.VictimSpec(f"hf:{encoder}"),
    }

    def unlabelled(rows):
        lines = (json.dumps({"text": text}) for text, _ in read_pairs(rows))
        bare.write_text("\n".join(lines))

    def job(name, spec):
        return Job(
            "victim",
            name,
            lambda rows: ["predict", bare, *spec.arguments(), "--out", OUT],
            lambda rows: zhadv.write_predictions(bare, spec, OUT),
            unlabelled,
        )

    bare = SCRATCH / "unlabelled.jsonl"
    return [job(*pair) for pair in specs.items()]


class Instant(BaseHTTPRequestHandler):
    """A service that answers at once, so that the time is the client's."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        chat = {"choices": [{"message": {"content": "0"}}]}
        body = json.dumps(["0"] * len(asked["texts"]) if "texts" in asked else chat).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def loopback_service():
    with ThreadingHTTPServer(("127.0.0.1", 0), Instant) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
