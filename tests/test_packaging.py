"""zhadv as users get it: installed outside the checkout."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, encoding="utf-8", **options)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_the_main_job(source, tmp_path):
    if source == "wheel":
        python("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
        (package,) = tmp_path.glob("*.whl")
    elif (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("not a git checkout")
    site = tmp_path / "site"
    python("-m", "pip", "install", "--no-deps", "--no-build-isolation", "--target", site, package)
    # The wheel starts from an empty home, which shows that it holds the dictionaries' tables.
    home = {"ZHADV_HOME": str(tmp_path / "home")} if source == "wheel" else {}
    options = {"cwd": tmp_path, "env": os.environ | home | {"PYTHONPATH": str(site)}}
    assert str(site) in python("-c", "import zhadv; print(zhadv.__file__)", **options).stdout
    arguments = ["attack", "--scorer", "proto", "--strategies", "pinyin,split", "--json"]
    summary = json.loads(python(site / "bin" / "zhadv", *arguments, **options).stdout)
    assert summary["generated"] == 600


@pytest.mark.parametrize("argument", ["--help", "plugins"])
def test_start_up_imports_nothing_heavy(argument):
    start = "from zhadv.cli.main import main; main()"
    imported = python("-X", "importtime", "-c", start, argument).stderr.split()
    assert "click" in imported
    assert {"torch", "numpy", "rjieba", "httpx"}.isdisjoint(imported)


@pytest.mark.parametrize(
    ("module", "arguments", "extra"),
    [
        ("transformers", "attack --scorer random --strategies mlm", "bert"),
        ("xgboost", "train train.csv --model xgboost --out m", "xgboost"),
        ("imblearn", "train train.csv --model linear --sampler smote --out m", "smote"),
        ("gensim", "train train.csv --vectors train --out m", "vectors"),
        ("onnxruntime", f"export {ROOT}/tests/stored/textcnn-1 --name a --out a", "export"),
        ("ot", "evaluate run.jsonl --wmd", "wmd"),
        ("distributed", "attack --scorer random --scheduler tcp://127.0.0.1:1", "dask"),
    ],
)
def test_a_missing_extra_names_its_install_command(module, arguments, extra, run, tmp_path):
    run("example", tmp_path)
    start = f"import sys; sys.modules[{module!r}] = None; from zhadv.cli.main import main; main()"
    with pytest.raises(subprocess.CalledProcessError) as caught:
        python("-c", start, *arguments.split(), cwd=tmp_path)
    assert caught.value.returncode == 2
    assert f'pip install "zhadv[{extra}]"' in caught.value.stderr
