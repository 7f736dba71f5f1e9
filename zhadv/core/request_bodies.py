"""The JSON that a user adds to a network victim's requests: checking it, and hiding its keys."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from zhadv.core.errors import ZhadvError
from zhadv.core.redaction import hidden

#: The marks in a request template.
TEXT, TEXTS, COUNT = "{{text}}", "{{texts}}", "{{count}}"
# No API nests its requests this deep, and deeper JSON could overflow the stack.
DEEPEST_NESTING = 32
# A longer run of letters is more likely to be a key than an English word or a setting.
LONGEST_ENGLISH_WORD = 23

_MARK = re.compile(r"\{\{\s*\w+\s*\}\}")
# `max_tokens` and `stop_token_ids` are settings.
_SECRET_NAME = re.compile(r"key|token(?!s|_id)|secret|pass|pwd|credential|auth|sig", re.I)
# A run of these with a digit in it may be a key, whatever its field is called.
_KEY_CHARACTERS = re.compile(r"[\w+/=.-]{13,}", re.ASCII)
# A model's name is often such a run too.
_NAMING_FIELDS = ("model", "name")

JsonPath = tuple[str, ...]


def with_leaves(value: Any, change: Callable[[JsonPath, Any], Any], path: JsonPath = ()) -> Any:
    """A copy of JSON, with `change(path, leaf)` in place of each scalar value."""
    if len(path) > DEEPEST_NESTING:
        raise ValueError("it is nested too deeply")
    if isinstance(value, Mapping):
        return {key: with_leaves(item, change, (*path, str(key))) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [with_leaves(item, change, (*path, str(n))) for n, item in enumerate(value)]
    return change(path, value)


def leaves(value: Any) -> list[tuple[JsonPath, Any]]:
    found: list[tuple[JsonPath, Any]] = []
    with_leaves(value, lambda *leaf: found.append(leaf))
    return found


def checked_extra_body(given: Any) -> dict[str, Any]:
    body = _parsed("--extra-body", given)
    if not isinstance(body, dict):
        raise ZhadvError("""--extra-body takes a JSON object, such as '{"seed": 1}'.""")
    if marks(body) & {TEXT, TEXTS, COUNT}:
        raise ZhadvError("--extra-body cannot place the texts. Use --request-template for that.")
    return body


def checked_template(given: Any) -> Any:
    template = _parsed("--request-template", given)
    used = marks(template)
    if len(used & {TEXT, TEXTS}) != 1:
        # Without its text, every request would get one answer, and no attack could change it.
        raise ZhadvError(f'--request-template must hold either "{TEXT}" or "{TEXTS}".')
    for _, leaf in leaves(template):
        for mark in marks(leaf) - {TEXT}:
            if leaf not in (TEXTS, COUNT):
                raise ZhadvError(
                    f"--request-template cannot fill in {mark} here. A string may hold {TEXT}, "
                    f'or be exactly "{TEXTS}" or "{COUNT}".'
                )
    return template


def marks(body: Any) -> set[str]:
    strings = (leaf for _, leaf in leaves(body) if isinstance(leaf, str))
    return {mark for string in strings for mark in _MARK.findall(string)}


def public_body(body: Any) -> Any:
    """`body` with a `${NAME}` in place of whatever may be a key."""

    def public(path: JsonPath, leaf: Any) -> Any:
        for number, secret in enumerate(_secrets(path, leaf)):
            name = "_".join([*path, str(number + 1)] if number else path)
            leaf = str(leaf).replace(secret, hidden(name, secret))
        return leaf

    return with_leaves(body, public)


def secret_values(body: Any) -> list[str]:
    """What `public_body` hides."""
    return [secret for path, leaf in leaves(body) for secret in _secrets(path, leaf)]


def _secrets(path: JsonPath, leaf: Any) -> list[str]:
    if type(leaf) not in (str, int) or not path or leaf == "":
        return []
    if any(map(_SECRET_NAME.search, path)) and not marks(leaf):
        return [str(leaf)] if hidden("", str(leaf)) != leaf else []
    if isinstance(leaf, int) or path[-1] in _NAMING_FIELDS:
        return []
    runs = _KEY_CHARACTERS.findall(re.sub(r"\$\{\w+\}", " ", leaf))
    return [run for run in runs if len(run) > LONGEST_ENGLISH_WORD or re.search(r"\d", run)]


def _parsed(option: str, given: Any) -> Any:
    """Plain JSON, from its text or from Python's containers. An error never quotes it."""
    try:
        body = with_leaves(json.loads(given) if isinstance(given, str) else given, lambda _, v: v)
        json.dumps(body, allow_nan=False)
    except (ValueError, TypeError, RecursionError) as error:
        raise ZhadvError(f"{option} is not valid JSON: {error}.") from None
    return body
