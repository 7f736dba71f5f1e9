"""Word2Vec vectors, read from a file or learnt from a corpus."""

import bz2
import gzip
import logging
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from zhadv.core.errors import ZhadvError, import_extra
from zhadv.core.files import PathLike

logger = logging.getLogger("zhadv")

_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open}
# A small corpus needs more passes to show Word2Vec this many tokens.
TOKENS_TO_LEARN_FROM = 3_000_000


def load_vectors(path: PathLike, wanted: Collection[str]) -> dict[str, np.ndarray]:
    """The wanted tokens' vectors from a word2vec file: text, or binary if it is named `.bin`."""
    path, wanted = Path(path), set(wanted)
    if not path.is_file():
        raise ZhadvError(f"There is no vectors file {path}.")
    read = _read_binary if ".bin" in path.suffixes else _read_text
    try:
        vectors = read(path, wanted)
    except (ValueError, EOFError, OSError) as error:
        raise ZhadvError(f"{path} is not a whole word2vec file: {error}") from error
    if not vectors:
        raise ZhadvError(f"{path} has no vector for any token of the data. Is it UTF-8 word2vec?")
    for token, vector in vectors.items():
        if not np.isfinite(vector).all():
            raise ZhadvError(f"{path}: the vector of {token!r} holds a value that is not finite.")
    logger.info("%s has vectors for %d of %d tokens.", path, len(vectors), len(wanted))
    return vectors


def _read_text(path: Path, wanted: set[str]) -> dict[str, np.ndarray]:
    """gensim would parse and hold every line: minutes and gigabytes for the usual Chinese files."""
    vectors: dict[str, np.ndarray] = {}
    dimensions = None
    # The original word2vec tool cuts long words in the middle of a character.
    with _OPENERS.get(path.suffix, open)(
        path, "rt", encoding="utf-8-sig", errors="replace"
    ) as file:
        for number, line in enumerate(file, 1):
            token, _, rest = line.replace("\t", " ", 1).partition(" ")
            if number == 1 and token.isdecimal() and rest.strip().isdecimal():
                dimensions = int(rest)
            elif token and token in wanted and token not in vectors:
                values = rest.split()
                dimensions = dimensions or max(len(values), 1)
                try:
                    vectors[token] = np.array(values, dtype=np.float32).reshape(dimensions)
                except ValueError:
                    raise ValueError(
                        f"line {number} should hold a token and {dimensions} numbers."
                    ) from None
    return vectors


def _read_binary(path: Path, wanted: set[str]) -> dict[str, np.ndarray]:
    keyed = import_extra("gensim.models", "vectors").KeyedVectors.load_word2vec_format(
        str(path.resolve()), binary=True, unicode_errors="replace"
    )
    return {token: keyed[token].copy() for token in keyed.index_to_key if token in wanted}


def train_vectors(
    token_lists: Sequence[Sequence[str]], dimensions: int, seed: int
) -> dict[str, np.ndarray]:
    """Skip-gram vectors for every token."""
    word2vec = import_extra("gensim.models", "vectors").Word2Vec
    tokens = sum(map(len, token_lists))
    if not tokens:
        raise ZhadvError("The texts are all empty, so there is nothing to learn vectors from.")
    keyed = word2vec(
        [list(text) for text in token_lists],
        vector_size=dimensions,
        sg=1,
        min_count=1,
        epochs=min(max(TOKENS_TO_LEARN_FROM // tokens, 3), 30),
        seed=seed,
        workers=1,  # More would not reproduce.
    ).wv
    return dict(zip(keyed.index_to_key, keyed.vectors, strict=True))
