"""The options that decide an attack's edits."""

from collections.abc import Iterator

import click

from zhadv.cli.options import comma_list, option_group, with_options
from zhadv.core.settings import AttackSettings

scorer = click.option("--scorer", metavar="NAME", help="How units are ranked.")
unit = click.option(
    "--unit",
    type=click.Choice(["word", "char"]),
    default=AttackSettings.unit,
    show_default=True,
    help="What is ranked, edited and counted.",
)
rate = click.option(
    "--rate",
    type=float,
    default=AttackSettings.rate,
    show_default=True,
    help="The largest share of a text's units to edit.",
)
protect = click.option(
    "--protect", multiple=True, metavar="REGEX", help="Never edit text that matches. May repeat."
)
pairs = click.option(
    "--pairs",
    type=click.Path(exists=True, dir_okay=False),
    help="Real disguises to learn from, in the columns text and disguised.",
)


class _BansFile:
    """The bans in a file. A stored command gives the file's name."""

    def __init__(self, path: str) -> None:
        from zhadv.data.pairs import read_bans

        self._path, self._bans = path, read_bans(path)

    def __iter__(self) -> Iterator[tuple[str, str]]:
        return iter(self._bans)

    def __str__(self) -> str:
        return self._path


#: The edit limits of every command that edits text.
limits = [
    click.option(
        "--strategies", type=comma_list, metavar="A,B,...", help="The kinds of disguise to use."
    ),
    click.option(
        "--constraints", type=comma_list, metavar="A,B,...", help="The rules that keep the meaning."
    ),
    protect,
    pairs,
    click.option(
        "--bans", type=_BansFile, metavar="FILE", help="Banned edits, from review --bans."
    ),
    click.option(
        "--min-closeness", type=float, help="The minimum closeness in sound or look, from 0 to 1."
    ),
]
seed = click.option("--seed", type=int, default=0, show_default=True, help="The random seed.")
vectors = click.option(
    "--vectors",
    type=click.Path(exists=True, dir_okay=False),
    help="A word2vec file, for proto's initial embeddings and textfooler's synonyms.",
)
masked_lm = click.option(
    "--masked-lm",
    metavar="MODEL",
    default=AttackSettings.masked_lm,
    show_default=True,
    help="The Hugging Face model for mlm and attention.",
)

settings = option_group(
    "settings",
    with_options(AttackSettings),
    [
        click.option(
            "--recipe",
            metavar="NAME",
            default=AttackSettings.recipe,
            show_default=True,
            help="aegp, transfer, query, thorough, gradient, padding, textfooler, bert-attack, "
            "clare, or a plugin's recipe.",
        ),
        scorer,
        click.option("--search", metavar="NAME", help="How edits are chosen."),
        unit,
        rate,
        click.option("--query-budget", type=int, help="The maximum number of queries per row."),
        click.option("--target", metavar="LABEL", help="Succeed only by reaching this label."),
        click.option(
            "--only-label",
            multiple=True,
            metavar="LABEL",
            help="Attack only this class's rows. May repeat.",
        ),
        *limits,
        click.option("--min-similarity", type=float, help="The minimum sentence similarity."),
        seed,
        vectors,
        masked_lm,
        click.option(
            "--sentence-encoder",
            metavar="MODEL",
            help="The Hugging Face model for the similarity constraint.",
        ),
    ],
)
