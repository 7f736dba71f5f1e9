"""Installs the example package with pip, and uses it through its entry point."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PACKAGE = ROOT / "examples" / "zhadv-emoji"


@pytest.fixture(scope="module")
def zhadv(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    offline = ["--no-deps", "--no-build-isolation", "--no-index", "--quiet"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *offline, "--target", site, PACKAGE], check=True
    )
    # A home of its own, because a new builder makes the dictionary stale.
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")])),
        "ZHADV_HOME": str(tmp_path_factory.mktemp("plugin-home")),
    }

    def run(*arguments):
        command = [sys.executable, "-c", "from zhadv.cli.main import main; main()", *arguments]
        done = subprocess.run(
            command, env=environment, cwd=PACKAGE, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_its_components_are_listed(zhadv):
    listed = json.loads(zhadv("plugins", "--json"))["components"]
    assert {(c["kind"], c["name"]) for c in listed if c["provider"] == "zhadv-emoji 1.0"} == {
        ("builder", "emoji"),
        ("strategy", "emoji"),
        ("scorer", "longest"),
        ("victim", "cues"),
    }


def test_its_table_is_built_and_looked_up(zhadv):
    found = json.loads(zhadv("dict", "钱", "--json"))["钱"]
    assert [entry["candidate"] for entry in found if entry["strategy"] == "emoji"] == ["💰", "💵"]


def test_its_strategy_scorer_and_victim_run_an_attack(zhadv, tmp_path):
    out = tmp_path / "run.jsonl"
    parts = ["--strategies", "emoji", "--scorer", "longest", "--victim", "cues:cues.json"]
    zhadv("attack", "messages.csv", *parts, "--out", out)
    records = [json.loads(line) for line in out.read_text(encoding="utf-8").splitlines()]
    assert [(record["adversarial"], record["status"]) for record in records] == [
        ("快来点开这个🔗看看吧", "success"),
        ("恭喜你得到一个🧧", "success"),
        ("明天上午九点开会", "failed"),
        ("晚上一起吃饭吗", "failed"),
    ]


def test_the_tutorial_quotes_the_package():
    page = (ROOT / "docs" / "plugins.md").read_text(encoding="utf-8")
    tutorial, _reference = page.split("\n## Strategies\n")
    files = [PACKAGE / "pyproject.toml", *PACKAGE.glob("zhadv_emoji/*.py")]
    sources = [file.read_text(encoding="utf-8") for file in files]
    blocks = re.findall(r"```(?:python|toml)\n(.*?)```", tutorial, re.DOTALL)
    assert blocks
    assert [block for block in blocks if not any(block in source for source in sources)] == []
