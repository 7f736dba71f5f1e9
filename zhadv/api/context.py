"""Builds the `Context` that components are made from."""

from zhadv.api.dictionaries import open_dictionary
from zhadv.core.settings import AttackSettings
from zhadv.data.dataset import Dataset
from zhadv.plugins.context import Context


def make_context(
    settings: AttackSettings | None = None,
    train: Dataset | None = None,
    device: str = "auto",
) -> Context:
    return Context(settings or AttackSettings(), open_dictionary, train, device)
