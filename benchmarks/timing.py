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
    "print(status, time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)"
)
# Set SPEED_CLOCK=cpu on a machine that other work shares.
BY_CPU = os.environ.get("SPEED_CLOCK") == "cpu"


class Cost(NamedTuple):
    seconds: float
    megabytes: int
    wall_seconds: float


def run_zhadv(*arguments, **variables):
    command = [sys.executable, "-S", "-c", LAUNCHER, ZHADV, *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    status, wall, cpu, peak = done.stdout.split()
    if int(status):
        raise RuntimeError(f"zhadv {' '.join(command[5:])} failed:\n{done.stderr[-2000:]}")
    megabytes = int(peak) // (1024**2 if sys.platform == "darwin" else 1024)
    return Cost(float(cpu if BY_CPU else wall), megabytes, float(wall))


def seconds_of(call):
    clock = time.process_time if BY_CPU else time.perf_counter
    started = clock()
    call()
    return clock() - started
