"""Which victims are block lists, and which words they hold."""

from collections.abc import Sequence

from zhadv.core.errors import ZhadvError
from zhadv.data.word_list import read_words
from zhadv.engine.answers.checked_victim import CheckedVictim
from zhadv.execution.victims import VictimLike, is_live, victim_spec
from zhadv.plugins.registry import registry
from zhadv.plugins.victims.wrapped import unwrapped


def is_block_list(victim: VictimLike) -> bool:
    """Whether its factory declares so. It is not opened."""
    factory = None if is_live(victim) else registry().load("victim", victim_spec(victim).kind)
    return getattr(factory, "is_block_list", False)


def mapped_label(victim: VictimLike, name: str) -> str:
    """What "allow" or "block" is called after `--label-map`."""
    return victim_spec(victim).label_map.get(name, name)


def listed_words(victims: Sequence[CheckedVictim]) -> list[str]:
    """The words of every victim that is a block list, in their order."""
    words: list[str] = []
    for victim in filter(is_block_list, victims):
        model = unwrapped(victim.victim)
        words += getattr(model, "words", None) or read_words(victim.spec.argument)
    return list(dict.fromkeys(words))


def require_block_list(victims: Sequence[VictimLike]) -> None:
    if not any(map(is_block_list, victims)):
        raise ZhadvError(
            "Only a block list can be audited with no labelled rows. Give DATA with labels, or "
            "--victim keywords:FILE or matcher:FILE."
        )
