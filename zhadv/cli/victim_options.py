"""The options that name victims and say how to read their answers."""

from collections.abc import Iterator
from typing import Any, get_args

import click

from zhadv.cli.options import (
    Decorator,
    comma_list,
    device,
    given_options,
    option_group,
    option_names,
)
from zhadv.cli.thresholds import thresholds_of_each
from zhadv.core.errors import ZhadvError
from zhadv.core.victim import Output
from zhadv.core.victim_spec import DEFAULT_REPLY_TOKENS, VictimSpec


def _pairs(option: str, values: tuple[str, ...], form: str) -> Iterator[tuple[str, str]]:
    """`a=b,c=d`, from each use of an option."""
    for value in values:
        # A lone pair is taken whole, so that a label may hold a comma.
        for item in comma_list(value) if value.count("=") > 1 else [value]:
            key, _, setting = map(str.strip, item.partition("="))
            if not key or not setting:
                raise ZhadvError(f"{option} takes {form}, not {item!r}.")
            yield key, setting


def _label_map(values: tuple[str, ...]) -> dict[str, str]:
    names: dict[str, str] = {}
    for theirs, ours in _pairs("--label-map", values, "VICTIM_LABEL=DATA_LABEL"):
        if names.setdefault(theirs, ours) != ours:
            raise ZhadvError(f"--label-map maps {theirs} to both {names[theirs]} and {ours}.")
    return names


def _headers(values: tuple[str, ...]) -> dict[str, str]:
    parts = [value.partition(":") for value in values]
    if not all(name.strip() and colon for name, colon, _ in parts):
        raise ZhadvError("--header takes 'NAME: VALUE'.")  # not quoted, as it may hold a key
    return {name.strip(): value.strip() for name, _, value in parts}


def _specs(
    specs: tuple[str, ...],
    label_map: tuple[str, ...],
    thresholds: tuple[str, ...],
    headers: tuple[str, ...],
    **options: Any,
) -> list[VictimSpec]:
    options |= {"label_map": _label_map(label_map), "headers": _headers(headers)}
    options["options"] = given_options(of_victims=True)
    # `evaluate` takes further victims as arguments: --victim A B.
    further = click.get_current_context().params.get("more_victims", ()) if specs else ()
    pairs = _pairs("--threshold", thresholds, "LABEL=P")
    each = thresholds_of_each(pairs, len(specs) + len(further))
    if len(specs) > 1 and further and any(own != each[0] for own in each):
        raise ZhadvError("With a --threshold for each victim, put --victim before every victim.")
    return [
        VictimSpec(spec, thresholds=own, **options)
        for spec, own in zip((*specs, *further), each, strict=True)
    ]


def one_victim(victims: list[VictimSpec]) -> VictimSpec:
    if len(victims) != 1:
        raise click.UsageError("Give exactly one --victim.")
    return victims[0]


_OPTIONS: list[Decorator] = [
    click.option(
        "--victim",
        "specs",
        multiple=True,
        metavar="SPEC",
        help="The model under test: a model folder, py:FILE:NAME, hf:NAME_OR_FOLDER, "
        "sklearn:FILE, keywords:FILE, matcher:FILE, openai:MODEL or an http(s):// address.",
    ),
    click.option(
        "--labels",
        type=comma_list,
        metavar="A,B,...",
        help="The victim's classes, in the order of its scores.",
    ),
    click.option(
        "--label-map",
        multiple=True,
        metavar="VICTIM=DATA,...",
        help="The data's name for each of the victim's labels.",
    ),
    click.option(
        "--threshold",
        "thresholds",
        multiple=True,
        metavar="LABEL=P",
        help="The score from which the victim gives this label. Give a label once for all "
        "victims, or once for each in their order, with LABEL=none for no threshold.",
    ),
    click.option(
        "--refusal-label",
        metavar="LABEL",
        help="The label of a text that the victim's content filter refuses.",
    ),
    click.option(
        "--victim-output",
        "output",
        type=click.Choice(get_args(Output)),
        help="What the victim's answers hold, if it does not say.",
    ),
    click.option(
        "--defence",
        metavar="NAME",
        help="Put a defence in front of the victim: restore, padding, or restore,padding.",
    ),
    device,
    click.option("--batch-size", type=int, help="Texts in one call or request to the victim."),
    click.option(
        "--max-length",
        type=int,
        help="Cut texts to this many tokens (hf) or characters (http, openai).",
    ),
    click.option(
        "--request-field",
        metavar="PATH",
        help="http: where the texts go in the JSON.  [default: texts, or text]",
    ),
    click.option(
        "--response-field",
        metavar="PATH",
        help="http: where the answers are in the JSON, such as data.results.*.label.",
    ),
    click.option("--one-text", is_flag=True, help="http: send one text per request."),
    click.option(
        "--extra-body",
        metavar="JSON",
        help="http, openai: fields to add to each request. null removes a field, as in "
        """'{"temperature": null}'.""",
    ),
    click.option(
        "--request-template",
        metavar="JSON",
        help='http, openai: the whole request, with "{{text}}", or "{{texts}}" and "{{count}}".',
    ),
    click.option(
        "--reply-pattern",
        metavar="PATTERN",
        help="http, openai: llama-guard, qwen3guard, or a regular expression whose group is the "
        "label in a reply.",
    ),
    click.option(
        "--header",
        "headers",
        multiple=True,
        metavar="'NAME: VALUE'",
        help="A request header. ${NAME} in the value is read from the environment.",
    ),
    click.option("--ca-file", metavar="FILE", help="Certificates to trust for https."),
    click.option(
        "--concurrency",
        type=int,
        default=VictimSpec.concurrency,
        show_default=True,
        help="The maximum concurrent requests.",
    ),
    click.option("--rate-limit", type=float, help="The maximum requests per second."),
    click.option(
        "--timeout",
        type=float,
        default=VictimSpec.timeout,
        show_default=True,
        help="Seconds that a request may take.",
    ),
    click.option(
        "--retries",
        type=int,
        default=VictimSpec.retries,
        show_default=True,
        help="The number of retries after a failed request.",
    ),
    click.option(
        "--base-url",
        metavar="URL",
        help="openai: the API's address, such as http://localhost:8000/v1.",
    ),
    click.option(
        "--key-variable",
        metavar="NAME",
        default=VictimSpec.key_variable,
        show_default=True,
        help="openai: the environment variable that holds the key.",
    ),
    click.option(
        "--instructions", metavar="TEXT", help="openai: what to tell the model about the task."
    ),
    click.option(
        "--max-reply-tokens",
        type=int,
        help="openai: the maximum tokens in a reply, thinking included.  "
        f"[default: {DEFAULT_REPLY_TOKENS}]",
    ),
]
victims = option_group("victims", _specs, _OPTIONS)


def victims_without(*names: str) -> Decorator:
    """For a command that has other uses for the options with these `names`."""
    kept = [option for option in _OPTIONS if option_names([option])[0] not in names]
    return option_group("victims", _specs, kept)
