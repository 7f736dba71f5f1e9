"""A model folder written by `train` or `harden`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from zhadv.core.components import AnswerDefence, Defence
from zhadv.core.errors import ZhadvError
from zhadv.core.files import read_json, write_json
from zhadv.core.harden_settings import HardenSettings
from zhadv.core.parts import Options
from zhadv.core.victim import Victim
from zhadv.core.victim_spec import VictimSpec
from zhadv.models.folder import load_classifier
from zhadv.plugins.context import Context
from zhadv.plugins.options import call_factory
from zhadv.plugins.registry import registry
from zhadv.plugins.victims.defended import DefendedVictim, WindowedVictim
from zhadv.runtime.hardened import GUARD, RESTORER, load_guard, load_reader
from zhadv.runtime.reader import Reader
from zhadv.runtime.window_guard import WindowGuard

if TYPE_CHECKING:
    from zhadv.defence.hardening import Preprocessor

#: Names a registered defence that reads texts before the model and its own reader do.
DEFENCE = "defence.json"


def open_folder(argument: str, spec: VictimSpec) -> Victim:
    folder = Path(argument)
    if not folder.is_dir():
        raise ZhadvError(
            f"The victim {spec.name} is not a model folder. Other victims start with their kind: "
            "py:FILE:NAME, hf:, sklearn:, keywords:, openai: or http(s)://."
        )
    model = load_classifier(folder, spec.device)
    return defended(model, load_guard(folder), load_reader(folder), named_defence(folder))


def named_defence(folder: Path) -> Defence | None:
    """The defence that `harden --defence` put in front of the model in `folder`."""
    return open_defence(**read_json(folder / DEFENCE)) if (folder / DEFENCE).exists() else None


def defended(model: Victim, guard: WindowGuard | None, *defences: Defence | None) -> Victim:
    """A hardened model. A text passes the last of `defences` first, and the `guard` last."""
    victim = WindowedVictim(model, guard) if guard else model
    for defence in filter(None, defences):
        victim = DefendedVictim(victim, defence)
    return victim


def open_defence(name: str, options: Options) -> Defence:
    """It is made afresh whenever the model is opened, and so learns from no corpus."""
    factory = registry().load("defence", name)
    if isinstance(factory, type) and issubclass(factory, AnswerDefence):
        raise ZhadvError(
            f"A model is trained behind its --defence, but {name} decides answers and reads no "
            "text for it. To resist padding, give --only-label."
        )
    return call_factory("defence", name, options, Context())


def save_defences(
    preprocessor: "Preprocessor", guard: WindowGuard | None, settings: HardenSettings, folder: Path
) -> None:
    if preprocessor.restorer:
        preprocessor.restorer.save(folder / RESTORER)
    if isinstance(preprocessor.reader, Reader):
        preprocessor.reader.save(folder)
    if guard:
        write_json(folder / GUARD, asdict(guard))
    if name := settings.defence:
        options = {name: settings.options.get(name, {})}
        write_json(folder / DEFENCE, {"name": name, "options": options})
