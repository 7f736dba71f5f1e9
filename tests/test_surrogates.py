import numpy as np
import pytest
import torch
from hypothesis import given, strategies as st
from torch.nn import functional

from zhadv import AttackSettings
from zhadv.core.rows import Corpus
from zhadv.core.text import segment
from zhadv.data.dataset import open_dataset
from zhadv.data.example import EXAMPLE
from zhadv.models.convolution import PooledConvolution
from zhadv.models.surrogates.ngrams import CharacterSurrogate, WordSurrogate
from zhadv.models.surrogates.prototype import TAPS
from zhadv.models.surrogates.prototype_encoder import Encoder
from zhadv.models.surrogates.prototype_training import train_prototype_network
from zhadv.plugins.assembly import resolve_settings
from zhadv.plugins.context import Context
from zhadv.plugins.registry import registry
from zhadv.runtime.classifiers.vocabulary import EncodedTexts, Vocabulary

texts = st.text("好吃难差快递优惠中奖点击a1，😀", max_size=25)


@pytest.fixture(scope="module")
def corpus():
    return open_dataset(EXAMPLE).corpus()


@pytest.fixture(scope="module")
def network(corpus):
    return train_prototype_network(corpus, "char")


def encoded_plainly(network, units):
    bags = network.vocabulary.bags(list(units))
    vectors = (bags.weights[..., None] * network.embeddings[bags.rows]).sum(axis=1)
    padded = functional.pad(torch.from_numpy(vectors).T, (TAPS, TAPS))
    kernel = torch.from_numpy(network.kernel).permute(2, 0, 1)
    return functional.conv1d(padded, kernel, torch.from_numpy(network.bias)).amax(1).relu().numpy()


@given(text=texts)
def test_leave_one_out_equals_plain_encoding(network, text):
    shortened = [text, *(text[:i] + text[i + 1 :] for i in range(len(text)))]
    plain = [encoded_plainly(network, each) for each in shortened]
    np.testing.assert_allclose(network.leave_one_out(text), plain, atol=1e-5)


@given(left=texts, old=texts, new=texts, right=texts)
def test_a_change_is_embedded_as_the_changed_text(network, left, old, new, right):
    changed = network.embed(left + old + right, [(len(left), len(left + old), new)])[1]
    np.testing.assert_allclose(changed, encoded_plainly(network, left + new + right), atol=1e-5)


@pytest.fixture(scope="module")
def ngrams(corpus):
    return CharacterSurrogate.fit(corpus)


@given(left=texts, old=texts, new=texts, right=texts)
def test_a_change_is_scored_as_the_changed_text(ngrams, left, old, new, right):
    changed = ngrams.logits(left + old + right, [(len(left), len(left + old), new)])[1]
    np.testing.assert_allclose(changed, ngrams.logits(left + new + right, [])[0], atol=1e-6)


@pytest.mark.parametrize("kind", [CharacterSurrogate, WordSurrogate])
def test_linear_surrogates_learn_and_reload(kind, corpus, tmp_path):
    kind.fit(corpus.subset(range(480))).save(tmp_path)
    model, unseen = kind.load(tmp_path), corpus.subset(range(480, 600))
    given = [model.classes[model.logits(text, []).argmax()] for text in unseen.texts]
    assert np.mean(np.array(given) == unseen.labels) > 0.6


def test_prototypes_learn_from_two_classes_and_from_a_lone_row(corpus):
    rows = [i for i, label in enumerate(corpus.labels) if label in ("好评", "诈骗")]
    two = corpus.subset(rows)
    trained = train_prototype_network(Corpus([*two.texts, "独行"], [*two.labels, "独"]), "word")
    assert trained.held_out_accuracy > 0.75
    assert np.isfinite(trained.prototypes).all()


def test_pooled_convolution_matches_conv1d_with_its_gradients():
    generator = torch.Generator().manual_seed(0)
    layer = PooledConvolution(6, [3], 5).double()
    vectors = torch.randn(9, 6, generator=generator, dtype=torch.float64)
    vectors[0] = 0
    lengths = torch.tensor([7, 2, 0])
    ids = torch.randint(1, 9, (3, 7), generator=generator) * (torch.arange(7) < lengths[:, None])
    (conv,) = layer.convolutions
    plain = conv(functional.pad(vectors[ids].transpose(1, 2), (3, 3))).amax(2).relu()
    fast = layer(vectors, ids, lengths)
    torch.testing.assert_close(fast, plain)
    torch.testing.assert_close(*(torch.autograd.grad(x.sum(), conv.weight) for x in (fast, plain)))


@pytest.mark.parametrize("seed", range(5))
def test_the_sparse_backward_pass_gives_the_plain_gradients(corpus, seed):
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    tokens = [[], ["独"], *(segment(text) for text in rng.choice(corpus.texts, 20).tolist())]
    vocabulary = Vocabulary.fit(tokens, spelled=True)
    batch = EncodedTexts(tokens, vocabulary).batch(np.arange(len(tokens)))
    encoder = Encoder(len(vocabulary.features), 8)
    vectors = encoder.embedding(batch.bags)[batch.ids].transpose(1, 2)
    pooled = [
        layer(functional.pad(vectors, layer.kernel_size * 2)).max(2).values
        for layer in encoder.convolution.convolutions
    ]
    plain, fast = torch.cat(pooled, 1).relu(), encoder(batch)
    torch.testing.assert_close(fast, plain)
    # As in an episode, some texts have no gradient.
    upstream = torch.randn(plain.shape) * (torch.rand(len(plain), 1) < 0.6)
    both = (torch.autograd.grad(each, [*encoder.parameters()], upstream) for each in (fast, plain))
    torch.testing.assert_close(*both, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(("scorer", "prototypes"), [(None, False), ("margin", True)])
def test_query_trains_a_network_only_for_the_margin_scorer(scorer, prototypes):
    settings = resolve_settings(AttackSettings("query", scorer=scorer), trained=True)
    context = Context(settings, open_dataset(EXAMPLE))
    registry().load("search", "guided")(context)
    assert (
        any(folder.name.startswith("prototypes") for folder in context.resources.learnt)
        == prototypes
    )
