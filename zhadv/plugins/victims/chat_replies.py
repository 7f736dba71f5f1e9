"""The parts of a chat completion that zhadv reads, whether it came whole or as a stream."""

from typing import Any, NamedTuple

# The finish reasons of a filtered reply. Zhipu uses the second.
_FILTERED = ("content_filter", "sensitive")
# Those of a reply that the server ended before the model did.
_CUT_OFF = ("length", "model_length", "abort", "error", "insufficient_system_resource")


class ChatReply(NamedTuple):
    content: str
    #: Empty if the server gave no log-probabilities.
    tokens: list[dict[str, Any]]
    refused: bool
    cut_off: bool


def chat_reply(reply: Any) -> ChatReply:
    """Read a completion, or a list of its chunks.

    Raises `LookupError`, `TypeError` or `AttributeError` if it is neither.
    """
    streamed = isinstance(reply, list)
    if streamed:  # a chunk that reports usage has no choices
        choices = [c for chunk in reply for c in chunk.get("choices") or () if not c.get("index")]
    else:
        choices = [reply["choices"][0]]
    messages = [choice.get("delta" if streamed else "message") or {} for choice in choices]
    reasons = [choice["finish_reason"] for choice in choices if choice.get("finish_reason")]
    finish = reasons[-1] if reasons else None
    return ChatReply(
        content="".join(_text(message.get("content") or "") for message in messages),
        tokens=[token for choice in choices for token in _tokens(choice.get("logprobs"))],
        refused=finish in _FILTERED or any(message.get("refusal") for message in messages),
        cut_off=finish in _CUT_OFF or (streamed and finish is None),
    )


def _text(content: str | list[dict[str, Any]]) -> str:
    """Content may be a list of parts, with the thinking in parts of another type."""
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content if part["type"] == "text")


def _tokens(logprobs: Any) -> list[dict[str, Any]]:
    tokens = logprobs.get("content") if isinstance(logprobs, dict) else None
    return tokens if isinstance(tokens, list) else []
