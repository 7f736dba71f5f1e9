"""Rows and victims for the tests of the release gate. They need no training."""

import json
import zlib

import zhadv
from zhadv.data.output import write_records

PEOPLE = ("你", "您", "本人", "家长", "老板", "同学")
DAYS = ("今天", "明天", "周末", "下午", "晚上")
FRAUD = [(f"请{who}{day}转账到安全账户", "fraud") for who in PEOPLE for day in DAYS]
NORMAL = [
    (f"{who}{day}去{place}边散步", "normal") for who in PEOPLE for day in DAYS for place in "湖海河"
]
ROWS = FRAUD + NORMAL
SMALL = {
    "strategies": ("pinyin", "homophone"),
    "recipes": ("aegp", "query"),
    "rates": (0.1,),
    "query_budget": 30,
    "rows_per_class": 30,
}
FLAGS = ["--no-train", "--strategies", "pinyin,homophone", "--recipes", "aegp,query"]
FLAGS += ["--rates", "0.1", "--query-budget", "30", "--rows-per-class", "30"]
VICTIMS = "from gate_fixtures import brittle, sturdy, shifted, blocker  # noqa\n"


def chance(text):
    return zlib.crc32(text.encode()) / 2**32


def scores(texts, score):
    return [{"fraud": (p := score(text)), "normal": 1 - p} for text in texts]


def brittle(texts):
    return scores(texts, lambda text: 0.9 if "转账" in text else 0.1)


def sturdy(texts):
    def score(text):
        return 0.6 * any(cue in text for cue in ("转账", "安全", "账户")) + 0.3 * chance(text)

    return scores(texts, score)


def shifted(texts):
    """Ranks texts as `sturdy` does, but flags nearly all of them."""
    return [{"fraud": (p := each["fraud"] ** 0.1), "normal": 1 - p} for each in sturdy(texts)]


def blocker(texts):
    return scores(texts, lambda text: 1.0)


def audited(victim, out, baseline=None, rows=ROWS, resume=False, lang=None, **settings):
    settings = zhadv.AuditSettings(**SMALL | settings)
    options = {"train": False, "baseline": baseline, "resume": resume, "lang": lang}
    return zhadv.audit(rows, victim, out, settings, **options)["victims"][0]


def start_project(folder, monkeypatch):
    monkeypatch.chdir(folder)
    (folder / "v.py").write_text(VICTIMS)
    write_records("data.csv", ({"text": text, "label": label} for text, label in ROWS))


def audit_command(run, victim, out, *more, code=0):
    named = ["--victim", f"py:v.py:{victim}", "--out", out, "--json"]
    return json.loads(run("audit", "data.csv", *FLAGS, *named, *more, code=code).stdout)
