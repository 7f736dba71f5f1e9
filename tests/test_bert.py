"""Fine-tuning and loading Hugging Face models."""

import numpy as np
import pytest
import torch
import transformers
from tiny_bert import tiny_bert

from zhadv.api.prediction import predict
from zhadv.api.training import train
from zhadv.core.errors import ZhadvError
from zhadv.core.train_settings import TrainSettings
from zhadv.models.folder import load_classifier
from zhadv.models.hub.loading import load_pretrained
from zhadv.models.hub.masked_lm import MaskedLM
from zhadv.models.hub.transformer_victim import TransformerVictim

CLASSIFIER = "AutoModelForSequenceClassification"
PAIRS = [
    (who + cue, label) for who in "我你他" for cue, label in [("喜欢", "a"), ("讨厌", "b")]
] * 4


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return tiny_bert(tmp_path_factory.mktemp("encoder"))


def settings(encoder, **changes):
    return TrainSettings("bert", pretrained=str(encoder), learning_rate=0.01, **changes)


@pytest.mark.parametrize("multi_label", [False, True])
def test_fine_tunes_only_the_top_layers_and_survives_saving(encoder, tmp_path, multi_label):
    pairs = [(text, (label,)) for text, label in PAIRS] if multi_label else PAIRS
    trained = train(pairs, tmp_path, settings(encoder, layers=1, epochs=8, max_length=16))
    assert trained.quality.accuracy == 1
    assert {path.suffix for path in tmp_path.iterdir()} == {".json", ".safetensors"}

    model, texts = load_classifier(tmp_path), ["", "我喜欢", "好" * 14, "好" * 15]
    assert model.output == ("sigmoids" if multi_label else "probabilities")
    np.testing.assert_allclose(model.predict(texts), trained.classifier.predict(texts), atol=1e-6)
    assert model.truncated == 1

    before = load_pretrained("AutoModelForMaskedLM", encoder)[1].bert.state_dict()
    after = model.network.bert.state_dict()
    changed = [name for name in before if not torch.equal(before[name], after[name])]
    assert changed
    assert all(name.startswith("encoder.layer.1.") for name in changed)


def test_a_seed_reproduces_even_over_a_head_for_other_labels(tmp_path):
    start = tiny_bert(tmp_path / "start", CLASSIFIER, labels=list("xyz"))
    first, again, other = (
        train(PAIRS, tmp_path / "m", settings(start, epochs=1, seed=seed)).classifier.predict(
            ["我"]
        )
        for seed in (0, 0, 1)
    )
    assert first.shape == (1, 2)
    assert first.tolist() == again.tolist() != other.tolist()
    with pytest.raises(ZhadvError, match="also an input"):
        train(PAIRS, tmp_path / "m", settings(tmp_path / "m"))


def test_another_architecture_trains_and_keeps_within_its_positions(encoder, tmp_path):
    tokenizer = load_pretrained("AutoModel", encoder)[0]
    sizes = {"hidden_size": 8, "num_hidden_layers": 2, "num_attention_heads": 1}
    config = transformers.RobertaConfig(
        vocab_size=len(tokenizer), max_position_embeddings=12, pad_token_id=0, **sizes
    )
    for part in (transformers.RobertaModel(config), tokenizer):
        part.save_pretrained(tmp_path / "start")
    model = train(
        PAIRS, tmp_path / "m", settings(tmp_path / "start", layers=1, epochs=1)
    ).classifier
    assert np.isfinite(model.predict(["好" * 50])).all()
    assert (model.max_length, model.truncated) == (11, 1)


def test_sorted_batches_give_the_pipelines_answers(tmp_path):
    tokenizer, network = load_pretrained(CLASSIFIER, tiny_bert(tmp_path, CLASSIFIER, labels="ab"))
    texts = ["好", "我很喜欢" * 30, "", "真难吃，不喜欢", "快" * 62]
    victim = TransformerVictim(tokenizer, network, batch_size=2)
    pipeline = transformers.pipeline("text-classification", network, tokenizer=tokenizer)
    expected = [
        [item["score"] for item in sorted(answer, key=lambda item: item["label"])]
        for answer in pipeline(texts, top_k=None, truncation=True)
    ]
    np.testing.assert_allclose(victim.predict(texts), expected, atol=1e-5)
    assert victim.truncated == 1


def test_loading_is_quiet_and_its_errors_are_clear(tmp_path, capfd):
    folder = tiny_bert(tmp_path / "encoder")
    capfd.readouterr()
    load_pretrained(CLASSIFIER, folder)
    assert capfd.readouterr() == ("", "")
    with pytest.raises(ZhadvError, match="answers would be random"):
        load_pretrained(CLASSIFIER, folder, complete=True)
    with pytest.raises(ZhadvError, match="Cannot load the Hugging Face model"):
        load_pretrained(CLASSIFIER, tmp_path)
    with pytest.raises(ZhadvError, match="Give a Hugging Face model as hf:"):
        load_classifier(folder)
    for path in folder.glob("tokenizer*"):
        path.unlink()
    with pytest.raises(ZhadvError, match="tokenizer"):
        load_pretrained(CLASSIFIER, folder)


@pytest.mark.parametrize(
    ("pad_id", "side"), [(0, "right"), (0, "left"), (1, "right"), (None, "left")]
)
def test_a_decoder_answers_in_a_batch_as_it_does_alone(encoder, pad_id, side):
    tokenizer = load_pretrained("AutoModel", encoder)[0]
    tokenizer.padding_side = side
    sizes = {"n_embd": 16, "n_layer": 1, "n_head": 1, "n_positions": 64, "initializer_range": 0.5}
    config = transformers.GPT2Config(vocab_size=len(tokenizer), pad_token_id=pad_id, **sizes)
    torch.manual_seed(0)
    network = transformers.GPT2ForSequenceClassification(config).eval()
    texts = [cue * count for cue in ("好", "难", "喜欢") for count in range(1, 6)]
    with torch.no_grad():
        alone = [network(**tokenizer(text, return_tensors="pt")).logits[0] for text in texts]
    victim = TransformerVictim(tokenizer, network)
    np.testing.assert_allclose(victim.logits(texts), torch.stack(alone), atol=1e-4)
    assert victim._takes_padding == ((pad_id, side) == (0, "right"))


def test_a_masked_lm_needs_its_head(tmp_path):
    with pytest.raises(ZhadvError, match="not trained for this task"):
        MaskedLM(str(tiny_bert(tmp_path, CLASSIFIER)), "cpu")


@pytest.mark.parametrize(("labels", "kept"), [("ba", True), ("ab", True), ("xy", False)])
def test_a_fine_tuned_head_keeps_the_meaning_of_its_labels(tmp_path, labels, kept):
    start = tiny_bert(tmp_path / "start", CLASSIFIER, labels=labels)
    barely = TrainSettings("bert", pretrained=str(start), learning_rate=1e-12, epochs=1)
    train(PAIRS, tmp_path / "m", barely)
    before, after = (predict(["我喜欢"], v)[0]["scores"] for v in (f"hf:{start}", tmp_path / "m"))
    if kept:
        assert after == pytest.approx(before, abs=1e-4)
    else:
        assert sorted(after.values()) != pytest.approx(sorted(before.values()), abs=1e-4)


def test_hf_reads_a_hardened_folder_with_its_restorer(encoder, tmp_path, monkeypatch):
    from zhadv.core.edits import Edit
    from zhadv.runtime.restorer import StoredRestorer

    class Unpinyin:
        def restore(self, texts):
            return [[Edit(0, 3, "好", "pinyin")] if text == "hao" else [] for text in texts]

    train(PAIRS, tmp_path, settings(encoder, epochs=1))
    (tmp_path / "restore").mkdir()
    monkeypatch.setattr(StoredRestorer, "load", lambda folder: Unpinyin())
    disguised, plain = predict(["hao", "好"], f"hf:{tmp_path}")
    assert disguised["scores"] == pytest.approx(plain["scores"], abs=1e-6)
