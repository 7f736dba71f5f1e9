"""Dotted paths into JSON, such as `data.results.*.label`. A `*` stands for each list item."""

from typing import Any


def steps(path: str) -> list[str]:
    return [step for step in path.split(".") if step]


def placed(value: Any, path: list[str]) -> Any:
    """The JSON that holds `value` at `path`."""
    if not path:
        return value
    if path[0] == "*":
        return [placed(item, path[1:]) for item in (value if isinstance(value, list) else [value])]
    return {path[0]: placed(value, path[1:])}


def picked(document: Any, path: list[str]) -> Any:
    """What `document` holds at `path`. In a list, a word picks the item with that `name`.

    Raises `LookupError`.
    """
    if not path:
        return document
    step, rest = path[0], path[1:]
    if isinstance(document, dict):
        return picked(document[step], rest)
    if isinstance(document, list) and step == "*":
        return [picked(item, rest) for item in document]
    if isinstance(document, list) and step.isdecimal():
        return picked(document[int(step)], rest)
    for item in document if isinstance(document, list) else ():
        if isinstance(item, dict) and item.get("name") == step:
            return picked(item, rest)
    raise LookupError(step)
