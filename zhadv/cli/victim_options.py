"""The options that name victims and say how to read their answers."""

from typing import Any, get_args

import click

from zhadv.cli.options import comma_list, device, option_group
from zhadv.core.errors import ZhadvError
from zhadv.core.victim import Output
from zhadv.core.victim_spec import VictimSpec


def _pairs(option: str, values: tuple[str, ...], form: str) -> dict[str, str]:
    """`a=b,c=d`, from each use of an option."""
    pairs = {}
    for value in values:
        # A lone pair is taken whole, so that a label may hold a comma.
        for item in comma_list(value) if value.count("=") > 1 else [value]:
            key, _, setting = map(str.strip, item.partition("="))
            if not key or not setting:
                raise ZhadvError(f"{option} takes {form}, not {item!r}.")
            pairs[key] = setting
    return pairs


def _thresholds(values: tuple[str, ...]) -> dict[str, float]:
    try:
        return {label: float(p) for label, p in _pairs("--threshold", values, "LABEL=P").items()}
    except ValueError as error:
        raise ZhadvError(f"--threshold takes LABEL=P: {error}.") from None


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
    options |= {
        "label_map": _pairs("--label-map", label_map, "VICTIM_LABEL=DATA_LABEL"),
        "thresholds": _thresholds(thresholds),
        "headers": _headers(headers),
    }
    return [VictimSpec(spec, **options) for spec in specs]


def one_victim(victims: list[VictimSpec]) -> VictimSpec:
    if len(victims) != 1:
        raise click.UsageError("Give exactly one --victim.")
    return victims[0]


victims = option_group(
    "victims",
    _specs,
    [
        click.option(
            "--victim",
            "specs",
            multiple=True,
            metavar="SPEC",
            help="The model under test: a model folder, py:FILE:NAME, hf:NAME_OR_FOLDER, "
            "sklearn:FILE, keywords:FILE, openai:MODEL or an http(s):// address.",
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
            help="The score from which the victim gives this label.",
        ),
        click.option(
            "--victim-output",
            "output",
            type=click.Choice(get_args(Output)),
            help="What the victim's answers hold, if it does not say.",
        ),
        click.option("--defence", metavar="NAME", help="Put a defence in front of the victim."),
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
        click.option("--one-text", is_flag=True, help="http: send one text a request."),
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
            help="Requests under way at once.",
        ),
        click.option("--rate-limit", type=float, help="Most requests a second."),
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
            help="Further tries after a failed request.",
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
    ],
)
