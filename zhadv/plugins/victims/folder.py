"""A model folder written by `train` or `harden`."""

from pathlib import Path

from zhadv.core.errors import ZhadvError
from zhadv.core.victim import Victim
from zhadv.core.victim_spec import VictimSpec
from zhadv.models.folder import load_classifier
from zhadv.plugins.victims.defended import DefendedVictim

#: Where a hardened model keeps the restorer that reads texts before it does.
RESTORER = "restore"


def open_folder(argument: str, spec: VictimSpec) -> Victim:
    folder = Path(argument)
    if not folder.is_dir():
        raise ZhadvError(
            f"The victim {spec.name} is not a model folder. Other victims start with their kind: "
            "py:FILE:NAME, hf:, sklearn:, keywords:, openai: or http(s)://."
        )
    classifier = load_classifier(folder, spec.device)
    if not (folder / RESTORER).exists():
        return classifier
    from zhadv.defence.restoring.restorer import Restorer

    return DefendedVictim(classifier, Restorer.load(folder / RESTORER))
