"""An exported package against its original: size, scores, start-up and single texts.

    python benchmarks/export.py DATA textcnn    the hardened textcnn against zhadv.open_victim
    python benchmarks/export.py DATA bert       BERT against the transformers pipeline

Each side runs in a process of its own, and the package in an environment of its own. The two take
turns, so that a busy machine slows both alike.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import venv
from contextlib import ExitStack
from pathlib import Path
from statistics import mean, median

from common import Table, parser, shuffled
from victims import victim_folder

import zhadv

NAME = "exported_model"
# Each defines `ask(texts)`, which gives a {label: score} for each text.
PACKAGE = f"from {NAME} import predict as ask"
OPEN_VICTIM = """
import zhadv
victim = zhadv.open_victim(sys.argv[1]).__enter__()
def ask(texts): return [dict(answer.scores) for answer in victim.ask(texts)]
"""
PIPELINE = """
import transformers
pipeline = transformers.pipeline("text-classification", sys.argv[1], device="cpu", top_k=None)
limit = json.load(open(sys.argv[1] + "/model.json"))["settings"]["max_length"]
def ask(texts):
    answers = pipeline(texts, truncation=True, max_length=limit)
    return [{each["label"]: each["score"] for each in answer} for answer in answers]
"""
# Answers each line, a list of calls, with the answers and each call's wall and CPU seconds.
LOOP = """
for line in sys.stdin:
    done = []
    for texts in json.loads(line):
        wall, cpu = time.perf_counter(), time.process_time()
        answers = ask(texts)
        done.append([answers, time.perf_counter() - wall, time.process_time() - cpu])
    print(json.dumps([done, time.process_time()]), flush=True)
"""
TURNS = 10


class Side:
    """A process that has started and has answered one text."""

    def __init__(self, python, setup, folder):
        command = [python, "-c", f"import json, sys, time\n{setup}\n{LOOP}", folder]
        own = {"PYTHONPATH": ""} if setup is PACKAGE else {}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        started = time.perf_counter()
        self.process = subprocess.Popen(command, env=os.environ | own, cwd=folder, **pipes)
        self.calls([["味道不错"]])
        self.start = time.perf_counter() - started, self.cpu_so_far

    def calls(self, batches):
        print(json.dumps(batches), file=self.process.stdin, flush=True)
        done, self.cpu_so_far = json.loads(self.process.stdout.readline())
        return done


def megabytes(folder):
    return sum(p.lstat().st_size for p in folder.rglob("*") if not p.is_dir()) / 1e6


def installed(folder, work):
    """The Python of a new environment that holds the exported model, and what that added."""
    zhadv.export(folder, NAME, work / "package")
    venv.create(work / "venv", with_pip=True, symlinks=os.name != "nt")
    python = work / "venv" / ("Scripts" if os.name == "nt" else "bin") / "python"
    empty = megabytes(work / "venv")
    install = [python, "-m", "pip", "install", "-q", "--disable-pip-version-check"]
    subprocess.run([*install, work / "package"], check=True, env=os.environ | {"PYTHONPATH": ""})
    return python, megabytes(work / "venv") - empty, empty


def compare(sides, texts, starts):
    """`sides` are the arguments of the original's `Side`, and of the package's."""
    table = Table("Measure", "Original", "Exported", "Speed-up")

    def row(name, values, scale):
        table.row(name, *(f"{v * scale:.2f}" for v in values), f"{values[0] / values[1]:.2f}×")

    times = [[], []]
    for _ in range(starts):
        for own, arguments in zip(times, sides, strict=True):
            with (side := Side(*arguments)).process:
                own.append(side.start)
    with ExitStack() as stack:
        running, singles = [Side(*arguments) for arguments in sides], [[], []]
        for side, own in zip(running, times, strict=True):
            stack.enter_context(side.process)
            own.append(side.start)
        for turn in range(TURNS):
            for side, own in zip(running, singles, strict=True):
                own += side.calls([[text] for text in texts[turn::TURNS]])
    for clock, name in enumerate(["wall", "CPU"]):
        row(f"Start to first answer, {name} s", [median(t[clock] for t in o) for o in times], 1)
        for average in (median, mean):
            values = [average(call[1 + clock] for call in own) for own in singles]
            row(f"One text, {average.__name__} {name} ms", values, 1000)
    pairs = [(theirs[0][0], ours[0][0]) for theirs, ours in zip(*singles, strict=True)]
    gap = max(abs(theirs[label] - ours[label]) for theirs, ours in pairs for label in theirs)
    print(f"\nOn {len(texts)} texts, scores differ by at most {gap:.0e}.")


def main():
    arguments = parser(__doc__)
    arguments.add_argument("model", choices=["textcnn", "bert"])
    arguments.add_argument("--corpus", default="waimai")
    arguments.add_argument("--victim", type=Path, help="another folder of that kind of model")
    given = arguments.parse_args()
    is_bert = given.model == "bert"
    name = "bert" if is_bert else "textcnn-hardened"
    folder = (given.victim or victim_folder(given.data, given.corpus, name)).resolve()
    rows = shuffled(given.data, given.corpus, given.split)[: 100 if is_bert else 1000]
    with tempfile.TemporaryDirectory() as work:
        python, added, empty = installed(folder, Path(work))
        print(f"Installing adds {added:.0f} MB to an empty environment of {empty:.0f} MB.")
        original = sys.executable, PIPELINE if is_bert else OPEN_VICTIM, folder
        sides = original, (python, PACKAGE, folder)
        compare(sides, [text for text, _ in rows], starts=0 if is_bert else 4)


if __name__ == "__main__":
    main()
