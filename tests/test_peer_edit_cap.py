"""The count of edits that the peers are held to, which must match zhadv's own."""

import runpy
from pathlib import Path

import pytest

edit_cap = runpy.run_path(Path(__file__).parents[1] / "benchmarks" / "peers" / "edit_cap.py")


@pytest.mark.parametrize(
    ("adversarial", "cost"),
    [
        ("我十分讨厌你", 0),
        ("我十分淘厌泥", 2),
        ("我十分taoyan你", 2),
        ("我十分讨**厌你", 1),
        ("我十分厌讨你", 2),
        ("十分讨厌你啊", 2),
    ],
)
def test_edits_are_counted_by_alignment(adversarial, cost):
    assert edit_cap["cost"](edit_cap["edited_spans"]("我十分讨厌你", adversarial)) == cost


def test_the_cap_and_protected_spans_hold():
    cap = edit_cap["EditCap"]("点击URL领奖金", 0.25, ["[A-Z]{3,}"])
    assert cap.allows("点击URL岭讲金")
    assert not cap.allows("点击URL岭讲今")
    assert not cap.allows("点击U*RL领奖金")
