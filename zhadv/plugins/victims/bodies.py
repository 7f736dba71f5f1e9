"""Builds a request's JSON from the user's template and extra fields."""

from collections.abc import Callable, Mapping
from typing import Any

from zhadv.core.request_bodies import COUNT, TEXT, TEXTS, JsonPath, with_leaves


def filled(template: Any, texts: list[Any]) -> Any:
    """`template` with `texts` in place of its marks. A mark inside a text stays as it is."""

    def fill(_: JsonPath, leaf: Any) -> Any:
        if leaf in (TEXTS, COUNT):
            return texts if leaf == TEXTS else len(texts)
        return leaf.replace(TEXT, texts[0]) if isinstance(leaf, str) and TEXT in leaf else leaf

    return with_leaves(template, fill)


def patched(body: Any, extra: Mapping[str, Any]) -> dict[str, Any]:
    """JSON Merge Patch (RFC 7396): objects are merged, and null removes a field."""
    result = dict(body) if isinstance(body, dict) else {}
    for name, value in extra.items():
        if value is None:
            result.pop(name, None)
        else:
            result[name] = patched(result.get(name), value) if isinstance(value, dict) else value
    return result


def with_strings(body: Any, change: Callable[[str], str]) -> Any:
    return with_leaves(body, lambda _, leaf: change(leaf) if isinstance(leaf, str) else leaf)
