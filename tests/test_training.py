"""Training, predicting and the `train` command."""

import json
import random
import subprocess
import sys
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
import torch
from hypothesis import given, settings, strategies as st
from sklearn import metrics
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from zhadv.api.training import train
from zhadv.core.errors import ZhadvError
from zhadv.core.rows import Corpus
from zhadv.core.train_settings import NETWORKS, TFIDF_MODELS, TrainSettings
from zhadv.data.dataset import open_dataset
from zhadv.data.example import EXAMPLE
from zhadv.models.batching import shuffled_batches
from zhadv.models.classifiers.layers import BiRecurrent, Tokens, with_positions
from zhadv.models.classifiers.quality import measure_quality, quality_of
from zhadv.models.classifiers.surface import fit_surface
from zhadv.models.classifiers.training import train_classifier
from zhadv.models.convolution import PooledConvolution
from zhadv.models.device import pick_device
from zhadv.models.folder import load_classifier
from zhadv.runtime.classifiers.batching import sorted_batches
from zhadv.runtime.classifiers.surface import final_words, measure

MODELS = (*NETWORKS, *TFIDF_MODELS)
CUES = {"好评": "喜欢", "差评": "讨厌", "广告": "优惠"}
FILLER = ["今天", "这家", "米饭", "我们", "还是", "面条", "，"]
QUICK = {"dimensions": 16, "hidden": 8, "learning_rate": 0.05, "epochs": 8}
texts = st.text("喜欢讨厌优惠今天，。aB \n😀𠮷", max_size=30)


def cued(rows=90, multi_label=False, seed=0):
    """Texts whose labels are given away by a word each."""
    rng = random.Random(seed)
    pairs = []
    for row in range(rows):
        names = rng.sample(sorted(CUES), row % 3) if multi_label else [sorted(CUES)[row % 3]]
        words = [CUES[name] for name in names] + rng.choices(FILLER, k=rng.randint(1, 3))
        rng.shuffle(words)
        pairs.append(("".join(words), tuple(sorted(names)) if multi_label else names[0]))
    return Corpus(*zip(*pairs, strict=True))


@cache
def trained(model, multi_label=False):
    chosen = TrainSettings(model, **QUICK) if model in NETWORKS else TrainSettings(model)
    return train_classifier(cued(multi_label=multi_label), chosen)


@pytest.mark.parametrize(
    ("name", "multi_label"),
    [(name, False) for name in MODELS] + [(n, True) for n in ("textcnn", "ssu-bg", *TFIDF_MODELS)],
)
def test_learns_and_survives_saving(name, multi_label, tmp_path):
    model, unseen = trained(name, multi_label), cued(30, multi_label, seed=1)
    assert measure_quality(model, unseen).accuracy >= 0.85
    assert model.output == ("sigmoids" if multi_label else "probabilities")
    model.save(tmp_path / "model")
    assert {path.suffix for path in (tmp_path / "model").iterdir()} == {".json", ".safetensors"}
    loaded = load_classifier(tmp_path / "model")
    assert (loaded.labels, loaded.output) == (sorted(CUES), model.output)
    np.testing.assert_array_equal(loaded.predict(unseen.texts), model.predict(unseen.texts))
    assert loaded.predict([]).shape == (0, 3)


@pytest.mark.parametrize("name", MODELS)
@settings(max_examples=10)
@given(batch=st.lists(texts, max_size=4))
def test_an_answer_does_not_depend_on_its_batch(name, batch):
    model, batch = trained(name), [*batch, "", "今天喜欢" * 10]
    together = model.predict(batch)
    np.testing.assert_allclose(together.sum(1), 1)
    np.testing.assert_allclose(together, [model.predict([t])[0] for t in batch], rtol=1e-10)


def test_networks_read_past_the_length_that_they_learnt_from():
    model = train_classifier(cued(), TrainSettings(max_length=8, **QUICK))
    answers = model.predict(["今天" * 2000 + cue for cue in CUES.values()])
    assert [model.labels[column] for column in answers.argmax(1)] == list(CUES)
    assert model.truncated == 0


@pytest.mark.parametrize("name", ["peagcnn", "xgboost"])
def test_a_seed_reproduces_and_leaves_global_generators_alone(name, tmp_path):
    def answers(seed):
        chosen = TrainSettings(name, seed=seed, **QUICK | {"epochs": 2})
        train_classifier(cued(), chosen).save(tmp_path)
        return load_classifier(tmp_path).predict(["今天喜欢", "讨厌优惠"]).tolist()

    state = torch.get_rng_state()
    assert answers(1) == answers(1) != answers(2)
    assert torch.equal(state, torch.get_rng_state())


@pytest.mark.parametrize("name", ["textcnn", "bigru", "linear", "nbsvm"])
def test_tiny_data_with_a_class_of_one_row(name):
    corpus = Corpus(["很喜欢", "喜欢啊", "真讨厌", "讨厌啊", "优惠优惠"], list("aabbc"))
    model = train_classifier(corpus, TrainSettings(name))
    assert model.labels == ["a", "b", "c"]
    assert measure_quality(model, corpus).accuracy == 1


def test_early_stopping_keeps_the_best_epoch(caplog):
    corpus = cued(30)
    # Dev rows with the wrong labels get worse with every epoch.
    dev = Corpus(corpus.texts, [*corpus.labels[1:], corpus.labels[0]])
    with caplog.at_level("INFO", "zhadv"):
        model = train_classifier(corpus, TrainSettings(**QUICK | {"epochs": 100}), dev)
    errors = [record.args[1] for record in caplog.records if record.msg.startswith("Epoch")]
    truth = np.array(dev.labels)[:, None] == model.labels
    assert len(errors) < 100
    kept = np.square(model.predict(dev.texts) - truth).sum(1).mean()
    assert kept == pytest.approx(min(errors), rel=1e-4)
    assert kept < errors[-1]


@pytest.mark.parametrize("spelled", [False, True])
def test_a_word_model_sees_characters_only_if_spelled(spelled):
    model = train_classifier(cued(), TrainSettings(unit="word", spelled=spelled, **QUICK))
    known, unknown = model.predict(["喜", "厌"])
    assert np.array_equal(known, unknown) != spelled


@pytest.mark.parametrize("name", ["textcnn", "linear"])
def test_traits_carry_a_lesson_over_to_unseen_characters(name, tmp_path):
    sounds = {
        "喜洗": "xi",
        "欢獾": "huan",
        "讨套": "tao",
        "厌艳": "yan",
        "优忧": "you",
        "惠汇": "hui",
    }
    traits = {char: [f"sound:{sound}"] for chars, sound in sounds.items() for char in chars}
    train_classifier(cued(), TrainSettings(name, **QUICK), traits=traits).save(tmp_path)
    model = load_classifier(tmp_path)
    answers = model.predict(["今天洗獾", "今天套艳", "今天忧汇"])
    assert [model.labels[column] for column in answers.argmax(1)] == list(CUES)


@pytest.mark.parametrize(("name", "calls"), [("textcnn", 8), ("linear", 2)])
def test_an_adversary_sees_the_model_so_far_and_its_rows_are_learnt(name, calls):
    seen = []
    disguises = Corpus(["稀饭", "桃眼", "油灰"] * 5, list(CUES) * 5)

    def adversary(model):
        seen.append(model and model.predict(["喜欢"]).tolist())
        return disguises

    model = train_classifier(cued(), TrainSettings(name, **QUICK), adversary=adversary)
    assert len(seen) == calls
    assert seen[0] is None
    assert all(one != other for one, other in pairwise(seen))
    assert measure_quality(model, disguises).accuracy == 1


@cache
def linear_and_reference(classes):
    corpus = open_dataset(EXAMPLE).corpus()
    corpus = corpus.subset(
        [i for i, y in enumerate(corpus.labels) if y in corpus.classes[:classes]]
    )
    reference = make_pipeline(
        TfidfVectorizer(analyzer="char", ngram_range=(1, 2), sublinear_tf=True),
        LogisticRegression(C=10, solver="newton-cg"),
    )
    return train_classifier(corpus, TrainSettings("linear")), reference.fit(
        corpus.texts, corpus.labels
    )


@pytest.mark.parametrize("classes", [2, 4])
@given(batch=st.lists(texts, min_size=1, max_size=4))
def test_linear_equals_scikit_learn(classes, batch):
    model, reference = linear_and_reference(classes)
    np.testing.assert_allclose(model.predict(batch), reference.predict_proba(batch), atol=1e-9)


def test_linear_predicts_without_torch_or_scikit_learn(tmp_path):
    trained("linear").save(tmp_path)
    script = (
        "import sys; from zhadv.models.folder import load_classifier;"
        "load_classifier(sys.argv[1]).predict(['a']);"
        "print(sorted({'torch', 'sklearn'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path]).strip() == b"[]"


def random_tokens(lengths):
    generator = torch.Generator().manual_seed(0)
    vectors = torch.randn(6, 4, generator=generator, dtype=torch.float64)
    vectors[0] = 0
    ids = torch.randint(6, (len(lengths), max(lengths)), generator=generator)
    tokens = Tokens(vectors, ids, torch.tensor(lengths))
    return tokens._replace(ids=ids * tokens.mask()[..., 0])


@pytest.mark.parametrize("cell", [torch.nn.GRU, torch.nn.LSTM])
def test_recurrent_layer_equals_a_bidirectional_one_on_unpadded_texts(cell):
    layer = BiRecurrent(cell, 4, 3).double()
    reference = cell(4, 3, bidirectional=True).double()
    leftward = {f"{name}_reverse": value for name, value in layer.leftward.state_dict().items()}
    reference.load_state_dict(layer.rightward.state_dict() | leftward)
    tokens = random_tokens([5, 1, 3])
    states, final = layer(tokens)
    for row, length in enumerate(tokens.lengths):
        expected, _ = reference(tokens.sequences()[row, :length])
        torch.testing.assert_close(states[row, :length], expected)
        torch.testing.assert_close(final[row], torch.cat([expected[-1, :3], expected[0, 3:]]))


def test_pooled_convolution_equals_a_plain_one_with_its_gradients():
    layer, tokens = PooledConvolution(4, [3], 5).double(), random_tokens([7, 1, 4])
    padded = torch.nn.functional.pad(tokens.sequences().transpose(1, 2), (3, 3))
    ours, plain = layer(*tokens), layer.convolutions[0](padded).max(2).values.relu()
    torch.testing.assert_close(ours, plain)
    gradients = (torch.autograd.grad(out.sum(), list(layer.parameters())) for out in (ours, plain))
    torch.testing.assert_close(*gradients)


def test_position_encoding_alternates_by_dimension_and_can_be_switched_off():
    blank = Tokens(torch.zeros(1, 4), torch.zeros(1, 3, dtype=torch.long), torch.tensor([3]))
    expected = [np.sin(2), np.cos(2), np.sin(0.02), np.cos(0.02)]
    np.testing.assert_allclose(with_positions(blank).sequences()[0, 2] * 2, expected, rtol=1e-5)
    without = train_classifier(cued(), TrainSettings("peagcnn", position=False, **QUICK))
    assert without.predict(["喜欢"]).tolist() != trained("peagcnn").predict(["喜欢"]).tolist()


@given(st.lists(st.integers(0, 50), min_size=1, max_size=200), st.integers(1, 9))
def test_batches_hold_every_row_once_within_their_limits(lengths, size):
    lengths = np.array(lengths)
    by_length = list(sorted_batches(lengths, size, 40))
    for batches in (by_length, shuffled_batches(lengths, size, np.random.default_rng(0))):
        assert sorted(np.concatenate(batches)) == list(range(len(lengths)))
        assert all(1 <= len(rows) <= size for rows in batches)
    assert all(len(rows) == 1 or len(rows) * lengths[rows].max() <= 40 for rows in by_length)


def test_surface_features_and_final_words():
    assert final_words("我很喜欢。真是讨厌！！ You IDIOT... v1.5 ok") == [
        "喜欢",
        "讨厌",
        "idiot",
        "ok",
    ]
    values = measure("NO no！？ :)")
    assert len(values) == 11
    assert (values["capitals"], values["smilies"], values["share of distinct words"]) == (2, 1, 0.5)
    corpus = Corpus(["好吃？", "难吃啊？", "好吃。", "难吃啊。"], ["问", "问", "答", "答"])
    surface = fit_surface(corpus)
    assert (len(surface.names), surface.names[0]) == (8, "question marks")
    np.testing.assert_allclose(surface.transform(corpus.texts)[:, 0], [1, 1, -1, -1])


@given(st.integers(0, 1000))
def test_quality_agrees_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    scores, truth = rng.dirichlet([1, 1, 1], 12), np.arange(12) % 3
    quality = quality_of(scores, np.eye(3, dtype=bool)[truth], list("abc"), multi_label=False)
    chosen = scores.argmax(1)
    assert quality.confusion == metrics.confusion_matrix(truth, chosen).tolist()
    assert quality.loss == pytest.approx(metrics.log_loss(truth, scores))
    assert quality.accuracy == pytest.approx(metrics.accuracy_score(truth, chosen))
    assert quality.macro_f1 == pytest.approx(metrics.f1_score(truth, chosen, average="macro"))


def test_a_figure_that_the_rows_cannot_define_is_none():
    quality = quality_of(np.array([[0.9, 0.1]]), np.array([[True, False]]), ["a", "b"], True)
    absent = quality.classes["b"]
    assert (absent.precision, absent.recall, absent.f1, absent.auc) == (None,) * 4
    assert (quality.accuracy, quality.macro_auc, absent.confusion) == (1, None, [[1, 0], [0, 0]])


def test_the_defaults_learn_the_example(run, tmp_path):
    result = json.loads(run("train", EXAMPLE, "--out", tmp_path / "model", "--json").stdout)
    assert (result["model"], result["measured_on"]) == ("textcnn", "held-out")
    assert result["training_rows"] + result["rows"] == open_dataset(EXAMPLE).profile.rows
    assert result["accuracy"] >= 0.75


def test_command_with_multi_label_columns_and_a_dev_file(run, tmp_path):
    corpus = cued(multi_label=True)
    lines = [
        ",".join([text, *(str(int(name in label)) for name in CUES)])
        for text, label in zip(corpus.texts, corpus.labels, strict=True)
    ]
    data = tmp_path / "data.csv"
    data.write_text("\n".join(["text," + ",".join(CUES), *lines]), encoding="utf-8")
    dev = tmp_path / "dev.csv"
    dev.write_text("\n".join(["text," + ",".join(CUES), *(f"嗯{x}" for x in lines)]), "utf-8")
    output = run("train", data, "--model", "nbsvm", "--dev", dev, "--out", tmp_path / "m").stdout
    assert "On 90 dev rows:\nAccuracy 1.000" in output
    assert "False +" in output
    assert load_classifier(tmp_path / "m").output == "sigmoids"


def test_labels_stay_text_in_the_tables(run, tmp_path):
    data = tmp_path / "data.jsonl"
    rows = [{"text": "喜欢", "label": "[/red]"}, {"text": "讨厌", "label": "\x1b[2J"}]
    data.write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
    output = run("train", data, "--model", "linear", "--out", tmp_path / "m").stdout
    assert "[/red]" in output
    assert "\x1b[2J" not in output
    assert "The model has seen these rows" in output


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--sampler smote", "no text lies between two texts"),
        ("--epochs 0", "--epochs must be at least 1"),
        ("--learning-rate nan", "--learning-rate must be above 0"),
        ("--holdout 1", "--holdout"),
        ("--keep 0.5", "--keep needs --sampler"),
        ("--no-position", "needs --model peagcnn"),
        ("--spelled", "needs --unit word"),
        ("--pretrained other", "needs --model bert"),
        ("--model linear --vectors train", "--vectors needs one of"),
        ("--vectors missing.txt", "no vectors file missing.txt"),
        ("--learning-rate 1e30", "Training diverged"),
    ],
)
def test_bad_options_get_a_message(run, tmp_path, options, message):
    assert (
        message in run("train", EXAMPLE, "--out", tmp_path / "m", *options.split(), code=2).stderr
    )
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("data", "dev", "message"),
    [
        ([("喜欢", "a"), ("讨厌", "a")], None, "Every training row has the label 'a'"),
        ([("", "a"), (" ", "b")], None, "no labelled text"),
        ([("喜欢", "a"), ("讨厌", "b")], [("优惠", "c")], "'c', which no training row has"),
        ([("喜欢", "a"), ("讨厌", "b")], [("优惠", ("a", "b"))], "dev rows are multi-label"),
    ],
)
def test_data_that_cannot_be_learnt_gets_a_message(tmp_path, data, dev, message):
    with pytest.raises(ZhadvError, match=message):
        train(data, tmp_path / "model", dev=dev)


def test_cuda_is_used_only_where_there_is_one(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert pick_device("auto").type == "cpu"
    with pytest.raises(ZhadvError, match="no CUDA device"):
        pick_device("cuda")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert (pick_device("auto").type, pick_device("cpu").type) == ("cuda", "cpu")
