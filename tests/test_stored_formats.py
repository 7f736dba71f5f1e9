"""Files that a released version wrote. They must go on opening, and are never regenerated."""

import json
from pathlib import Path

import pytest

import zhadv

STORED = Path(__file__).with_name("stored")


@pytest.mark.parametrize("name", ["linear-1", "textcnn-1"])
def test_a_stored_model_gives_the_scores_in_its_stored_run(name):
    run = zhadv.RunFile(STORED / f"{name}.jsonl")
    (summary,) = zhadv.evaluate(run.path, [STORED / name])
    assert summary["cr"] == pytest.approx(run.meta["summary"]["cr"], rel=1e-3)
    assert summary["classes"] == run.meta["summary"]["classes"]


def test_a_newer_run_file_is_refused(tmp_path):
    (tmp_path / "run.jsonl").write_bytes((STORED / "linear-1.jsonl").read_bytes())
    (tmp_path / "run.meta.json").write_text(json.dumps({"format_version": 999}))
    with pytest.raises(zhadv.ZhadvError, match="Upgrade"):
        list(zhadv.RunFile(tmp_path / "run.jsonl").records())
