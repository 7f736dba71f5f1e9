"""Times a command in a process of its own, with its peak memory. Needs Linux or macOS."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

ZHADV = Path(sys.executable).with_name("zhadv")
# A child inherits its parent's peak memory, so a small process starts the command and reports it.
LAUNCHER = (
    "import os, subprocess, sys, time; started = time.perf_counter(); "
    "child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL); "
    "_, status, usage = os.wait4(child.pid, 0); "
    "print(status, time.perf_counter() - started, usage.ru_maxrss)"
)


class Cost(NamedTuple):
    seconds: float
    megabytes: int


def run_zhadv(*arguments, **variables):
    command = [sys.executable, "-S", "-c", LAUNCHER, ZHADV, *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    status, seconds, peak = done.stdout.split()
    if int(status):
        raise RuntimeError(f"zhadv {' '.join(command[5:])} failed:\n{done.stderr[-2000:]}")
    return Cost(float(seconds), int(peak) // (1024**2 if sys.platform == "darwin" else 1024))


def seconds_of(call):
    started = time.perf_counter()
    call()
    return time.perf_counter() - started
