"""Keeps keys and passwords out of messages and run files."""

import json
import re
from collections.abc import Collection, Iterable
from typing import Any
from urllib.parse import quote

# The second form is a password with a bare slash, which a port and a path must not be taken for.
_CREDENTIALS = re.compile(r"(?<=://)([^/]*|[^/:\[]*:(?!\d+/)[^@]*)(?=@)")
_FROM_ENVIRONMENT = re.compile(r"((Bearer|Basic|Token) )?\$\{\w+\}")
# Hiding the value in `v=1` would also hide every 1 in a message.
SHORTEST_SECRET = 4


class Secrets:
    """Finds keys in what a server sends back, as they were sent or in an escaped form.

    Example: `Secrets(["sk-123"]).removed_from({"key": "sk-123"})` is `{"key": "***"}`.
    """

    def __init__(self, values: Iterable[str]) -> None:
        forms = set()
        for value in values:
            if len(value) >= SHORTEST_SECRET:
                in_json = json.dumps(value)[1:-1]
                forms |= {value, repr(value)[1:-1], in_json, in_json.replace("/", "\\/")}
                forms |= {quote(value), quote(value, safe="")}
        longest_first = sorted(forms, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(re.escape, longest_first)), re.I) if forms else None

    def removed_from(self, value: Any, keep: Collection[str] = ()) -> Any:
        """A text or parsed JSON with `***` for each secret. Strings in `keep` stay as they are."""
        if self._pattern is None:
            return value
        if isinstance(value, list):
            return [self.removed_from(item, keep) for item in value]
        if isinstance(value, dict):
            return dict(self.removed_from(list(item), keep) for item in value.items())
        if isinstance(value, str):
            return value if value in keep else self._pattern.sub("***", value)
        is_secret_number = type(value) is int and self._pattern.fullmatch(str(value))
        return "***" if is_secret_number and str(value) not in keep else value


def public_address(address: str) -> str:
    """`address` with a `${NAME}` in place of its user, its password and each query value."""
    address = _CREDENTIALS.sub(lambda match: hidden("credentials", match[0]), address)
    base, mark, query = address.partition("?")
    if not mark:
        return address
    pairs = (item.partition("=") for item in query.split("&"))
    return f"{base}?" + "&".join(
        f"{key}={hidden(key, value)}" if value.strip("=") else hidden("query", key)
        for key, _, value in pairs
    )


def hidden(name: str, value: str) -> str:
    if _FROM_ENVIRONMENT.fullmatch(value):
        return value
    return "${ZHADV_" + re.sub("[^A-Z0-9]", "_", name.upper()) + "}"
