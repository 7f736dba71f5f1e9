"""Writes a trained network as an ONNX graph, layer by layer.

torch's exporter cannot trace these networks: their convolution loops over the data. ONNX also has
recurrent operators that take each text's length, which a trace would not use.
"""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from torch import Tensor, nn

from zhadv.core.errors import ZhadvError
from zhadv.exporting.graph import Graph
from zhadv.models.classifiers import networks
from zhadv.models.classifiers.layers import POSITION_BASE, Attention, BiRecurrent

#: For each of ONNX's gates, its place among torch's.
GATE_ORDER = {"GRU": [1, 0, 2], "LSTM": [0, 3, 1, 2]}


class Sequences(NamedTuple):
    """Values in the graph. `vectors` is (texts, steps, dimensions), and zero on padding."""

    vectors: str
    #: At least 1: an empty text is one unknown token.
    lengths: str
    #: (steps, 1): 0, 1, 2 and so on.
    steps: str
    #: (texts, steps, 1), false on padding.
    mask: str


def write_network(network: networks.Network, surface_features: int, path: Path) -> None:
    """The inputs have the names that `runtime.classifiers.onnx_models` gives them."""
    graph = Graph()
    table = graph.node("Identity", _array(network.embedding.weight))
    parts = [_encode(graph, network.encoder, _embed(graph, "text", table))]
    if surface_features:
        endings = _embed(graph, "ending", table)
        total = graph.node("ReduceSum", endings.vectors, [1], keepdims=0)
        counts = graph.node("Cast", endings.lengths, to=graph.type(np.float32))
        parts.append(graph.node("Div", total, graph.node("Unsqueeze", counts, [1])))
        parts.append(graph.input("surface", np.float32, "texts", surface_features))
    joined, head = graph.node("Concat", *parts, axis=1), network.head
    graph.save(path, graph.node("Gemm", joined, _array(head.weight).T, _array(head.bias)))


def _array(weights: Tensor) -> np.ndarray:
    return weights.detach().float().cpu().numpy()


def _embed(graph: Graph, name: str, table: str) -> Sequences:
    node, bag = graph.node, (f"{name}_tokens", f"{name}_features")
    rows = graph.input(f"{name}_rows", np.int64, *bag)
    weights = node("Unsqueeze", graph.input(f"{name}_weights", np.float32, *bag), [2])
    ids = graph.input(f"{name}_ids", np.int64, "texts", f"{name}_steps")
    lengths = node("Max", graph.input(f"{name}_lengths", np.int64, "texts"), 1)
    tokens = node("ReduceSum", node("Mul", node("Gather", table, rows), weights), [1], keepdims=0)
    steps = node("Unsqueeze", node("Range", 0, node("Gather", node("Shape", ids), 1), 1), [1])
    mask = node("Less", steps, node("Unsqueeze", lengths, [1, 2]))
    return Sequences(node("Gather", tokens, ids), lengths, steps, mask)


def _encode(graph: Graph, encoder: Any, texts: Sequences) -> str:
    node, kind = graph.node, type(encoder)
    if kind is networks.TextCNN:
        return _convolve(graph, encoder.convolution.convolutions, texts)
    if kind is networks.PEAGCNN:
        return _peagcnn(graph, encoder, texts)
    if kind not in (networks.FinalStates, networks.AttendedStates, networks.RCNN):
        raise ZhadvError(f"Export cannot carry a network with a {kind.__name__} encoder.")
    states, final = _recur(graph, encoder.recurrent, texts)
    if kind is networks.RCNN:
        return node("ReduceMax", _masked(graph, states, texts.mask, -np.inf), [1], keepdims=0)
    if kind is networks.AttendedStates:
        attended = _attend(graph, encoder.attention, states, texts.mask)
        return node("ReduceSum", attended, [1], keepdims=0)
    return final


def _masked(graph: Graph, values: str, mask: str, padding: float) -> str:
    return graph.node("Where", mask, values, np.float32(padding))


def _convolve(graph: Graph, layers: Any, texts: Sequences) -> str:
    node = graph.node
    channels, pooled = node("Transpose", texts.vectors, perm=[0, 2, 1]), []
    for layer in layers:
        (width,) = layer.kernel_size
        weights = _array(layer.weight), _array(layer.bias)
        windows = node("Conv", channels, *weights, pads=[width, width - 1])
        pooled.append(node("ReduceMax", windows, [2], keepdims=0))
    return node("Relu", node("Concat", *pooled, axis=1))


def _recur(graph: Graph, layer: BiRecurrent, texts: Sequences) -> tuple[str, str]:
    """The states at each step, and those after the whole text."""
    node, cells = graph.node, (layer.rightward, layer.leftward)
    operator = "GRU" if isinstance(layer.rightward, nn.GRU) else "LSTM"

    def stacked(name: str) -> np.ndarray:
        both, order = np.stack([_array(getattr(c, name)) for c in cells]), GATE_ORDER[operator]
        return np.stack(np.split(both, len(order), axis=1), axis=1)[:, order].reshape(both.shape)

    states, final = graph.outputs(
        2,
        operator,
        node("Transpose", texts.vectors, perm=[1, 0, 2]),
        stacked("weight_ih_l0"),
        stacked("weight_hh_l0"),
        np.hstack([stacked("bias_ih_l0"), stacked("bias_hh_l0")]),
        node("Cast", texts.lengths, to=graph.type(np.int32)),
        direction="bidirectional",
        hidden_size=layer.rightward.hidden_size,
        **({"linear_before_reset": 1} if operator == "GRU" else {}),
    )
    states = node("Reshape", node("Transpose", states, perm=[2, 0, 1, 3]), [0, 0, -1])
    return states, node("Flatten", node("Transpose", final, perm=[1, 0, 2]))


def _attend(graph: Graph, attention: Attention, states: str, mask: str | None = None) -> str:
    """Each of `states`, times its weight."""
    scores = graph.node("MatMul", graph.node("Tanh", states), _array(attention.query))
    scores = _masked(graph, scores, mask, -np.inf) if mask else scores
    return graph.node("Mul", graph.node("Softmax", scores, axis=1), states)


def _peagcnn(graph: Graph, encoder: Any, texts: Sequences) -> str:
    node, layers = graph.node, encoder.phrases.convolution.convolutions
    if encoder.position:
        texts = _with_positions(graph, texts, layers[0].in_channels)
    pooled = node("Reshape", _convolve(graph, layers, texts), [0, len(layers), -1])
    phrases = node("Mul", _attend(graph, encoder.attention, pooled), np.float32(len(layers)))
    sequence = _encode(graph, encoder.sequence, texts)
    return node("Concat", sequence, node("Flatten", phrases), axis=1)


def _with_positions(graph: Graph, texts: Sequences, dimensions: int) -> Sequences:
    node = graph.node
    # In double precision, since a long text's angles are large. A cosine is a shifted sine.
    steps = node("Cast", texts.steps, to=graph.type(np.float64))
    index = np.arange(dimensions)
    angles = node("Div", steps, POSITION_BASE ** ((index - index % 2) / dimensions))
    waves = node("Sin", node("Add", angles, index % 2 * np.pi / 2))
    encoding = node("Cast", node("Div", waves, dimensions**0.5), to=graph.type(np.float32))
    return texts._replace(
        vectors=_masked(graph, node("Add", texts.vectors, encoding), texts.mask, 0)
    )
