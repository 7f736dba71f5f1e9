"""The networks and BERT, run by ONNX Runtime."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from zhadv.core.text import Unit
from zhadv.runtime.classifiers.batching import unpadded_batches
from zhadv.runtime.classifiers.inputs import Batch, Inputs
from zhadv.runtime.classifiers.vocabulary import TokenBatch

GRAPH = "network.onnx"
TOKENIZER = "tokenizer.json"
# Larger batches are no quicker on a CPU.
TEXTS_PER_BATCH = 128
BERT_TOKENS_PER_BATCH = 1024
ERRORS_ONLY = 3


def open_session(folder: Path, threads: int) -> Any:
    """A session that threads may share. With 0 `threads`, one call uses every core."""
    import onnxruntime

    # Its Windows builds would otherwise report their use.
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, ERRORS_ONLY
    # A memory plan is made and kept for each shape of input, and texts have many.
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(
        folder / GRAPH,
        options,
        ["CPUExecutionProvider"],
        # On a CPU, this fused step is slower than the two that it replaces.
        disabled_optimizers=["SkipLayerNormFusion"],
    )


class OnnxNetwork:
    """It is too small to gain from a second thread, so a call uses only the caller's."""

    def __init__(self, folder: Path, unit: Unit, spelled: bool) -> None:
        self._inputs = Inputs.read(folder, unit, spelled)
        self._session = open_session(folder, threads=1)

    def logits(self, texts: Sequence[str]) -> np.ndarray:
        return self._inputs.apply(self._run, texts, TEXTS_PER_BATCH)

    def _run(self, batch: Batch) -> np.ndarray:
        arrays = _named("text", batch.texts)
        if batch.endings is not None:
            arrays |= _named("ending", batch.endings)
            arrays["surface"] = np.asarray(batch.surface, np.float32)
        return self._session.run(None, arrays)[0]


def _named(name: str, batch: TokenBatch) -> dict[str, np.ndarray]:
    arrays = batch.bags._asdict() | {"ids": batch.ids, "lengths": batch.lengths}
    return {f"{name}_{part}": array for part, array in arrays.items()}


class OnnxBert:
    """Its tokenizer's file says where a text is cut. The graph takes no padding."""

    def __init__(self, folder: Path) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        # The variable that also limits numpy and torch. ONNX Runtime does not read it.
        limit = os.environ.get("OMP_NUM_THREADS", "")
        self._session = open_session(folder, int(limit) if limit.isdecimal() else 0)

    def logits(self, texts: Sequence[str]) -> np.ndarray:
        ids = [self._tokenizer.encode(text).ids for text in texts]
        lengths = np.array([len(own) for own in ids])
        batches = list(unpadded_batches(lengths, TEXTS_PER_BATCH, BERT_TOKENS_PER_BATCH))
        arrays = (np.array([ids[row] for row in rows], np.int64) for rows in batches)
        answers = np.concatenate([self._session.run(None, {"ids": each})[0] for each in arrays])
        return answers[np.concatenate(batches).argsort()]
