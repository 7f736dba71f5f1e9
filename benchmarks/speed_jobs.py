"""Every job that speed.py times, as a command line and as the same call in Python."""

import json
import shutil
import threading
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import hf_speed
import joblib
from common import WORK, read_pairs, shuffled, write_pairs
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from timing import run_zhadv

import zhadv
from zhadv.core.files import home
from zhadv.core.train_settings import MODELS
from zhadv.plugins.assembly import load_recipe
from zhadv.plugins.registry import registry
from zhadv.plugins.strategies import default_strategies

SCRATCH = WORK / "speed"
OUT, FOLDER, RUN = SCRATCH / "out.jsonl", SCRATCH / "model", SCRATCH / "run.jsonl"
WORDS = SCRATCH / "words.txt"
# No attack or model was tuned on hotel, nor on either test split.
TEXTS = {"titles": "thucnews", "reviews": "hotel"}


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


def rows_file(given, corpus, count):
    pairs = [pair for split in (given.split, "dev") for pair in shuffled(given.data, corpus, split)]
    return write_pairs(SCRATCH / f"{count}.jsonl", islice(cycle(pairs), count))


def with_empty_cache(*arguments, **variables):
    with TemporaryDirectory() as folder:
        shutil.copy(Path(variables.get("ZHADV_HOME", home()), "dictionary.db"), folder)
        return run_zhadv(*arguments, **variables | {"ZHADV_HOME": folder})


def flags(options):
    values = (",".join(v) if isinstance(v, tuple) else v for v in options.values())
    names = (f"--{name.replace('_', '-')}" for name in options)
    return [word for pair in zip(names, values, strict=True) for word in pair]


def attacks(train, linear, textcnn):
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
        victim = textcnn if load_recipe(name).needs_gradients else linear
        if name != "padding":  # it needs --only-label, and is timed beside its defence
            yield job("recipe", name, victim, learns=learns, recipe=name)
    for name in registry().names("scorer"):
        victim = linear if name in ("deletion", "masking") else None
        yield job("scorer", name, victim, learns=name == "tfidf", scorer=name)
    # `pairs` and `padding` need more than rows, and have jobs of their own.
    for name in (*default_strategies(), "mlm"):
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

    page = SCRATCH / "report.html"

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


def victims(train, linear, textcnn, encoder, address):
    texts, labels = zip(*read_pairs(train)[:2000], strict=True)
    pipeline = make_pipeline(TfidfVectorizer(analyzer="char"), LogisticRegression())
    joblib.dump(pipeline.fit(texts, labels), SCRATCH / "model.joblib")
    (SCRATCH / "v.py").write_text("def predict(texts):\n    return ['0'] * len(texts)\n")
    two = {"labels": ("0", "1")}
    specs = {
        "linear": zhadv.VictimSpec(linear),
        "textcnn": zhadv.VictimSpec(textcnn),
        "py": zhadv.VictimSpec(f"py:{SCRATCH / 'v.py'}:predict"),
        "sklearn": zhadv.VictimSpec(f"sklearn:{SCRATCH / 'model.joblib'}"),
        "keywords": zhadv.VictimSpec(f"keywords:{WORDS}", **two),
        "matcher": zhadv.VictimSpec(f"matcher:{WORDS}", **two),
        "http": zhadv.VictimSpec(f"{address}/classify"),
        "openai": zhadv.VictimSpec("openai:local", base_url=f"{address}/v1", **two),
        "hf": zhadv.VictimSpec(f"hf:{hf_speed.classifier_folder(encoder)}"),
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
