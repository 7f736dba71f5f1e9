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
    "--protect", multiple=True, metavar="REGEX", help="Leave what matches alone. May repeat."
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
        "--strategies", type=comma_list, metavar="A,B,...", help="The disguises to draw on."
    ),
    click.option(
        "--constraints", type=comma_list, metavar="A,B,...", help="The guards on meaning."
    ),
    protect,
    pairs,
    click.option(
        "--bans", type=_BansFile, metavar="FILE", help="Edits never to make, as review writes them."
    ),
    click.option(
        "--min-closeness", type=float, help="The least closeness in sound or look, from 0 to 1."
    ),
]
seed = click.option("--seed", type=int, default=0, show_default=True, help="Decides every draw.")
vectors = click.option(
    "--vectors",
    type=click.Path(exists=True, dir_okay=False),
    help="A word2vec file: the start of proto's embeddings, and textfooler's neighbours.",
)
masked_lm = click.option(
    "--masked-lm",
    metavar="MODEL",
    default=AttackSettings.masked_lm,
    show_default=True,
    help="The Hugging Face model behind mlm and attention.",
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
            help="aegp, transfer, query, textfooler, bert-attack, clare, or a plugin's.",
        ),
        scorer,
        click.option("--search", metavar="NAME", help="How edits are chosen."),
        unit,
        rate,
        click.option("--query-budget", type=int, help="The most texts that one row may ask about."),
        click.option("--target", metavar="LABEL", help="Succeed only by reaching this label."),
        click.option(
            "--only-label",
            multiple=True,
            metavar="LABEL",
            help="Attack only this class's rows. May repeat.",
        ),
        *limits,
        click.option("--min-similarity", type=float, help="The least sentence similarity."),
        seed,
        vectors,
        masked_lm,
        click.option(
            "--sentence-encoder",
            metavar="MODEL",
            help="The Hugging Face model behind the similarity constraint.",
        ),
    ],
)
