"""`zhadv audit`."""

from pathlib import Path

import click

from zhadv.cli import attack_options, options
from zhadv.cli.audit_by_word import audit_by_word
from zhadv.cli.command_line import command_line
from zhadv.cli.config_file import config_file
from zhadv.cli.console import show_verdict
from zhadv.cli.data_options import Columns, columns_with_train
from zhadv.cli.report import language
from zhadv.cli.victim_options import victims
from zhadv.core.audit_settings import DEFAULT_RATE, RECIPES, AuditSettings
from zhadv.core.victim_spec import VictimSpec


def _numbers(value: str) -> tuple[float, ...]:
    return tuple(map(float, options.comma_list(value)))


_settings = options.option_group(
    "settings",
    options.with_options(AuditSettings),
    [
        click.option(
            "--fail-under",
            type=float,
            metavar="RECALL",
            help="Exit 1 unless every class keeps this recall, from 0 to 1, under attack.",
        ),
        click.option(
            "--rate",
            type=float,
            help="The verdict counts every attack up to this share of a text edited.  "
            f"[default: {DEFAULT_RATE}, or the highest of --rates]",
        ),
        click.option(
            "--rates",
            type=_numbers,
            metavar="A,B,...",
            help="The rates to attack at.  [default: 1/3, 2/3 and all of --rate]",
        ),
        click.option(
            "--unit",
            type=click.Choice(["word", "char"]),
            help=f"What is edited and counted.  [default: {AuditSettings.unit}]",
        ),
        click.option(
            "--recipes",
            type=options.comma_list,
            metavar="A,B,...",
            help=f"The attacks to run.  [default: {','.join(RECIPES)}]",
        ),
        click.option("--search", metavar="NAME", help="One more search to attack with."),
        click.option(
            "--rows-per-class",
            type=int,
            help="Rows to draw from each class.  [default: 100, or fewer with many classes]",
        ),
        click.option(
            "--total-queries",
            type=int,
            help="The maximum number of texts to send to each victim.  "
            "[default: enough for every row]",
        ),
        click.option(
            "--query-budget",
            type=int,
            help="The maximum number of texts that one row may ask about in one run.  "
            f"[default: {AuditSettings.query_budget}]",
        ),
        click.option(
            "--survivor-budget",
            type=int,
            help="The maximum number of texts that a surviving row may ask about in each "
            "stronger search.  "
            "[default: 20 times --query-budget; 1.4 times for a network victim or a transformer]",
        ),
        click.option(
            "--only-label",
            multiple=True,
            metavar="LABEL",
            help="A class that the victim must catch: gate on it, and try padding. May repeat.",
        ),
        click.option(
            "--fpr",
            type=float,
            metavar="SHARE",
            help="Set each victim's cut-off so that it flags this share of the other classes' "
            "clean rows, such as 0.01. It needs --only-label.",
        ),
        click.option(
            "--tolerance",
            type=float,
            metavar="RECALL",
            help="The largest drop from --baseline that passes even if it is real.  "
            f"[default: {AuditSettings.tolerance}]",
        ),
        *attack_options.limits,
        attack_options.seed,
    ],
)


@click.command("audit")
@click.argument("data", type=Path, required=False)
@click.option("--out", type=Path, required=True, metavar="DIR", help="The folder to write.")
@options.train
@options.no_train
@click.option(
    "--baseline",
    type=Path,
    metavar="DIR",
    help="Exit 1 if a victim is worse than in this earlier audit, and replay what broke it.",
)
@click.option(
    "--by-word",
    is_flag=True,
    help="Audit a block list word by word, and ignore DATA's labels.  "
    "[default: if there are no labels]",
)
@_settings
@config_file
@language
@click.option("--resume", is_flag=True, help="Continue the audit at --out.")
@options.workers
@options.scheduler
@options.as_json
@options.component_options
@columns_with_train
@victims
def command(
    data: Path | None,
    out: Path,
    train: Path | None,
    no_train: bool,
    baseline: Path | None,
    by_word: bool,
    settings: AuditSettings,
    lang: str,
    resume: bool,
    workers: int,
    scheduler: str | None,
    as_json: bool,
    columns: Columns,
    victims: list[VictimSpec],
) -> None:
    """Attack a sample of DATA in every way, and write a report.

    Give --victim twice to compare two models on the same rows. A block list needs no labels, and
    no DATA.
    """
    from zhadv.api.auditing import audit
    from zhadv.api.block_lists import is_audit_by_word
    from zhadv.reporting.audit_terminal import audit_summary

    context = click.get_current_context()
    if not victims:
        raise click.UsageError("Give --victim.")
    if data is None or by_word or is_audit_by_word(columns.of(data), victims):
        audit_by_word(columns.of_optional(data), victims, out, settings, lang, as_json)
        return
    summary = audit(
        columns.of(data),
        victims,
        out,
        settings,
        train=columns.training(train, no_train, data),
        baseline=baseline,
        lang=lang,
        resume=resume,
        workers=workers,
        scheduler=scheduler,
        device=context.params["device"],
        command=command_line(victims),
    )
    show_verdict(summary, audit_summary, as_json)
