import pytest
from hypothesis import given, strategies as st

from zhadv.core.edits import Edit, Proposal, apply_edits
from zhadv.core.text import Document, segment
from zhadv.engine.draft import Draft, footprint

texts = st.text("我们十分讨厌这家银行的服务ab 1，😀𠮷", min_size=1, max_size=20)


def proposal(*edits):
    return Proposal(tuple(Edit(*edit, "test") for edit in edits), 1.0)


@given(st.text(st.characters(codec="utf-8"), max_size=40))
def test_words_join_back_into_the_text(text):
    assert "".join(segment(text)) == text


@given(texts, st.sampled_from(["word", "char"]), st.randoms(use_true_random=False))
def test_growing_a_draft_equals_applying_its_edits(text, unit, rng):
    document = Document(text, unit)
    draft = Draft(document)
    for _ in range(8):
        start = rng.randint(0, len(text))
        edits = [(start, min(start + rng.randint(0, 2), len(text)), "x" * rng.randint(1, 3))]
        if edits[0][1] + 2 <= len(text) and rng.random() < 0.4:
            edits.append((edits[0][1] + 1, edits[0][1] + 2, "y"))
        if draft.taken.isdisjoint(footprint(document, proposal(*edits))[0]):
            draft = draft.plus(proposal(*edits))
            assert draft.text == apply_edits(text, draft.edits)
    assert Draft(document, draft.proposals).cost == draft.cost


@pytest.mark.parametrize(
    ("unit", "edits", "cost"),
    [
        ("char", [(3, 5, "厌讨")], 2),
        ("char", [(1, 2, "讨"), (3, 4, "十")], 2),
        ("char", [(4, 4, "$")], 1),
        ("word", [(3, 5, "taoyan")], 1),
        ("word", [(4, 4, "$")], 1),
        ("word", [(1, 5, "烦")], 2),
    ],
)
def test_an_edit_costs_every_unit_that_it_changes(unit, edits, cost):
    assert footprint(Document("我十分讨厌", unit), proposal(*edits))[1] == cost


def test_a_word_is_edited_once():
    document = Document("我十分讨厌", "word")
    first, second = (footprint(document, proposal(e))[0] for e in [(3, 4, "tao"), (4, 4, "$")])
    assert set(first) & set(second)


def test_overlapping_edits_are_refused():
    with pytest.raises(ValueError, match="overlaps"):
        apply_edits("我十分讨厌", proposal((0, 2, "a"), (1, 3, "b")).edits)
