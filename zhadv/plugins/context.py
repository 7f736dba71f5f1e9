"""What a component's factory may draw on. Nothing is loaded until it is asked for."""

import logging
import shutil
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from zhadv.core.errors import ZhadvError
from zhadv.core.files import content_hash, replacing
from zhadv.core.pairs import Pair
from zhadv.core.parts import Part, described
from zhadv.core.rows import Corpus
from zhadv.core.settings import AttackSettings
from zhadv.dictionaries.dictionary import Dictionary
from zhadv.plugins.caches import current_cache, keyed_name
from zhadv.plugins.dictionary import open_dictionary
from zhadv.plugins.options import call_factory

if TYPE_CHECKING:
    from zhadv.data.dataset import Dataset

T = TypeVar("T")
CHECKSUM = "checksum"


def _checksum(folder: Path) -> str:
    return " ".join(content_hash(p) for p in sorted(folder.iterdir()) if p.name != CHECKSUM)


def _is_whole(folder: Path) -> bool:
    saved = folder / CHECKSUM
    return saved.exists() and saved.read_bytes() == _checksum(folder).encode()


@dataclass(frozen=True)
class Resources:
    """What all the contexts of one job share. On another host, the paths are those of copies."""

    dictionary_path: Path | None = None
    cache: Path | None = None
    #: The cache folders in use, which a worker on another host needs a copy of.
    learnt: list[Path] = field(default_factory=list)
    loaded: dict[Hashable, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Context:
    """What a factory is given. For example, `context.dictionary.candidates("split", "讨")`."""

    settings: AttackSettings = field(default_factory=AttackSettings)
    train: "Dataset | None" = None
    device: str = "auto"
    #: The labels that the attack will start from or aim at.
    classes: Sequence[str] = ()
    #: Whether `train` holds much of the data under attack. A defence must not learn from it
    #: then: it would restore those very texts, and make the victim look robust.
    train_overlaps: bool = False
    #: With `--only-label`, some texts of the other classes.
    harmless_texts: Sequence[str] = ()
    resources: Resources = field(default_factory=Resources, repr=False)

    @property
    def dictionary(self) -> Dictionary:
        path = self.resources.dictionary_path
        return self.shared("dictionary", partial(Dictionary, path) if path else open_dictionary)

    @property
    def corpus(self) -> Corpus:
        """The labelled rows of `--train`."""
        return self.shared("corpus", self.training_data().corpus)

    @property
    def pairs(self) -> list[Pair]:
        """The real disguises of `--pairs`, if it was given."""
        from zhadv.data.pairs import read_pairs

        return self.shared(("pairs", self.settings.pairs), partial(read_pairs, self.settings.pairs))

    def make(self, kind: str, part: Part) -> Any:
        """A component with its options, such as `context.make("scorer", "lexicon")`.

        Attacks that differ only in their budgets or their choice of strategies share their parts.
        """
        key = kind, part if isinstance(part, str) else id(part), self._common_settings
        return self.shared(key, lambda: call_factory(kind, part, self.settings.options, self))

    @cached_property
    def _common_settings(self) -> str:
        common = replace(self.settings, rate=1, query_budget=None, strategies=None)
        return str([described(common), self.train is None])

    def for_defence(self) -> "Context":
        if not self.train_overlaps:
            return self
        logging.getLogger("zhadv").info(
            "The training rows include the attacked ones, so the defence learns from no corpus."
        )
        return replace(self, train=None)

    def shared(self, name: Hashable, make: Callable[[], T]) -> T:
        """One instance of something costly for all the components that ask for it."""
        loaded = self.resources.loaded
        if name not in loaded:
            loaded[name] = make()
        return loaded[name]

    def learn(self, name: str, options: object, write: Callable[[Path], None]) -> Path:
        """A folder that `write` fills, once for each content of `--train` and JSON `options`."""
        key = [self.train and self.train.profile.digest, options]
        cache = self.resources.cache or self.shared("cache", current_cache)
        folder = cache / keyed_name(name, key)
        if not _is_whole(folder):
            from filelock import FileLock

            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.with_suffix(".lock")):
                if not _is_whole(folder):
                    shutil.rmtree(folder, ignore_errors=True)
                    with replacing(folder) as draft:
                        draft.mkdir()
                        write(draft)
                        (draft / CHECKSUM).write_text(_checksum(draft))
        self.resources.learnt.append(folder)
        return folder

    def training_data(self) -> "Dataset":
        if self.train is None:
            raise ZhadvError(
                "This scorer or search learns from labelled rows of two classes or more. Give "
                "--train FILE, or parts that need none: --recipe query, or --scorer lexicon."
            )
        return self.train
