"""Checks the options that users give a component against the `Options` class that it declares.

Components of different kinds may share a name, as the strategy and the defence `padding` do. Each
then gets the options that it declares.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import fields
from typing import Any

from zhadv.core.errors import ZhadvError, unknown_name
from zhadv.core.parts import Options, Part, part_name
from zhadv.plugins.registry import KINDS, registry


def call_factory(kind: str, part: Part, options: Options, *arguments: object) -> Any:
    """The component for `part`. A factory that has `Options` gets them as its last argument."""
    factory = registry().load(kind, part) if isinstance(part, str) else part
    if not isinstance(part, str | type):
        return part
    if not hasattr(factory, "Options"):
        return factory(*arguments)
    name = part_name(part)
    return factory(*arguments, _validated(name, factory.Options, options.get(name, {})))


def check_options(options: Options, live: tuple[Part, ...] = ()) -> None:
    """Refuse options that no registered or `live` component would take, before any slow work."""
    for name, given in options.items():
        classes = [part for part in live if isinstance(part, type) and part_name(part) == name]
        if not (declared := _declared([*classes, *_factories(name, KINDS)])):
            raise ZhadvError(f"--option: no component named {name!r} has options.")
        known = dict.fromkeys(each.name for one in declared for each in fields(one))
        for key in sorted(set(map(_field_name, given)).difference(known)):
            raise ZhadvError(f"--option {name}: {unknown_name('option', key, known)}")
        for one in declared:
            _validated(name, one, given)


def options_of_kinds(options: Options, kinds: Collection[str]) -> Options:
    """The part of `options` that registered components of these `kinds` declare."""
    found = {name: _own(_declared(_factories(name, kinds)), options[name]) for name in options}
    return {name: values for name, values in found.items() if values}


def _factories(name: str, kinds: Collection[str]) -> list[Any]:
    return [registry().load(kind, name) for kind in kinds if name in registry().names(kind)]


def _declared(factories: Iterable[Any]) -> list[type]:
    return [factory.Options for factory in factories if hasattr(factory, "Options")]


def _field_name(key: str) -> str:
    return key.replace("-", "_")


def _own(declared: Iterable[type], given: Mapping[str, Any]) -> dict[str, Any]:
    known = {each.name for one in declared for each in fields(one)}
    return {key: value for key, value in given.items() if _field_name(key) in known}


def _validated(name: str, declared: type, given: Mapping[str, Any]) -> Any:
    if not (own := _own([declared], given)):
        return declared()
    import msgspec

    try:
        # Not strict, since the command line gives every value as a string.
        return msgspec.convert({_field_name(k): v for k, v in own.items()}, declared, strict=False)
    except msgspec.ValidationError as error:
        raise ZhadvError(f"--option {name}: {str(error).replace('`$.', '`')}") from None
