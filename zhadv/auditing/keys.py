"""Names that follow a row or a disguised text from one audit to the next, whatever its place."""

import hashlib

from zhadv.core.record import Record
from zhadv.core.rows import Label, label_names

# 64 bits: two of a million texts share a key about once in 40 million audits.
KEY_BYTES = 8
KEY_PATTERN = f"k[0-9a-f]{{{2 * KEY_BYTES}}}"


def key_of(label: Label | None, *texts: str) -> str:
    """It starts with a letter, so that a spreadsheet does not take it for a number."""
    content = ascii((label_names(label), texts)).encode()
    return "k" + hashlib.blake2b(content, digest_size=KEY_BYTES).hexdigest()


def row_key(record: Record) -> str:
    return key_of(record["label"], record["text"])


def disguise_key(record: Record) -> str:
    return key_of(record["label"], record["text"], record["adversarial"])
