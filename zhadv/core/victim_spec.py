"""How to reach a victim and read its answers, as plain data."""

import hashlib
import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

from zhadv.core.errors import ZhadvError, unknown_name
from zhadv.core.parts import Options, Part, part_name
from zhadv.core.redaction import hidden, public_address
from zhadv.core.request_bodies import (
    checked_extra_body,
    checked_template,
    public_body,
    secret_values,
)
from zhadv.core.settings import require_at_least
from zhadv.core.victim import Output

# Room for a reasoning model to think, and about what it writes within the default time-out.
DEFAULT_REPLY_TOKENS = 2048
# Two letters at least, so that a Windows drive is not a kind.
_KIND = re.compile(r"([A-Za-z][\w-]+):(.*)", re.DOTALL)

# The fields that decide what a victim answers. The rest decide how it is reached.
_DECISIVE = (
    *("labels", "label_map", "thresholds", "output", "defence", "max_length"),
    *("request_field", "response_field", "one_text", "base_url", "instructions", "refusal_label"),
    *("extra_body", "request_template", "reply_pattern", "max_reply_tokens", "options"),
)
_JSON_OPTIONS = ("extra_body", "request_template")
_ABOVE_ZERO = (
    "batch_size",
    "max_length",
    "concurrency",
    "rate_limit",
    "timeout",
    "max_reply_tokens",
)
_OPTION_NAMES = {
    "thresholds": "threshold",
    "headers": "header",
    "output": "victim-output",
    "options": "option",
}
# An option with such a name is never stored.
_SECRET = re.compile("key|token|secret|password|credential|auth", re.IGNORECASE)


@dataclass(frozen=True, repr=False)
class VictimSpec:
    """`spec` is a model folder, `KIND:ARGUMENT` or an `http(s)://` address.

    Example: `VictimSpec("sklearn:model.pkl", thresholds={"spam": 0.3})`.
    """

    spec: str
    #: The victim's classes, in the order of its scores.
    labels: tuple[str, ...] | None = None
    #: From the victim's names to the data's.
    label_map: Mapping[str, str] = field(default_factory=dict)
    thresholds: Mapping[str, float] = field(default_factory=dict)
    output: Output | None = None
    defence: Part | None = None
    device: str = "auto"
    batch_size: int | None = None
    #: Tokens that an `hf:` model reads, or characters sent to a network victim.
    max_length: int | None = None

    request_field: str | None = None
    response_field: str | None = None
    one_text: bool = False
    #: `${NAME}` in a value, or in an address, is read from the environment.
    headers: Mapping[str, str] = field(default_factory=dict)
    ca_file: str | None = None
    concurrency: int = 4
    #: Requests per second.
    rate_limit: float | None = None
    timeout: float = 30.0
    retries: int = 4

    base_url: str | None = None
    key_variable: str = "OPENAI_API_KEY"
    instructions: str | None = None

    #: Set from the data when the victim is opened, for victims that must be told the task.
    data_labels: tuple[str, ...] = ()
    multi_label: bool = False

    #: The label of a text that the victim's content filter refuses.
    refusal_label: str | None = None
    #: The options of a plugin's victim, and of the defence.
    options: Options = field(default_factory=dict)

    #: Fields to add to each request, as a mapping or as JSON. None, or null, removes a field.
    extra_body: Mapping[str, Any] = field(default_factory=dict)
    #: The whole request, with `{{text}}`, or with `{{texts}}` and perhaps `{{count}}`.
    request_template: Any = None
    #: A regular expression whose group is the label in a reply, or `llama-guard` or `qwen3guard`.
    reply_pattern: str | None = None
    #: The most tokens that a chat model may write, its thinking included.
    max_reply_tokens: int | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "spec", os.fspath(self.spec))
        if self.output not in (None, *get_args(Output)):
            raise unknown_name("kind of output", str(self.output), get_args(Output))
        if self.labels is not None and not 0 < len(self.labels) == len(set(self.labels)):
            raise ZhadvError(f"--labels must name each class once, not {list(self.labels)}.")
        for label, threshold in self.thresholds.items():
            if not 0 <= threshold <= 1:
                raise ZhadvError(f"The threshold of {label} must be from 0 to 1, not {threshold}.")
        for name in _ABOVE_ZERO:
            value = getattr(self, name)
            if value is not None and not 0 < value < float("inf"):
                raise ZhadvError(f"{_option(name)} must be above 0, not {value}.")
        require_at_least(0, self, "retries")
        object.__setattr__(self, "extra_body", checked_extra_body(self.extra_body))
        if self.request_template is not None:
            object.__setattr__(self, "request_template", checked_template(self.request_template))
            if self.request_field:
                raise ZhadvError("Give either --request-template or --request-field.")
        try:
            re.compile(self.reply_pattern or "")
        except (re.error, OverflowError, RecursionError) as error:
            raise ZhadvError(f"--reply-pattern is not a regular expression: {error}.") from None

    @property
    def kind(self) -> str:
        return self._split()[0]

    @property
    def argument(self) -> str:
        """What follows `KIND:`, or the folder."""
        return self._split()[1]

    @property
    def name(self) -> str:
        """`spec` without its secrets, for messages and reports."""
        return public_address(self.spec)

    def describe(self) -> dict[str, Any]:
        """What decides the victim's answers, as JSON for run files. It holds nothing secret."""
        given = self._public_options()
        described = {"spec": self.name} | {key: given[key] for key in _DECISIVE if key in given}
        if self.headers:
            described["headers"] = sorted(self.headers)
        if query := "".join(url.partition("?")[2] for url in (self.spec, self.base_url or "")):
            described["query_checksum"] = _checksum(query)
        if secrets := secret_values([self.request_template, self.extra_body]):
            described["body_checksum"] = _checksum(json.dumps(sorted(secrets)))
        return described

    def arguments(self) -> list[str]:
        """The command-line arguments that give this spec, with `${NAME}` for each secret."""
        arguments = ["--victim", self.name]
        for name, value in self._public_options().items():
            if name in _JSON_OPTIONS:
                arguments += [_option(name), json.dumps(value, ensure_ascii=False)]
            elif isinstance(value, dict):
                joint = ": " if name == "headers" else "="
                for key, item in value.items():
                    arguments += [_option(name), f"{key}{joint}{item}"]
            elif value is True:
                arguments.append(_option(name))
            else:
                arguments += [_option(name), ",".join(value) if name == "labels" else str(value)]
        return arguments

    def __repr__(self) -> str:
        options = "".join(f", {key}={value!r}" for key, value in self._public_options().items())
        return f"VictimSpec({self.name!r}{options})"

    def _split(self) -> tuple[str, str]:
        match = _KIND.fullmatch(self.spec)
        if match is None or (":/" not in self.spec and Path(self.spec).is_dir()):
            return "folder", self.spec
        return match[1], match[2]

    def _public_options(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        options = vars(self) | {
            "labels": self.labels and list(self.labels),
            "label_map": dict(self.label_map),
            "thresholds": dict(self.thresholds),
            "headers": {name: hidden(name, value) for name, value in self.headers.items()},
            "defence": self.defence and part_name(self.defence),
            "options": {
                f"{name}.{key}": hidden(key, str(value)) if _SECRET.search(key) else value
                for name, values in self.options.items()
                for key, value in values.items()
            },
            "base_url": self.base_url and public_address(self.base_url),
            **{name: public_body(getattr(self, name)) for name in _JSON_OPTIONS},
        }
        defaults = vars(VictimSpec(self.spec))
        return {
            name: value
            for name, value in options.items()
            if value != defaults[name] and name not in ("data_labels", "multi_label")
        }


def _checksum(hidden_text: str) -> str:
    """Enough to notice `?model=v2` becoming `?model=v3`, too short to reveal a key."""
    return hashlib.sha256(os.fsencode(hidden_text)).hexdigest()[:4]


def _option(field_name: str) -> str:
    return "--" + _OPTION_NAMES.get(field_name, field_name.replace("_", "-"))
