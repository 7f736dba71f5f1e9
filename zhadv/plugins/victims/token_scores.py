"""Scores for the labels, from the log-probabilities of the tokens that spell a reply's label."""

import math
import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from zhadv.plugins.victims.reply_text import WRAPPING

# Some servers list the token that ends a reply, such as `<|im_end|>`.
_END_TOKEN = re.compile(rb"<.+>")
_ASCII_WRAPPING = WRAPPING.encode("ascii", "ignore")

Token = dict[str, Any]


def label_scores(
    tokens: Sequence[Token], answer: str, start: int, labels: Sequence[str], chosen: int
) -> list[float] | None:
    """A probability for each of `labels`, or None if the `tokens` do not give them.

    `answer` holds the label at position `chosen`, from the character `start`. By the chain rule,
    each other token that the model could have written there counts for the labels that it begins.
    """
    try:
        mass = _label_mass(tokens, answer, start, labels, chosen)
        total = sum(mass)
        return [each / total for each in mass] if math.isfinite(total) else None
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError):
        return None


def _label_mass(
    tokens: Sequence[Token], answer: str, start: int, labels: Sequence[str], chosen: int
) -> list[float]:
    # Bytes, since a token may be a part of a Chinese character.
    pieces = list(map(_bytes, tokens))
    if _END_TOKEN.fullmatch(pieces[-1]):
        pieces[-1] = b""
    # The last place, since the tokens of the model's thinking may come first.
    offset = b"".join(pieces).rindex(answer.encode()) + len(answer[:start].encode())
    starts = [0, *accumulate(map(len, pieces))]
    first = bisect_right(starts, offset) - 1
    lead = pieces[first][: offset - starts[first]]
    spellings = [label.encode().lower().strip(_ASCII_WRAPPING) for label in labels]

    def begun_by(written: bytes) -> list[int]:
        word = written.removeprefix(lead).lower().lstrip(_ASCII_WRAPPING)
        begun = [n for n, name in enumerate(spellings) if word and name.startswith(word)]
        return begun or [
            n for n, name in enumerate(spellings) if name == word.rstrip(_ASCII_WRAPPING)
        ]

    mass = [0.0] * len(labels)
    written, path, rivals = b"", 1.0, set(range(len(labels))) - {chosen}
    for token, piece in zip(tokens[first:], pieces[first:], strict=True):
        others = _other_tokens(token)
        for other in others:
            for index in (begun := begun_by(written + _bytes(other))):
                mass[index] += path * _probability(other) / len(begun)
        written += piece
        remaining = rivals.intersection(begun_by(written) if piece else ())
        # A label that is not among the listed tokens is no likelier than the last of them.
        unlisted = [index for index in rivals - remaining if not mass[index]]
        bound = min(map(_probability, others), default=1 - _probability(token))
        if unlisted and others and _probability(token) < bound:
            # The written token is not listed either, as under a grammar, so nothing ranks the two.
            raise ValueError(token)
        for index in unlisted:
            mass[index] = path * bound / len(unlisted)
        path *= _probability(token)
        if not (rivals := remaining):
            break
    mass[chosen] += path
    return mass


def _other_tokens(token: Token) -> list[Token]:
    listed = token.get("top_logprobs") or []
    others = [each for each in listed if _bytes(each) != _bytes(token)]
    if others == listed and any(each["logprob"] == token["logprob"] for each in others):
        # llama.cpp joins the tokens of one character, and lists the rivals of only the last.
        raise ValueError(token)
    return others


def _bytes(token: Token) -> bytes:
    listed = token.get("bytes")
    return bytes(listed) if listed and isinstance(listed, list) else token["token"].encode()


def _probability(token: Token) -> float:
    """JSON has no minus infinity, so a server may write null for it."""
    return 0.0 if token["logprob"] is None else math.exp(min(token["logprob"], 0))
