"""Writes a fine-tuned Hugging Face encoder as an ONNX graph, by tracing it."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from zhadv.core.errors import ZhadvError, import_extra
from zhadv.exporting.graph import OPSET
from zhadv.models.classifiers.bert import BertClassifier
from zhadv.models.hub.shortcuts import skipping_unread_tokens
from zhadv.runtime.classifiers.onnx_models import GRAPH, TOKENIZER

# Any text of several tokens will do, since the graph takes every length.
_SAMPLE = "今天的天气很好"


class _Logits(torch.nn.Module):
    """Takes token ids alone: with no padding and one sentence, the other inputs are constant."""

    def __init__(self, network: Any) -> None:
        super().__init__()
        self.network = network

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return self.network(input_ids=ids).logits


def write_bert(model: BertClassifier, folder: Path) -> None:
    import_extra("onnxscript", "export")
    kind = model.network.config.model_type
    if not model.tokenizer.is_fast:
        raise ZhadvError(
            f"Export cannot carry this {kind} model, because its tokenizer runs only inside "
            "transformers. Train from a --pretrained model that has a tokenizer.json."
        )
    shared = model.tokenizer.backend_tokenizer
    tokenizer = type(shared).from_str(shared.to_str())
    tokenizer.no_padding()
    tokenizer.enable_truncation(model.max_length, direction=model.tokenizer.truncation_side)
    tokenizer.save(str(folder / TOKENIZER), pretty=False)
    try:
        program = _trace(model.network, torch.tensor([tokenizer.encode(_SAMPLE).ids] * 2))
    except torch.onnx.OnnxExporterError as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise ZhadvError(f"Export cannot carry this {kind} model into ONNX: {cause}") from error
    _drop_notes(program.model)
    # Beside the graph, weights are mapped and not copied, and may exceed protobuf's 2 GB.
    program.save(folder / GRAPH, external_data=True)


def _trace(network: Any, ids: torch.Tensor) -> Any:
    # The other implementations trace into more steps, which guard against fully padded rows.
    network.set_attn_implementation("eager")
    sizes = dict.fromkeys(range(ids.ndim), torch.export.Dim.AUTO)
    with _quiet(), torch.no_grad(), skipping_unread_tokens(network):
        return torch.onnx.export(
            _Logits(network).eval(),
            (ids,),
            input_names=["ids"],
            dynamic_shapes=(sizes,),
            opset_version=OPSET,
            dynamo=True,
            verbose=False,
        )


def _drop_notes(model: Any) -> None:
    """The exporter notes each node's stack trace, which holds this machine's paths."""
    from onnxscript.ir.passes.common import ClearMetadataAndDocStringPass

    ClearMetadataAndDocStringPass()(model)


@contextmanager
def _quiet() -> Iterator[None]:
    """The exporter warns of libraries that are not installed, and of its own deprecations."""
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.setLevel(level)
