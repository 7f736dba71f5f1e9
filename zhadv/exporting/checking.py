"""Runs a new package in a process that cannot import zhadv, and compares its answers."""

import json
import math
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from zhadv.core.errors import ZhadvError
from zhadv.data.dataset import open_dataset
from zhadv.data.example import EXAMPLE
from zhadv.exporting.contents import Contents

#: The most that a score may differ. Single precision alone moves one by about 0.000001.
TOLERANCE = 0.001
# One in this many of the bundled example's rows, since BERT reads only tens in a second.
EXAMPLE_STEP = 15
#: Model-written texts that reach what ordinary ones do not: no token, disguises, and a cut.
PROBES = (
    "",
    " \n",
    "好",
    "OK",
    "Free WiFi, call 400-820-8820 or see https://example.com/a?b=1 :)",
    "加我薇信，领取ｈｏｎｇ包！！",
    "這家店真的太難吃了，不會再來",
    "我十分taoyan这家店，态度很cha",
    "办*理*贷*款，伱恏，氵去律咨询",
    "味道不\u200b错👍🏻，下次还来 1️⃣ [捂脸] 𠮷",
    "今天天气不错，我们一起去公园散步吧。" * 30 + "请立即转账到安全账户",
)
_NEVER_NEEDED = ("zhadv", "torch", "transformers", "sklearn", "scipy", "xgboost")
_ASK = """
import importlib, json, sys
job = json.load(sys.stdin)
sys.modules.update(dict.fromkeys(job["missing"]))
sys.path.insert(0, job["folder"])
package = importlib.import_module(job["name"])
print(json.dumps({name: getattr(package, name)(job["texts"]) for name in job["functions"]}))
"""


def built_in_texts() -> list[str]:
    rows = list(open_dataset(EXAMPLE).rows())
    return [*PROBES, *(row.text for row in rows[::EXAMPLE_STEP])]


def largest_difference(
    package: Path, contents: Contents, texts: list[str], undeclared: Iterable[str]
) -> float:
    """Of any score from the original's. It raises if that is too large, or if all else differs."""
    missing = {*_NEVER_NEEDED, *undeclared} - {package.name}
    given, largest = _ask(package, list(contents.answers), texts, missing), 0.0
    for function, original in contents.answers.items():
        wanted = json.loads(json.dumps(original(texts)))
        for text, ours, theirs in zip(texts, given[function], wanted, strict=True):
            if not (difference := _difference(ours, theirs)) <= TOLERANCE:
                raise ZhadvError(
                    f"The package would not answer as the original does, so it was not written. "
                    f"For the text that starts {text[:20]!r}, {function} gives {ours!s:.200}, "
                    f"and the original gives {theirs!s:.200}."
                )
            largest = max(largest, difference)
    return largest


def _ask(package: Path, functions: list[str], texts: list[str], missing: set[str]) -> Any:
    job = {"folder": str(package.parent), "name": package.name, "missing": sorted(missing)}
    # -B writes no bytecode, which would hold this machine's paths. -P ignores the current folder.
    done = subprocess.run(
        [sys.executable, "-B", "-P", "-c", _ASK],
        input=json.dumps(job | {"functions": functions, "texts": texts}).encode(),
        capture_output=True,
        check=False,
    )
    if done.returncode:
        lines = done.stderr.decode(errors="replace").strip().splitlines()
        cause = lines[-1] if lines else f"Python ended with code {done.returncode}"
        raise ZhadvError(f"The package does not run without zhadv, so it was not written: {cause}")
    return json.loads(done.stdout.splitlines()[-1])


def _difference(ours: Any, theirs: Any) -> float:
    """Between the numbers in two answers. It is infinite if anything else differs."""
    if isinstance(theirs, dict):
        return _difference(list(ours.items()), list(theirs.items()))
    if isinstance(theirs, list | tuple) and len(ours) == len(theirs):
        return max(map(_difference, ours, theirs), default=0.0)
    if isinstance(theirs, float) and math.isfinite(gap := abs(ours - theirs)):
        return gap
    return 0.0 if ours == theirs else math.inf
