"""Turns whatever names a victim into a `CheckedVictim`."""

import os
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from zhadv.core.components import AnswerDefence
from zhadv.core.errors import ZhadvError
from zhadv.core.files import PathLike
from zhadv.core.parts import Part
from zhadv.core.victim import Victim
from zhadv.core.victim_spec import VictimSpec
from zhadv.engine.answers.checked_victim import CheckedVictim
from zhadv.engine.answers.guarded_victim import GuardedVictim
from zhadv.plugins.context import Context
from zhadv.plugins.options import call_factory, check_options
from zhadv.plugins.registry import registry
from zhadv.plugins.victims.python import as_victim, split_reference
from zhadv.plugins.victims.wrapped import BorrowedVictim

VictimLike = VictimSpec | PathLike | Victim | CheckedVictim | Callable[[list[str]], Any]
# The kind in the spec that names a live object.
LIVE = "object"


def victim_spec(victim: VictimLike) -> VictimSpec:
    """The spec of a victim. That of a live object names it, but cannot open it again."""
    if isinstance(victim, VictimSpec):
        return victim
    if isinstance(victim, CheckedVictim):
        return victim.spec
    if isinstance(victim, str | os.PathLike):
        return VictimSpec(os.fspath(victim))
    return VictimSpec(f"{LIVE}:{getattr(victim, '__qualname__', type(victim).__qualname__)}")


def open_victim(
    victim: VictimLike,
    classes: Sequence[str] = (),
    multi_label: bool = False,
    context: Context | None = None,
    unused_labels: Sequence[str] = (),
) -> CheckedVictim:
    """Load a victim for data that has these `classes`, or none. Use the result in a `with`.

    Every function that takes a victim also takes the result, so a model need be loaded only once.
    A victim that is already open stays the caller's: it is neither changed nor closed.

    Example:
        with open_victim("model") as victim:
            records = zhadv.predict("test.csv", victim)
    """
    # The training rows show which classes there are when the data holds only some.
    train = context.train if context and classes else None
    other_classes = [*(train.profile.classes if train else ()), *unused_labels]
    if isinstance(victim, CheckedVictim):
        if not classes:
            classes, multi_label = victim.spec.data_labels, multi_label or victim.spec.multi_label
        other_classes += victim.spec.data_labels
        borrowed = BorrowedVictim(victim.victim)  # with its defence, if it has one
        guard = victim.defence if isinstance(victim, GuardedVictim) else None
        return _checked(guard, borrowed, victim.spec, classes, multi_label, other_classes)
    spec = replace(
        victim_spec(victim), data_labels=(*classes, *unused_labels), multi_label=multi_label
    )
    if isinstance(victim, VictimSpec | str | os.PathLike):
        check_options(spec.options, (spec.defence,))
        model = as_victim(call_factory("victim", spec.kind, spec.options, spec.argument, spec))
    else:
        model = BorrowedVictim(as_victim(victim))
    try:
        if spec.batch_size:
            model.batch_size = spec.batch_size
        guard = None
        if spec.defence:
            resources = context.for_defence() if context else Context(device=spec.device)
            for part in reversed(_defences(spec)):
                defence = call_factory("defence", part, spec.options, resources)
                if not isinstance(defence, AnswerDefence):
                    from zhadv.plugins.victims.defended import DefendedVictim

                    model = DefendedVictim(model, defence)
                elif guard:
                    raise ZhadvError("--defence may name only one defence that decides answers.")
                else:
                    guard = defence
        return _checked(guard, model, spec, classes, multi_label, other_classes)
    except BaseException:
        model.close()
        raise


def _defences(spec: VictimSpec) -> Sequence[Part]:
    return spec.defence.split(",") if isinstance(spec.defence, str) else [spec.defence]


def _checked(guard: AnswerDefence | None, *arguments: Any) -> CheckedVictim:
    return GuardedVictim(guard, *arguments) if guard else CheckedVictim(*arguments)


def is_live(victim: VictimLike) -> bool:
    """Whether it is an object in this process, which no other could open."""
    return victim_spec(victim).kind == LIVE


def is_remote(spec: VictimSpec) -> bool:
    """Whether the victim's factory declares that it is reached over a network."""
    return not is_live(spec) and getattr(registry().load("victim", spec.kind), "is_remote", False)


def victim_file(victim: VictimLike) -> Path | None:
    """The local file or folder that a victim is loaded from, if there is one."""
    spec = victim_spec(victim)
    if is_live(spec) or is_remote(spec):
        return None
    names = filter(None, (spec.argument, split_reference(spec.argument)[0]))
    return next(filter(Path.exists, map(Path, names)), None)


def defence_files(victim: VictimLike) -> dict[str, Path]:
    """The files that the victim's defences read, by the option that gives each: `restore.words`."""
    spec, files = victim_spec(victim), {}
    for defence in _defences(spec):
        if isinstance(defence, str) and (given := spec.options.get(defence)):
            declared = getattr(registry().load("defence", defence), "Options", None)
            for option in fields(declared) if declared else ():
                if option.metadata.get("is_file") and given.get(option.name):
                    files[f"{defence}.{option.name}"] = Path(given[option.name])
    return files


def with_victim_file(spec: VictimSpec, copy: Path) -> VictimSpec:
    """`spec`, loading from a `copy` of its `victim_file`. The two have the same name."""
    source, name = split_reference(spec.argument)
    member = f":{name}" if source != spec.argument and Path(source).suffix == copy.suffix else ""
    return replace(spec, spec=f"{spec.kind}:{copy}{member}")
