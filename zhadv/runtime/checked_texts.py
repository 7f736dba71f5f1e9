"""Checks the texts that a service passes in."""

from collections.abc import Iterable

from zhadv.core.errors import ZhadvError
from zhadv.core.rows import MAX_TEXT_LENGTH


def checked_texts(texts: Iterable[str], limit: float = MAX_TEXT_LENGTH) -> list[str]:
    """`texts` as a list, once each is found to be a string that is not too long."""
    if isinstance(texts, str | bytes | dict) or getattr(texts, "ndim", 1) != 1:
        raise TypeError("Give a list of texts. For one text, give [text].")
    texts = list(texts)
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            raise TypeError(f"texts[{index}] must be a string, not {type(text).__name__}.")
        if len(text) > limit:
            raise ZhadvError(
                f"texts[{index}] has {len(text):,} characters, and the limit is "
                f"{limit:,}. Cut it into parts."
            )
    return texts
