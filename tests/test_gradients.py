"""Gradients: what victims estimate, and how a search gets at it."""

import numpy as np
import pytest
import torch
from hypothesis import given, strategies as st
from tiny_bert import tiny_bert

import zhadv
from zhadv import Edit, TrainSettings, VictimError, VictimSpec, apply_edits
from zhadv.core.rows import Corpus
from zhadv.engine.answers.checked_victim import CheckedVictim
from zhadv.models.classifiers.neural import untrained
from zhadv.plugins.victims.restored_changes import ChangeRestorer
from zhadv.runtime.classifiers.batching import sorted_batches

TEXT = "饭菜很好吃，送餐真快"
CLASSIFIER = "AutoModelForSequenceClassification"


def changed(text, change):
    return text[: change[0]] + change[2] + text[change[1] :]


def true_moves(victim, text, changes, weights):
    margins = victim.logits([text, *(changed(text, each) for each in changes)]) @ weights
    return margins[1:] - margins[0]


@pytest.fixture
def unfaded(monkeypatch):
    """The gradient is taken at the text itself, so that it can be checked by small steps."""
    monkeypatch.setattr("zhadv.models.linearisation.FADE", 0.0)


def bring_together(table, rows):
    """Make some vectors nearly equal, so that a first-order estimate between them is exact."""
    with torch.no_grad():
        table[rows] = table[rows[0]] + 1e-3 * (table[rows] - table[rows[0]])


@pytest.fixture(scope="module")
def bert_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bert")
    return tiny_bert(folder, CLASSIFIER, labels=["bad", "fair", "good"], max_length=16)


@pytest.fixture
def bert(bert_folder):
    return zhadv.open_victim(f"hf:{bert_folder}").victim


@pytest.mark.parametrize("model", ["textcnn", "bigru", "bilstm-att", "peagcnn", "ssu-bg"])
@pytest.mark.parametrize("unit", ["char", "word"])
def test_a_networks_estimate_is_its_derivative(model, unit, unfaded):
    texts = ["好，饭菜好，送餐快", "差，饭菜差，送餐慢"] * 2
    torch.manual_seed(0)
    corpus = Corpus(texts, ["a", "b"] * 2)
    victim = untrained(corpus, TrainSettings(model, unit=unit), None, "cpu")
    victim.finish()
    bring_together(victim.network.embedding.weight, [victim.vocabulary.index[c] for c in "好差"])
    text, changes = "饭菜，好，送餐好送餐", [(3, 4, "差"), (7, 8, "差")]
    estimates = victim.estimate_changes(text, changes, [1, -1])
    assert estimates == pytest.approx(true_moves(victim, text, changes, [1, -1]), rel=0.05)
    assert estimates[0] != estimates[1]
    assert victim.estimate_changes("", [(0, 0, "好")], [1, -1]).tolist() == [0]


def test_berts_estimate_is_its_derivative_and_leaves_it_as_it_was(bert, unfaded):
    ids = bert.tokenizer.convert_tokens_to_ids(list("好差棒吃喝"))
    bring_together(bert.network.get_input_embeddings().weight, ids)
    before = bert.predict([TEXT])
    changes, weights = [(3, 4, "差"), (3, 5, "棒喝"), (2, 5, "很好喝")], [1, 0, -1]
    estimates = bert.estimate_changes(TEXT, changes, weights)
    assert estimates == pytest.approx(true_moves(bert, TEXT, changes, weights), rel=0.1)
    assert (bert.predict([TEXT]) == before).all()
    assert all(parameter.grad is None for parameter in bert.network.parameters())


def test_changes_are_estimated_as_the_tokenizer_reads_them(bert):
    def estimate(*changes, text=TEXT):
        return bert.estimate_changes(text, changes, [1, 0, -1]).tolist()

    assert estimate((1, 1, "\u200b"), (1, 1, " "), (1, 2, "菜")) == [0, 0, 0]
    unknown, other_unknown, *rest = estimate(
        (3, 4, "龘"), (3, 4, "🐴"), (3, 4, "hao"), (3, 3, "不"), (3, 4, "")
    )
    assert unknown == other_unknown and len({0, unknown, *rest}) == 5
    inserted, whole = estimate((3, 3, "o"), (1, 3, "hao"), text="很ha吃")
    assert inserted == whole
    assert estimate((25, 26, "差"), text=TEXT * 3) == [0]


def test_shortcuts_change_no_answer(bert):
    texts = [TEXT, "好", "太难吃了"]
    with torch.no_grad():
        plain = bert.network(**bert.tokenizer(texts, padding=True, return_tensors="pt")).logits
    assert bert._takes_shortcuts
    assert bert.logits(texts) == pytest.approx(plain.numpy(), abs=1e-5)


@given(st.lists(st.integers(1, 60), min_size=1))
def test_a_batch_holds_little_padding(lengths):
    lengths = np.array(lengths)
    batches = list(sorted_batches(lengths, 8, 200, max_padding=10))
    assert sorted(np.concatenate(batches)) == list(range(len(lengths)))
    assert all((lengths[rows].max() - lengths[rows]).sum() <= 10 for rows in batches)


class Undoing:
    def restore(self, texts):
        forms = {"*": "", "女": "好", "h": "好吃"}
        return [
            [Edit(at, at + 1, forms[char], "test") for at, char in enumerate(text) if char in forms]
            for text in texts
        ]


@given(st.text("好差*女h", max_size=20), st.data())
def test_a_change_is_estimated_as_the_defence_restores_it(text, data):
    def read(text):
        return apply_edits(text, Undoing().restore([text])[0])

    start = data.draw(st.integers(0, len(text)))
    change = start, data.draw(st.integers(start, len(text))), data.draw(st.text("差*h", max_size=3))
    seen, (restored,) = ChangeRestorer(Undoing()).restored(text, [change])
    assert seen == read(text)
    assert changed(seen, restored) == read(changed(text, change))


def test_a_disguise_that_the_defence_undoes_gains_nothing(bert_folder):
    spec = VictimSpec(f"hf:{bert_folder}", defence=Undoing())
    gradients = zhadv.open_victim(spec).gradients
    moves = gradients.estimate("*" + TEXT, [(4, 5, "女"), (4, 4, "*"), (4, 5, "差")], "good")
    plain = zhadv.open_victim(f"hf:{bert_folder}").gradients.estimate(TEXT, [(3, 4, "差")], "good")
    assert moves.tolist() == [0, 0, pytest.approx(plain[0])]


class Weights(zhadv.Victim):
    """Its estimates show the weights that it was given."""

    offers_gradients = True

    def __init__(self, labels, output=None):
        self.labels, self.output = labels, output

    def predict(self, texts):
        raise NotImplementedError

    def estimate_changes(self, text, changes, weights):
        return weights


@pytest.mark.parametrize(
    ("victim", "rival", "weights"),
    [
        (Weights(["x", "b", "c"]), "c", [1, 0, -1]),
        (Weights(["x", "b", "c"]), None, [1, -0.5, -0.5]),
        (Weights(["x", "y", "c"]), "c", [0.5, 0.5, -1]),
        (Weights(["b", "x", "c"], "sigmoids"), None, [0, 1, 0]),
        (Weights(["c"], "sigmoids"), None, [-1]),
        (Weights(["c"], "sigmoids"), "c", [-1]),
    ],
)
def test_labels_are_named_as_in_the_data(victim, rival, weights):
    checked = CheckedVictim(victim, VictimSpec("v", label_map={"x": "a", "y": "a"}), "ac", False)
    changes = [(0, 0, "*")] * len(weights)
    assert checked.gradients.estimate("好", changes, "a", rival).tolist() == weights
    with pytest.raises(VictimError, match="one finite number per change"):
        checked.gradients.estimate("好", changes * 2, "a", rival)


def test_labels_only_hides_gradients(bert_folder, linear_folder):
    assert zhadv.open_victim(VictimSpec(f"hf:{bert_folder}", output="labels")).gradients is None
    assert zhadv.open_victim(linear_folder).gradients is None


class Cues(zhadv.Victim):
    """Its margin is a sum over characters, so its estimates are exact unless it `lies`."""

    labels, output, offers_gradients = ("a", "b"), "logits", True

    def __init__(self, lies=False):
        self.lies = lies

    def margin(self, text):
        return text.count("餐") + text.count("菜") - 0.5 + 5 * self.lies

    def predict(self, texts):
        return [[self.margin(text), 0] for text in texts]

    def estimate_changes(self, text, changes, weights):
        moves = [self.margin(changed(text, each)) - self.margin(text) for each in changes]
        return [weights[0] * (move - 100 * self.lies) for move in moves]


def gradient_attack(rows, victim, workers=1, **settings):
    settings = zhadv.AttackSettings("gradient", unit="char", rate=0.3, **settings)
    return list(zhadv.attack(rows, settings, victim=victim, train=False, workers=workers).records())


def test_the_search_makes_only_the_edits_that_the_gradients_show_it_needs():
    (record,) = gradient_attack([(TEXT, "a")], Cues())
    assert record["status"] == "success" and record["queries"] <= 6
    assert record["cost"] == 2 and not {"餐", "菜"} & set(record["adversarial"])


def test_only_real_answers_decide_and_a_stalled_search_stops():
    (record,) = gradient_attack([(TEXT, "a")], Cues(lies=True))
    assert (record["status"], record["stop_reason"]) == ("failed", "resisted")
    assert record["queries"] < 50
    (record,) = gradient_attack([(TEXT, "a")], Cues(lies=True), query_budget=80)
    assert (record["stop_reason"], record["queries"]) == ("out_of_queries", 80)


def test_the_search_refuses_a_victim_without_gradients(linear_folder, example):
    with pytest.raises(zhadv.ZhadvError, match="needs a victim that offers gradients"):
        gradient_attack(example[:5], linear_folder)


def test_workers_give_the_same_records(example, tmp_path):
    zhadv.train(example[100:], tmp_path / "cnn", TrainSettings("textcnn", unit="char", epochs=3))
    alone, pooled = (gradient_attack(example[:6], tmp_path / "cnn", count) for count in (1, 2))
    assert alone == pooled and any(record["status"] == "success" for record in alone)
